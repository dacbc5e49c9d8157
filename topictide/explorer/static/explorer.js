// Moves between views without reloading Vega, and makes the controls work.

import { drawFigures } from "./figures.js";

const root = document.documentElement;
let pending, posting;

function complain(message) {
  document.querySelector(".toast")?.remove();
  const toast = Object.assign(document.createElement("p"), { className: "toast", textContent: message, role: "alert" });
  toast.addEventListener("click", () => toast.remove());
  document.body.append(toast);
}

async function ask(url, options = {}) {
  try {
    return await fetch(url, options);
  } catch (error) {
    if (error.name !== "AbortError") complain("The explorer does not answer. Is `topictide explore` still running?");
  }
}

// The room inside a panel, which the server lays figures out for.
function figureWidth() {
  const padding = parseFloat(getComputedStyle(root).getPropertyValue("--padding"));
  return Math.floor(document.querySelector(".panels").clientWidth - 2 * padding - 2);
}

async function go(url, { body, scroll } = {}) {
  pending?.abort();
  const mine = (pending = new AbortController());
  const restoring = scroll !== undefined;
  root.setAttribute("aria-busy", "true");
  const headers = { "X-Figure-Width": figureWidth() };
  const response = await ask(url, { method: body ? "POST" : "GET", body, headers, signal: mine.signal });
  const text = await response?.text().catch(() => null);
  if (mine.signal.aborted) return;
  if (text && response.headers.get("Content-Type").startsWith("text/html")) {
    const [from, to] = [new URL(location), new URL(response.url)];
    to.hash = new URL(url, location).hash;
    if (!restoring && to.href !== from.href) {
      history.replaceState({ scroll: scrollY }, "");
      history.pushState({ scroll: 0 }, "", to);
    }
    const stays = from.pathname === to.pathname && from.searchParams.get("id") === to.searchParams.get("id");
    show(new DOMParser().parseFromString(text, "text/html"), scroll ?? (stays ? scrollY : 0), !restoring && to.hash);
    await enliven();
    if (restoring) scrollTo(0, scroll);
  } else if (text) {
    complain(text);
  }
  if (pending === mine) root.removeAttribute("aria-busy");
}

async function enliven() {
  const panels = [...document.querySelectorAll("[data-script]")];
  await Promise.all(panels.map(async (panel) => (await import(`./${panel.dataset.script}`)).default(panel)));
  await drawFigures();
  fillPanels();
}

// A panel that has to read many tweets comes from its own page, so that this one does not wait for it.
async function fillPanels() {
  // One at a time: several may share a result, and a reader who has moved on needs none.
  const panels = [...document.querySelectorAll("[data-from]")];
  for (const source of new Set(panels.map((panel) => panel.dataset.from))) {
    for (const panel of panels) if (panel.dataset.from === source && panel.isConnected) await fill(panel);
  }
}

async function fill(panel) {
  const response = await ask(`${panel.dataset.from}&panel=${panel.id}`);
  const page = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html");
  const filled = page.getElementById(panel.id);
  const waiting = panel.querySelector("[aria-busy]");
  if (!filled) return waiting.removeAttribute("aria-busy"), (waiting.firstChild.textContent = "This could not be read.");
  filled.className = panel.className;
  filled.append(...panel.querySelectorAll(".links"));
  panel.replaceWith(filled);
}

function show(page, scroll, anchor) {
  const focused = document.activeElement.id;
  // A figure keeps the height of the one that it replaces until it is drawn, so that the page holds still.
  for (const figure of page.querySelectorAll("figure")) {
    const old = document.getElementById(figure.closest(".panel").id)?.querySelector("figure");
    if (old) figure.style.setProperty("--expected", `${old.offsetHeight}px`);
  }
  document.querySelector(".toast")?.remove();
  document.title = page.title;
  document.getElementById("page").replaceWith(page.getElementById("page"));
  scrollTo(0, scroll);
  if (anchor) document.getElementById(decodeURIComponent(anchor.slice(1)))?.scrollIntoView();
  (document.getElementById(focused) ?? document.querySelector("main")).focus({ preventScroll: true });
}

