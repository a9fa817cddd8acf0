// What can be taken away: a table of nodes, and a figure.

import { groupOf, scaleTicks } from "./panel.js";
import { FONT, lineY, PLATE_OPACITY, widthOf } from "./scene.js";
import { chosen, fields, groups, heading, layers, nodes, state } from "./state.js";
import { DIM, statusOf } from "./view.js";

/** A PNG has this many pixels for each on the screen: about 300 an inch across a page. */
const PRINT_SCALE = 3;
const [TOP, BOTTOM, ROW] = [40, 24, 18];

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  d3.create("a").attr("href", href).attr("download", name).node().click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function saveTable() {
  const columns = [
    ["node", nodes.id],
    ["title", nodes.title],
    ["group", nodes.id.map((_, i) => groupOf(i))],
    ...["year", "citations", "links"]
      .filter((name) => nodes[name])
      .map((name) => [name, nodes[name]]),
    ...fields.map(({ name, values }) => [name, values]),
  ];
  const rows = [
    columns.map(([name]) => name),
    ...chosen().map((i) => columns.map(([, values]) => values[i])),
  ];
  // A spreadsheet would run such a text as a formula.
  const asText = (cell) =>
    typeof cell === "string" && /^'*[=+\-@\t\r]/.test(cell) ? `'${cell}` : cell;
  download(
    new Blob(["\ufeff", d3.csvFormatRows(rows.map((row) => row.map(asText))), "\n"]),
    "nodes.csv",
  );
}

function add(parent, tag, data, attributes) {
  const marks = parent.selectAll().data(data).join(tag);
  for (const [name, value] of Object.entries(attributes)) marks.attr(name, value);
  return marks;
}

const round = (name) => (mark) => +mark[name].toFixed(2);
const rounded = (...names) => Object.fromEntries(names.map((name) => [name, round(name)]));

function legendOf({ dots, strokes, height }) {
  const present = new Set(dots.map((dot) => groups[nodes.group[dot.node]]));
  const entries = [
    ...layers
      .filter((_, at) => strokes[at].lines.length)
      .map((layer) => ({ ...layer, isLine: true })),
    ...(state.scale
      ? scaleTicks().map((value) => ({
          caption: `${state.options.color} ${Math.round(value)}`,
          color: state.scale(value),
        }))
      : groups.filter((group) => present.has(group))),
  ];
  const room = Math.floor(height / ROW) - 1;
  return entries.length > room + 1
    ? [...entries.slice(0, room), { caption: `and ${entries.length - room} more`, color: "none" }]
    : entries;
}

/** Return the view as an SVG element, with a heading and a legend. */
function figure(scene) {
  const legend = legendOf(scene);
  const legendWidth = 50 + (d3.max(legend, (entry) => widthOf(entry.caption, { size: 12 })) ?? 0);
  const width = Math.ceil(
    Math.max(scene.width + legendWidth, 24 + widthOf(heading, { size: 16, bold: true })),
  );
  const edges = [...scene.dots, ...scene.labels].flatMap(({ y }) => [y - 2 * ROW, y + 2 * ROW]);
  const [top, bottom] = [
    Math.max(d3.min(edges) ?? 0, 0),
    Math.min(d3.max(edges) ?? 0, scene.height),
  ];
  const height = Math.ceil(TOP + Math.max(bottom - top, ROW * (legend.length + 1)) + BOTTOM);
  const svg = d3
    .create("svg")
    .attr("width", width)
    .attr("height", height)
    .attr("viewBox", [0, 0, width, height])
    .attr("font-family", FONT);
  add(svg, "rect", [0], { width, height, fill: "white" });
  add(svg, "text", [heading], { x: 12, y: 26, "font-size": 16, "font-weight": "bold" }).text(
    String,
  );
  add(svg, "text", [statusOf(scene)], { x: 12, y: height - 8, "font-size": 11, fill: "#666" }).text(
    String,
  );

  const map = add(svg, "svg", [0], {
    y: TOP,
    width: scene.width,
    height: bottom - top,
    viewBox: [0, top, scene.width, bottom - top],
  });
  const strokes = add(map, "g", scene.strokes, {
    stroke: (stroke) => stroke.color,
    "stroke-width": 0.8,
  });
  add(strokes, "line", (stroke) => stroke.lines, {
    ...rounded("x1", "y1", "x2", "y2"),
    "stroke-opacity": round("opacity"),
  });
  add(add(map, "g", [0], { stroke: "white", "stroke-width": 0.3 }), "circle", scene.dots, {
    cx: round("x"),
    cy: round("y"),
    r: round("r"),
    fill: (dot) => dot.color,
    "fill-opacity": (dot) => (dot.dim ? DIM : null),
  });
  const labels = add(add(map, "g", [0], { "text-anchor": "middle" }), "g", scene.labels, {
    fill: (label) => label.color,
    "font-size": (label) => label.size,
    "font-weight": (label) => (label.bold ? "bold" : null),
  });
  const plateOf = ({ x, y, w, h }) => [{ x: x - w, y: y - h, width: 2 * w, height: 2 * h }];
  add(labels, "rect", plateOf, {
    ...rounded("x", "y", "width", "height"),
    fill: "white",
    "fill-opacity": PLATE_OPACITY,
  });
  const linesOf = (label) =>
    label.lines.map((text, row) => ({
      text,
      x: label.x,
      y: lineY(label, row) + 0.35 * label.size,
    }));
  add(labels, "text", linesOf, rounded("x", "y")).text((line) => line.text);

  const rows = add(svg, "g", legend, {
    transform: (_, row) => `translate(${scene.width + 16},${TOP + ROW * (row + 1)})`,
  });
  const size = (entry) => (entry.isLine ? 2 : 10);
  add(rows, "rect", (entry) => [entry], {
    y: (entry) => -4 - size(entry) / 2,
    width: 10,
    height: size,
    rx: (entry) => size(entry) / 2,
    fill: (entry) => entry.color,
  });
  add(rows, "text", (entry) => [entry], { x: 16, "font-size": 12 }).text((entry) => entry.caption);
  return svg.node();
}

const asBlob = (svg) =>
  new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });

export const saveSvg = (scene) => download(asBlob(figure(scene)), "map.svg");

export async function savePng(scene) {
  const image = await d3.image(URL.createObjectURL(asBlob(figure(scene))));
  const sheet = new OffscreenCanvas(PRINT_SCALE * image.width, PRINT_SCALE * image.height);
  sheet.getContext("2d").drawImage(image, 0, 0, sheet.width, sheet.height);
  URL.revokeObjectURL(image.src);
  download(await sheet.convertToBlob(), "map.png");
}
