// The canvas: drawing the scene, panning and zooming. It needs no graphics card.

import { buildScene, fontOf, lineY, PLATE_OPACITY } from "./scene.js";
import { count, nodes, state } from "./state.js";

export const DIM = 0.12;
/** With more dots in view, a gesture moves the last picture, and the next is drawn at a pause. */
const FLUID_DOTS = 15_000;
const PAUSE_MS = 120;
const MARGIN = 36;
const OUTLINE = { strokeStyle: "white", lineWidth: 0.7 };
const RING = { strokeStyle: "black", lineWidth: 2 };
/** The gap between dots, in pixels, when the map goes to a node. */
const CLOSE_GAP = 20;

export const main = d3.select("main");
/** Its datum is the scene that it shows. */
export const canvas = main.select("canvas");
export const zoom = d3.zoom().scaleExtent([0.5, 500]).clickDistance(3).on("zoom", moved);
const [xRange, yRange] = [nodes.x, nodes.y].map((values) =>
  d3.extent(values.length ? values : [0]),
);
let drawnAt = d3.zoomIdentity;
let frame, pause;

/** Return the scales that fit the whole map into the view. */
function fitted() {
  const { clientWidth: width, clientHeight: height } = main.node();
  const span = ([low, high]) => high - low || 1;
  const k = Math.max(
    Math.min((width - 2 * MARGIN) / span(xRange), (height - 2 * MARGIN) / span(yRange)),
    1e-3,
  );
  const scale = (range, middle, step) =>
    d3.scaleLinear([d3.mean(range), d3.mean(range) + 1], [middle, middle + step]);
  return { x: scale(xRange, width / 2, k), y: scale(yRange, height / 2, -k), width, height };
}

function moved({ transform }) {
  if (!(canvas.datum()?.dots.length > FLUID_DOTS)) return redraw();
  const k = transform.k / drawnAt.k;
  canvas.style(
    "transform",
    `matrix(${k},0,0,${k},${transform.x - k * drawnAt.x},${transform.y - k * drawnAt.y})`,
  );
  main.attr("aria-busy", true);
  clearTimeout(pause);
  pause = setTimeout(redraw, PAUSE_MS);
}

export function redraw() {
  main.attr("aria-busy", true);
  cancelAnimationFrame(frame);
  clearTimeout(pause);
  frame = requestAnimationFrame(() => {
    const { x, y, width, height } = fitted();
    drawnAt = d3.zoomTransform(main.node());
    const scene = buildScene(drawnAt.rescaleX(x), drawnAt.rescaleY(y), width, height);
    paint(scene);
    canvas.datum(scene).style("transform", null);
    d3.select("#status").text(statusOf(scene));
    main.attr("aria-busy", false);
  });
}

/** Bring a node to the middle, close enough to tell it from its neighbours. */
export function centreOn(i) {
  const { x, y, width, height } = fitted();
  const k = Math.max(d3.zoomTransform(main.node()).k, CLOSE_GAP / (x(1) - x(0)));
  main.call(
    zoom.transform,
    d3.zoomIdentity
      .translate(width / 2, height / 2)
      .scale(k)
      .translate(-x(nodes.x[i]), -y(nodes.y[i])),
  );
}

export function statusOf({ strokes }) {
  const [drawn, inView] = [
    d3.sum(strokes, (one) => one.lines.length),
    d3.sum(strokes, (one) => one.inView),
  ];
  const sample =
    drawn < inView ? ` Drawn: the ${count(drawn)} heaviest of ${count(inView)} links in view.` : "";
  const sized = nodes.citations ? "citations" : "links";
  return `${count(state.shown.length)} of ${count(nodes.id.length)} nodes, sized by ${sized}.${sample}`;
}

function paint({ width, height, strokes, dots, labels }) {
  const pen = canvas
    .attr("width", width * devicePixelRatio)
    .attr("height", height * devicePixelRatio)
    .node()
    .getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  // Lines of one device pixel are drawn several times as fast as wider ones.
  for (const { color, lines } of strokes) {
    Object.assign(pen, {
      strokeStyle: color,
      lineWidth: lines.length > 500 ? 1 / devicePixelRatio : 1.3,
    });
    for (const { x1, y1, x2, y2, opacity } of lines) {
      pen.globalAlpha = opacity;
      pen.beginPath();
      pen.moveTo(x1, y1);
      pen.lineTo(x2, y2);
      pen.stroke();
    }
  }
  for (const { x, y, r, color, dim, ring } of dots) {
    pen.globalAlpha = dim ? DIM : 1;
    pen.fillStyle = color;
    if (r < 2 && !ring) {
      pen.fillRect(x - 0.9 * r, y - 0.9 * r, 1.8 * r, 1.8 * r);
      continue;
    }
    pen.beginPath();
    pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.fill();
    if (r > 4 || ring) Object.assign(pen, ring ? RING : OUTLINE).stroke();
  }
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  for (const label of labels) {
    Object.assign(pen, { globalAlpha: PLATE_OPACITY, fillStyle: "white" });
    pen.fillRect(label.x - label.w, label.y - label.h, 2 * label.w, 2 * label.h);
    Object.assign(pen, { globalAlpha: 1, font: fontOf(label), fillStyle: label.color });
    label.lines.forEach((line, row) => pen.fillText(line, label.x, lineY(label, row)));
  }
}
