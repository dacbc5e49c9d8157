// The map of tweets. Points go straight into a buffer of pixels, and a second buffer says which point each
// pixel shows, so a frame costs one pass over the points and hovering costs none.

const REACH = 8;
const MOST_ZOOM = 200;

function packed(colour, alpha) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return (alpha << 24) | (blue << 16) | (green << 8) | red;
}

// A few stray points must not shrink the rest.
function extent(points, axis) {
  const step = 3 * Math.ceil(points.length / 15000);
  const sample = Float32Array.from({ length: Math.ceil(points.length / step) }, (_, n) => points[n * step + axis]).sort();
  const stray = Math.floor(sample.length / 500);
  const [low, high] = [sample[stray], sample.at(-1 - stray)];
  return { middle: (low + high) / 2, size: 1.1 * (high - low) || 1 };
}

export default async function (panel) {
  const holder = panel.querySelector(".map");
  const settings = JSON.parse(holder.dataset.map);
  const [canvas, tip] = [holder.querySelector("canvas"), holder.querySelector("[role=tooltip]")];
  const pen = canvas.getContext("2d");
  const points = new Float32Array(await (await fetch(settings.points)).arrayBuffer());
  const count = points.length / 3;
  const [clusters, strong, faint] = [[], [], []];
  for (const each of settings.clusters) {
    [clusters[each.cluster], strong[each.cluster], faint[each.cluster]] = [each, packed(each.colour, 225), packed(each.colour, 55)];
  }
  const [across, down] = [extent(points, 0), extent(points, 1)];
  const view = { x: across.middle, y: down.middle, zoom: 1 };
  let image, shown, ratio, waiting, asking, dragged;
  let hovered = -1;
  const scales = () => [(view.zoom * canvas.width) / across.size, (view.zoom * canvas.height) / down.size];

  function draw() {
    waiting = false;
    const { width, height } = canvas;
    const [wide, tall] = scales();
    const pixels = new Uint32Array(image.data.buffer).fill(0);
    shown.fill(-1);
    const dot = Math.round(Math.min(Math.max(Math.sqrt((0.25 * width * height * view.zoom) / count), ratio), 5 * ratio));
    const focus = hovered < 0 ? 0 : points[3 * hovered + 2];
    const [left, top] = [(width - dot) / 2 - view.x * wide, (height - dot) / 2 - view.y * tall];
    for (let point = 0; point < count; point++) {
      const x = Math.round(points[3 * point] * wide + left);
      const y = Math.round(points[3 * point + 1] * tall + top);
      if (x < 0 || y < 0 || x > width - dot || y > height - dot) continue;
      const cluster = points[3 * point + 2];
      const colour = !focus || cluster === focus ? strong[cluster] : faint[cluster];
      for (let row = y * width + x, last = row + dot * width; row < last; row += width) {
        for (let at = row; at < row + dot; at++) {
          pixels[at] = colour;
          shown[at] = point;
        }
      }
    }
    pen.putImageData(image, 0, 0);
    name((x, y) => [x * wide + left, y * tall + top]);
    holder.dataset.drawn = count;
  }

  // The largest clusters are named first, and a name that would cover another waits for more zoom.
  function name(place) {
    const line = 15 * ratio;
    const font = `600 ${12 * ratio}px ${getComputedStyle(holder).fontFamily}`;
    Object.assign(pen, { font, textAlign: "center", textBaseline: "middle", lineJoin: "round", lineWidth: 4 * ratio, strokeStyle: "#fff" });
    const taken = [];
    for (const cluster of settings.clusters) {
      const text = cluster.label.split(" · ").slice(0, 2).join(" · ");
      const [wanted, y] = place(cluster.x, cluster.y);
      if (wanted < 0 || wanted > canvas.width || y < line / 2 || y > canvas.height - line / 2) continue;
      const half = pen.measureText(text).width / 2 + 4 * ratio;
      const x = Math.min(Math.max(wanted, half), canvas.width - half);
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < line)) continue;
      taken.push({ x, y, half });
      pen.fillStyle = cluster.ink;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }

  function redraw() {
    if (!waiting) requestAnimationFrame(draw);
    waiting = true;
  }

  function resize() {
    if (!canvas.clientWidth) return;
    ratio = Math.min(devicePixelRatio, 2);
    [canvas.width, canvas.height] = [canvas.clientWidth * ratio, canvas.clientHeight * ratio];
    image = new ImageData(canvas.width, canvas.height);
    shown = new Int32Array(canvas.width * canvas.height);
    draw();
  }

  function pointAt({ offsetX, offsetY }) {
    const [x, y, reach] = [offsetX, offsetY, REACH].map((value) => Math.round(value * ratio));
    let [best, least] = [-1, Infinity];
    for (let row = Math.max(y - reach, 0); row <= Math.min(y + reach, canvas.height - 1); row++) {
      for (let column = Math.max(x - reach, 0); column <= Math.min(x + reach, canvas.width - 1); column++) {
        const [point, gap] = [shown[row * canvas.width + column], (row - y) ** 2 + (column - x) ** 2];
        if (point >= 0 && gap < least) [best, least] = [point, gap];
      }
    }
    return best;
  }

  function hover(point, event) {
    if (point === hovered) return;
    if (points[3 * point + 2] !== points[3 * hovered + 2]) redraw();
    hovered = point;
    clearTimeout(asking);
    tip.hidden = point < 0;
    if (point < 0) return;
    const [title, text, byline] = tip.children;
    [title.textContent, text.textContent, byline.textContent] = [clusters[points[3 * point + 2]].label, "…", ""];
    const [lower, room] = [event.offsetY > canvas.clientHeight / 2, canvas.clientWidth - tip.offsetWidth];
    tip.style.left = `${Math.min(event.offsetX + 14, room)}px`;
    tip.style.top = lower ? "" : `${event.offsetY + 14}px`;
    tip.style.bottom = lower ? `${canvas.clientHeight - event.offsetY + 14}px` : "";
    // A pointer that is only passing asks for nothing.
    asking = setTimeout(async () => {
      const response = await fetch(`${settings.tweet}&point=${point}`).catch(() => null);
      const tweet = response?.ok ? await response.json() : { text: "This tweet cannot be read. Load the page again." };
      if (hovered === point) [text.textContent, byline.textContent] = [tweet.text, tweet.byline ?? ""];
    }, 40);
  }

  function zoom(factor, x = canvas.width / 2, y = canvas.height / 2) {
    const before = scales();
    view.zoom = Math.min(Math.max(view.zoom * factor, 0.5), MOST_ZOOM);
    const after = scales();
    view.x += (x - canvas.width / 2) * (1 / before[0] - 1 / after[0]);
    view.y += (y - canvas.height / 2) * (1 / before[1] - 1 / after[1]);
    hover(-1);
    redraw();
  }

  let held;
  canvas.onpointerdown = (event) => {
    [held, dragged] = [event, false];
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointerup = canvas.onpointercancel = () => (held = null);
  canvas.onpointermove = (event) => {
    if (!held) return hover(pointAt(event), event);
    const [x, y] = [event.clientX - held.clientX, event.clientY - held.clientY];
    dragged ||= Math.hypot(x, y) > 3;
    if (!dragged) return;
    const [wide, tall] = scales();
    [view.x, view.y, held] = [view.x - (x * ratio) / wide, view.y - (y * ratio) / tall, event];
    hover(-1);
    redraw();
  };
  canvas.onpointerleave = (event) => event.pointerType !== "touch" && hover(-1);
  canvas.onclick = (event) => {
    const point = dragged ? -1 : pointAt(event);
    // A finger cannot hover, so its first tap reads the tweet and its second opens the cluster.
    if (point < 0 || point !== hovered) return hover(point, event);
    holder.appendChild(Object.assign(document.createElement("a"), { href: clusters[points[3 * point + 2]].href })).click();
  };
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoom(Math.exp(-Math.max(Math.min(event.deltaY, 50), -50) / 150), event.offsetX * ratio, event.offsetY * ratio);
  }, { passive: false });
  for (const button of holder.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
  resize();
  new ResizeObserver(resize).observe(canvas);
}
