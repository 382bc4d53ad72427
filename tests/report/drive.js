// Appended to a report by browser_test.cpp. Each scenario uses the page and returns what it saw.
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const press = (key) => (document.activeElement ?? document.body).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

function type(text) {
  const search = document.getElementById("search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
}

// The browser's own hashchange would come after the page is dumped.
function open(href) {
  location.hash = href;
  dispatchEvent(new Event("hashchange"));
}

const scenarios = {
  tour() {
    const seen = {
      sections: all("section").map(({ id }) => id),
      findings: all(".finding").length,
      stack: texts(".class:first-of-type .list b"),
      images: texts("#images .card"),
      loads: texts("#loads code"),
    };
    press("/");
    seen.focusAfterSlash = document.activeElement.id;
    type("MD5");
    seen.found = texts(".class summary b");
    press("Escape");
    seen.classesAfterEscape = all(".class").length;
    press("j");
    press("j");
    seen.focusAfterJJ = document.activeElement.id;
    open(document.querySelector(".shadowed a").getAttribute("href"));
    seen.markedByLink = texts(".marked .selector");
    open(document.querySelector(".finding .end a").getAttribute("href"));
    seen.markedFinding = document.querySelector(".marked").id;
    seen.backgrounds = [0, 1].map(() => {
      press("t");
      return getComputedStyle(document.body).backgroundColor;
    });
    seen.requests = performance.getEntriesByType("resource").length;
    return seen;
  },
  swizzlers: () => texts("#loads .badge").filter((text) => text === "swizzles").length,
  markup: () => ({ images: all("img").length, shown: document.querySelector("main").textContent.includes("onerror=hacked") }),
  large() {
    const seen = { elements: all("main *").length };
    type("c19999");
    seen.found = texts(".class summary b");
    type("");
    open("#class=C12345");
    seen.linked = document.querySelector(".class[open] b").textContent;
    return seen;
  },
};

function runScenario(name) {
  document.head.prepend(document.createComment(`observed ${JSON.stringify(scenarios[name]())}`));
}
