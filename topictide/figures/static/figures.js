// Draws the figures of a page. The explorer and the report both use it.

const SLACK = 24; // pixels by which a figure may differ from its place before it is laid out again
const PAPER = 680; // pixels across an A4 page, inside its margins
const views = new Map();
const tooltip = Object.assign(document.createElement("dl"), { className: "tooltip", hidden: true });

function showTooltip(_handler, event, _item, value) {
  tooltip.hidden = value == null || value === "";
  if (tooltip.hidden) return;
  const pairs = typeof value === "object" ? Object.entries(value) : [["", value]];
  const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  tooltip.replaceChildren(...pairs.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
  document.body.append(tooltip);
  const below = event.clientY + 16 + tooltip.offsetHeight < innerHeight;
  tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${below ? event.clientY + 16 : event.clientY - tooltip.offsetHeight - 10}px`;
}

// The page holds a figure laid out for one width or several. A server can lay it out for any other.
async function specification(figure, width) {
  const held = [...figure.querySelectorAll("script")];
  const best = held.findLast((script) => script.dataset.width <= width + SLACK) ?? held[0];
  if (figure.dataset.source && Math.abs(best.dataset.width - width) > SLACK) {
    const response = await fetch(figure.dataset.source, { headers: { "X-Figure-Width": width } });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const spec = JSON.parse(best.textContent);
  if (spec.autosize?.type === "fit-x") for (const view of spec.vconcat ?? [spec]) view.width = width;
  return spec;
}

async function draw(figure) {
  const width = Math.floor(figure.clientWidth);
  const drawing = figure.querySelector(".drawing");
  figure.drawnWidth = width;
  figure.setAttribute("aria-busy", "true");
  try {
    const spec = await specification(figure, width);
    if (!figure.isConnected || figure.drawnWidth !== width) return;
    const renderer = spec.usermeta?.renderer ?? "svg";
    const options = { mode: "vega-lite", renderer, actions: false, defaultStyle: false, tooltip: showTooltip };
    views.get(figure)?.finalize();
    const result = await vegaEmbed(drawing, spec, options);
    views.set(figure, result);
    figure.dispatchEvent(new CustomEvent("drawn", { bubbles: true, detail: { view: result.view, spec } }));
  } catch (error) {
    drawing.replaceChildren(Object.assign(document.createElement("p"), {
      className: "empty",
      textContent: `This figure could not be drawn. ${error.message}`,
    }));
    if (figure.isConnected) console.error(error);
  }
  figure.setAttribute("aria-busy", "false");
}

// A browser cannot wait for a figure once it prints, and would shrink a wide one until its labels cannot be read.
export async function drawForPaper() {
  for (const figure of document.querySelectorAll("figure")) {
    const { view, finalize } = await vegaEmbed(document.createElement("div"), await specification(figure, PAPER), {
      mode: "vega-lite",
      renderer: "none",
    });
    const drawing = new DOMParser().parseFromString(await view.toSVG(), "image/svg+xml").documentElement;
    finalize();
    figure.after(Object.assign(document.createElement("div"), { className: "printed" }));
    figure.nextElementSibling.append(drawing);
  }
}

// A script that no font can draw comes out as the same box as an unassigned character.
function warnOfMissingFont() {
  const letter = document.querySelector("main").textContent.match(/[\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Han}\p{Script=Hangul}]/u);
  if (!letter) return;
  const pixels = (text) => {
    const context = new OffscreenCanvas(24, 24).getContext("2d");
    context.font = `18px ${getComputedStyle(document.body).fontFamily}`;
    context.fillText(text, 2, 19);
    return context.getImageData(0, 0, 24, 24).data.join();
  };
  if (pixels(letter[0]) !== pixels("\u{10FFFD}")) return;
  document.querySelector("main").prepend(Object.assign(document.createElement("p"), {
    className: "notice warning",
    textContent: "This computer has no font for some of the text here, which shows as boxes. Install Noto Sans CJK, then restart the browser.",
  }));
}

export async function drawFigures() {
  tooltip.hidden = true;
  for (const [figure, view] of views) {
    if (!figure.isConnected && views.delete(figure)) view.finalize();
  }
  for (const figure of document.querySelectorAll("figure")) {
    // The browser paints between figures, so the text of a page never waits for them.
    await new Promise((resolve) => (document.hidden ? resolve() : requestAnimationFrame(() => setTimeout(resolve))));
    if (figure.isConnected) await draw(figure);
  }
  warnOfMissingFont();
}

let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(() => {
    for (const figure of document.querySelectorAll("figure")) {
      if (Math.abs(figure.clientWidth - figure.drawnWidth) > 4) draw(figure);
    }
  }, 150);
});
