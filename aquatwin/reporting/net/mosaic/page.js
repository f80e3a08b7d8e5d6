const RING_SHARE = 0.6; // of a defect's close-up
const TAP_PX = 24;
const ZOOM_STEP = 2;
const PLACEMENTS = { top: "BOTTOM", bottom: "TOP", left: "RIGHT", right: "LEFT" };
const byId = (id) => document.getElementById(id);
const [width, height] = mosaic.size;
const point = ([x, y]) => new OpenSeadragon.Point(x / width, y / width);

// Our levels count up from the finest, and the viewer's down.
const tileName = (level, x, y) => `${mosaic.topLevel - level}_${x}_${y}.jpg`;

const viewer = OpenSeadragon({
  id: "viewer",
  drawer: "canvas", // WebGL may not read pictures from files
  showNavigationControl: false,
  maxZoomPixelRatio: 4 * devicePixelRatio,
  minZoomImageRatio: 0.7,
  animationTime: 0.5,
  viewportMargins: { left: 44, top: 24, right: innerWidth > 700 ? 64 : 16, bottom: 24 },
  gestureSettingsMouse: { clickToZoom: false, dblClickToZoom: true },
  tileSources: {
    width,
    height,
    tileSize: mosaic.tilePx,
    minLevel: 0,
    maxLevel: mosaic.topLevel,
    tileExists: (...tile) => tileName(...tile) in mosaic.tiles,
    getTileUrl: (...tile) => mosaic.tiles[tileName(...tile)] || `${mosaic.folder}/${tileName(...tile)}`,
  },
});
const { viewport } = viewer;

function overlay(className, content, at, placement) {
  const element = Object.assign(document.createElement("div"), { className });
  element.append(content);
  viewer.addOverlay({ element, location: point(at), placement: OpenSeadragon.Placement[placement] });
  return element;
}

function drawScale(pxPerM) {
  const power = 10 ** Math.floor(Math.log10(120 / pxPerM));
  const metres = [5, 2, 1].map((x) => x * power).find((x) => x * pxPerM <= 120);
  byId("scale").style.width = `${metres * pxPerM}px`;
  byId("scale").textContent = metres < 1 ? `${Math.round(metres * 100)} cm` : `${metres} m`;
}

function drawMarks() {
  const [origin, end] = [0, width].map((x) => viewport.pixelFromPoint(point([x, 0]), true));
  const zoom = (end.x - origin.x) / width;
  byId("unseen").setAttribute("transform", `translate(${origin.x} ${origin.y}) scale(${zoom})`);
  for (const pin of mosaic.pins) pin.ring.style.setProperty("--across", `${RING_SHARE * pin.span * zoom}px`);
  drawScale(zoom * mosaic.pxPerM);
}

// The address names the defect in view, as in mosaic.html#3.
function showNamed() {
  const pin = mosaic.pins.find(({ id }) => `#${id}` === location.hash);
  if (mosaic.pins.length) [byId("defects").value, byId("where").textContent] = [pin?.id ?? "", pin?.where ?? ""];
  if (!pin) return viewport.goHome();
  const { x, y } = point(pin.at.map((px) => px - pin.span / 2));
  viewport.fitBounds(new OpenSeadragon.Rect(x, y, pin.span / width, pin.span / width));
}

function goTo(id = "") {
  location.hash = id;
  showNamed();
}

function step(by) {
  const { length } = mosaic.pins;
  const now = byId("defects").selectedIndex - 1;
  goTo(mosaic.pins.at((now < 0 ? Math.min(by, 0) : now + by) % length).id);
}

viewer.addHandler("open", () => {
  for (const { text, at, side } of mosaic.labels) overlay("label", text, at, PLACEMENTS[side]);
  // The last lies on top, and a candidate must not hide a defect.
  for (const pin of [...mosaic.pins].reverse()) {
    const number = Object.assign(document.createElement("b"), { textContent: pin.id });
    pin.ring = overlay(`pin ${pin.kind}`, number, pin.at, "CENTER");
  }
  for (const change of ["viewport-change", "after-resize"]) viewer.addHandler(change, drawMarks);
  drawMarks();
  showNamed();
});
viewer.addHandler("canvas-click", ({ quick, position }) => {
  const away = (pin) => viewport.pixelFromPoint(point(pin.at), true).distanceTo(position);
  const [nearest] = mosaic.pins.filter((pin) => away(pin) < TAP_PX).sort((a, b) => away(a) - away(b));
  if (quick && nearest) goTo(nearest.id);
});
viewer.addHandler("tile-load-failed", () => { byId("alone").hidden = false; });
addEventListener("hashchange", showNamed);

byId("whole").onclick = () => goTo();
byId("closer").onclick = () => viewport.zoomBy(ZOOM_STEP).applyConstraints();
byId("further").onclick = () => viewport.zoomBy(1 / ZOOM_STEP).applyConstraints();
if (mosaic.pins.length) {
  byId("defects").onchange = ({ target }) => goTo(target.value);
  byId("previous").onclick = () => step(-1);
  byId("next").onclick = () => step(1);
}
