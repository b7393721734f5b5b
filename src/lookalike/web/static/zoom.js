// One zoom and one position, shared by several panes. The position is a share of a pane, from its middle.

const MOST_ZOOM = 64;
const KEY_STEP = 0.1;
const DIRECTIONS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

export function linkedZoom(root, panes) {
  let [zoom, x, y] = [1, 0, 0];
  const pointers = new Map();

  function set(factor, across = 0, down = 0, [aboutX, aboutY] = [0, 0]) {
    const next = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
    const moved = (place, about, step) =>
      Math.min(Math.max(about + ((place - about) * next) / zoom + step, (1 - next) / 2), (next - 1) / 2);
    [zoom, x, y] = [next, moved(x, aboutX, across), moved(y, aboutY, down)];
    root.style.setProperty("--view", `translate(${100 * x}%, ${100 * y}%) scale(${zoom})`);
  }

  for (const pane of panes) {
    const pointAt = ({ clientX, clientY }) => {
      const { left, top, width, height } = pane.getBoundingClientRect();
      return [(clientX - left) / width - 0.5, (clientY - top) / height - 0.5];
    };
    const onWheel = (event) => {
      event.preventDefault();
      set(event.deltaY < 0 ? 1.2 : 1 / 1.2, 0, 0, pointAt(event));
    };
    pane.addEventListener("wheel", onWheel, { passive: false });
    pane.addEventListener("dblclick", (event) => set(zoom > 1 ? 0 : 4, 0, 0, pointAt(event)));
    pane.addEventListener("pointerdown", (event) => {
      pane.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, pointAt(event));
    });
    pane.addEventListener("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));
    pane.addEventListener("pointermove", (event) => {
      const [before, now] = [pointers.get(event.pointerId), pointAt(event)];
      if (!before) return;
      const other = [...pointers.values()].find((point) => point !== before);
      const reach = (point) => Math.hypot(point[0] - other[0], point[1] - other[1]) || 1;
      if (other) set(reach(now) / reach(before), 0, 0, other);
      else set(1, now[0] - before[0], now[1] - before[1]);
      pointers.set(event.pointerId, now);
    });
  }

  root.addEventListener("keydown", (event) => {
    if (!DIRECTIONS[event.key] || event.altKey) return;
    event.preventDefault();
    set(1, ...DIRECTIONS[event.key].map((sign) => sign * KEY_STEP));
  });

  return { by: (factor) => set(factor), to: (wanted) => set(wanted / zoom) };
}
