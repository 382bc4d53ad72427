// Appended to a report by browser_test.cpp. Each scenario uses the page and returns what it saw.
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((node) => node.textContent);
const having = (selector, text) => all(selector).find((node) => node.textContent.includes(text));
const press = (key) => (document.activeElement ?? document.body).dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const focused = () => document.activeElement.dataset.key ?? document.activeElement.id;
const afterMoving = (move) => new Promise((resolve) => { addEventListener("popstate", resolve, { once: true }); move(); });
const back = () => afterMoving(() => history.back());
const visit = (address) => afterMoving(() => { location.hash = address; });

function type(text) {
  const search = document.getElementById("search");
  search.value = text;
  search.dispatchEvent(new Event("input"));
}

/** The list and the name of the marked method, if it is on the screen and clear of the header. */
function marked() {
  const row = document.querySelector(".marked");
  const { top } = row.getBoundingClientRect();
  const isSeen = top >= document.querySelector("body > header").getBoundingClientRect().bottom && top < innerHeight;
  const name = row.matches(".method") ? `${row.closest(".list").querySelector("b").textContent} ${row.firstChild.textContent}` : row.querySelector("b").textContent;
  return isSeen ? name : `${name}, out of sight`;
}

const scenarios = {
  tour() {
    const seen = { findings: all(".finding").length, stack: texts(".class:first-of-type .list b"), images: texts("#images .card"), loads: texts("#loads code") };
    seen.release = document.getElementById("release").textContent;
    press("/");
    seen.focusAfterSlash = focused();
    type("MD5");
    seen.found = texts(".class summary b");
    press("Escape");
    seen.classesAfterEscape = all(".class").length;
    having("#images a", "beats Kit").click();
    seen.collision = texts(".method .selector");
    seen.backgrounds = [0, 1].map(() => {
      press("t");
      return getComputedStyle(document.body).backgroundColor;
    });
    seen.requests = performance.getEntriesByType("resource").length;
    return seen;
  },
  async linksAndBack() {
    having(".party a", "Utils").click();
    const seen = [marked()];
    document.querySelector(".marked a").click();
    seen.push(marked());
    await back();
    return [...seen, marked()];
  },
  keys() {
    having(".finding", "trimmed").focus();
    press("Enter");
    const seen = [marked()];
    press("j");
    seen.push(focused());
    press("Escape");
    return [...seen, marked()];
  },
  async findingLinks() {
    const address = having(".finding", "trimmed").querySelector(".end a").getAttribute("href");
    await visit(address);
    const seen = [address, marked()];
    await visit("#finding=category-conflict+NSString+-gone");
    return [...seen, document.getElementById("lost").textContent];
  },
  search() {
    return ["-[NSString trimmed]", "NSString(Utils) trimmed"].map((text) => {
      type(text);
      return texts(".class[open] .list b");
    });
  },
  phone() {
    all(".finding .end a").at(-1).click();
    const seen = { finding: marked() };
    having("nav a", "+load").click();
    return { ...seen, isTooWide: document.documentElement.scrollWidth > innerWidth, width: innerWidth };
  },
  async deepEntry() {
    having(".party a", "(C0)").click();
    const seen = [marked()];
    type("only7x");
    return [...seen, ...texts(".class[open] .selector")];
  },
  plainClass() {
    having("#loads a", "Plain").click();
    const seen = [marked()];
    type("plain");
    return [...seen, ...texts(".class summary b")];
  },
  async showMoreAndBack() {
    document.querySelector("#classes .more").click();
    const seen = { afterMore: focused() };
    press("j");
    seen.afterJ = focused();
    const card = all(".class")[120];
    card.scrollIntoView();
    const left = [scrollY, all(".class").length];
    all(".class")[119].querySelector("a").click();
    await back();
    return { ...seen, isAsLeft: scrollY === left[0] && all(".class").length === left[1] };
  },
  otherProcess() {
    const seen = [document.querySelector(".finding .end").textContent];
    document.querySelector(".party a").click();
    return [...seen, document.getElementById("name").textContent, marked()];
  },
  duplicateClass() {
    document.querySelector(".party a").click();
    return [having(".party", "wins").textContent, document.querySelector(".marked").textContent];
  },
  filtered: () => texts("#problems, #findings .items"),
  swizzles() {
    const only = document.getElementById("only");
    only.value = "swizzled";
    only.dispatchEvent(new Event("change"));
    return { chain: texts(".chain code"), shown: texts(".method .selector"), overrides: texts("#overrides code") };
  },
  senders: () => texts(".senders"),
  markup: () => ({ images: all("img").length, shown: document.querySelector("main").textContent.includes("onerror=hacked") }),
  async large() {
    const seen = { elements: all("main *").length };
    type("c19999");
    seen.found = texts(".class summary b");
    await visit("#class=C12345");
    return { ...seen, linked: marked() };
  },
};

async function runScenario(name) {
  const seen = await Promise.resolve().then(scenarios[name]).catch((error) => `${error.stack}`);
  parent.postMessage(JSON.stringify(seen), "*");
}
