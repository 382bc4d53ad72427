// Long lists and folded cards, which draw only what is in use and remember it in the view.

const PAGE = 50;

/** Draws the first page of `items`, the page that has `wanted`, and those that were asked for. A button stands for each gap. */
function drawPaged(key, items, draw, { size = PAGE, wanted } = {}) {
  const parent = div("");
  const wantedIndex = wanted ? items.indexOf(wanted) : -1;
  const pages = new Set([0, ...(view.pages[key] ?? []), Math.floor(Math.max(wantedIndex, 0) / size)]);
  const pageCount = Math.ceil(items.length / size);

  const drawFrom = (first, end) => {
    const nodes = [];
    for (let page = first; page < end; ++page) {
      if (pages.has(page)) {
        nodes.push(...items.slice(page * size, (page + 1) * size).map((item, index) => draw(item, page * size + index)));
        continue;
      }
      const start = page;
      while (page + 1 < end && !pages.has(page + 1)) ++page;
      nodes.push(drawGap(start, page + 1));
    }
    return nodes;
  };
  const drawGap = (first, end) => {
    const left = Math.min(end * size, items.length) - first * size;
    const button = element("button", { type: "button", className: "more" }, `Show more (${left.toLocaleString("en")} left)`);
    button.onclick = () => {
      for (let page = first; page < Math.min(first + 4, end); ++page) pages.add(page);
      view.pages[key] = [...pages];
      const nodes = drawFrom(first, end);
      button.replaceWith(...nodes);
      (nodes[0].matches(".stop") ? nodes[0] : nodes[0].querySelector(".stop"))?.focus({ preventScroll: true });
    };
    return stop(button, `${key} more ${first}`);
  };
  parent.append(...drawFrom(0, pageCount));
  return parent;
}

/** A card whose body is drawn when it is first opened. */
function drawFolded(className, key, heading, drawBody, startsOpen) {
  const card = element("details", { className: `card ${className}`, open: view.open[key] ?? Boolean(startsOpen) },
    stop(element("summary", {}, heading), key));
  const { open } = view;
  const fill = () => card.open && card.children.length === 1 && card.append(div("", drawBody()));
  card.ontoggle = () => {
    open[key] = card.open;
    fill();
  };
  fill();
  return card;
}