// Fetching first lets a failure, such as a missing font, show as a message and not as a broken file.
async function download(link) {
  link.closest("details").open = false;
  root.setAttribute("aria-busy", "true");
  const response = await ask(link.href);
  if (response?.ok) {
    const href = URL.createObjectURL(await response.blob());
    const name = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } else if (response) {
    complain(await response.text());
  }
  root.removeAttribute("aria-busy");
}

const plain = (event) => !(event.ctrlKey || event.metaKey || event.altKey || event.shiftKey || event.button);

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
  const link = event.target.closest("a[href^='/']");
  const button = event.target.closest("button");
  if (link && plain(event)) {
    event.preventDefault();
    link.hasAttribute("download") ? download(link) : go(link.href);
  } else if (button?.hasAttribute("data-fold")) {
    button.setAttribute("aria-expanded", !button.closest(".panel").classList.toggle("folded"));
  } else if (button?.dataset.toggle) {
    const part = button.closest(".panel, .heading").querySelector(button.dataset.toggle);
    part.hidden = !part.hidden;
    button.setAttribute("aria-expanded", !part.hidden);
    const field = part.querySelector("input[type=text]");
    field?.focus();
    field?.select();
  } else if (button?.hasAttribute("data-copy")) {
    const query = button.closest(".cypher").querySelector("pre");
    getSelection().selectAllChildren(query);
    navigator.clipboard?.writeText(query.textContent).then(() => (button.textContent = "Copied"));
  }
});

// After a quick edit, the second half of a double click would land on the row that has moved up.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const fields = new URLSearchParams(new FormData(form, event.submitter));
  if (form.method !== "post") return go(`${form.action}?${fields}`);
  // The second half of a double click would find the workspace busy with the first.
  posting ??= go(form.action, { body: fields }).finally(() => (posting = null));
});

document.addEventListener("input", ({ target }) => {
  if (target.type !== "range") return;
  const [value, text] = JSON.parse(target.dataset.options)[target.value];
  target.nextElementSibling.value = value;
  target.parentElement.querySelector("output").textContent = text;
});

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-live] :is(select, [type=range])")) target.form.requestSubmit();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.activeElement.blur();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  target.matches("input") ? target.focus() : target.click();
});

let dragged = false;

function zoomByDragging(figure, view) {
  figure.onpointerdown = (down) => {
    dragged = false;
    if (down.pointerType === "touch" || down.button) return;
    const { left } = figure.getBoundingClientRect();
    const brush = Object.assign(document.createElement("div"), { className: "brush" });
    const edges = (event) => [down.clientX - left, event.clientX - left].sort((a, b) => a - b);
    const move = (event) => {
      const [from, to] = edges(event);
      dragged ||= to - from > 8;
      Object.assign(brush.style, { left: `${from}px`, width: `${to - from}px` });
      if (dragged) figure.append(brush);
    };
    addEventListener("pointermove", move);
    addEventListener("pointerup", (up) => {
      removeEventListener("pointermove", move);
      if (!dragged) return;
      const time = (x) => `${view.scale("x").invert(x - view.origin()[0]).toISOString().slice(0, 19)}Z`;
      const [since, until] = edges(up).map(time);
      const run = document.querySelector(".search [name=run]");
      go(`/?${new URLSearchParams({ ...(run && { run: run.value }), since, until })}`);
      setTimeout(() => (dragged = false));
    }, { once: true });
  };
}

// Vega would follow a mark's link by loading a whole page.
document.addEventListener("drawn", ({ target, detail: { view, spec } }) => {
  if (spec.usermeta?.zoom) zoomByDragging(target, view);
  view._handler.handleHref = (event, _item, href) => {
    if (href.startsWith("/") && !dragged) plain(event) ? go(href) : open(href);
  };
});

history.scrollRestoration = "manual";
addEventListener("popstate", (event) => go(location.href, { scroll: event.state?.scroll ?? 0 }));
addEventListener("beforeunload", () => history.replaceState({ scroll: scrollY }, ""));
enliven().finally(() => {
  if (pending) return;
  if (history.state?.scroll) scrollTo(0, history.state.scroll);
  root.removeAttribute("aria-busy");
});
