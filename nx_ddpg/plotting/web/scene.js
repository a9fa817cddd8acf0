// What is in view, as lines, dots and labels in pixels. The screen and the saved figure both draw it.

import { colorOf, groups, importance, layers, links, nodes, otherEnd, state } from "./state.js";

export const FONT = "Helvetica, Arial, sans-serif";
export const PLATE_OPACITY = 0.75;
const LINE_HEIGHT = 1.2;
/** The length of all drawn links of a layer, in pixels. More are slow to draw, and only a haze. */
const INK = 400_000;
/** A layer with less ink than this is drawn at full strength. */
const LIGHT_INK = 12_000;
/** The titles that are shown, times the dots in view, for each pixel. More would hide the dots. */
const TITLE_DENSITY = 0.012;
/** Fewer titles than this would only distract from the names of the groups. */
const LEAST_TITLES = 12;
const TITLE_WIDTH = 36;
const NAME_LINE = 24;

const greatest = d3.max(importance) || 1;
const heaviest = d3.max(links.weight) || 1;
const ruler = document.createElement("canvas").getContext("2d");

export const fontOf = ({ size, bold }) => `${bold ? "bold " : ""}${size}px ${FONT}`;

export function widthOf(text, style) {
  ruler.font = fontOf(style);
  return ruler.measureText(text).width;
}

/** `x` and `y` are the scales from the map's coordinates to pixels. */
export function buildScene(x, y, width, height) {
  const inView = (px, py) => px > -10 && px < width + 10 && py > -10 && py < height + 10;
  const [xs, ys] = [Float32Array.from(nodes.x, x), Float32Array.from(nodes.y, y)];
  const lit =
    state.focus === null
      ? state.marked
      : new Set([state.focus, ...state.focusLinks.filter(passes).map(otherEnd)]);

  // The coordinates are in units of the usual gap between two dots.
  const unit = Math.min(Math.max(0.4 * (x(1) - x(0)), 1), 5);
  const dots = state.shown
    .filter((i) => inView(xs[i], ys[i]))
    .map((i) => ({
      node: i,
      x: xs[i],
      y: ys[i],
      r: unit + (4 + 2 * unit) * Math.sqrt(importance[i] / greatest),
      color: colorOf(i),
      ring: i === state.focus,
      dim: lit !== null && !lit.has(i),
    }));

  const strokes = layers.map(({ color }) => ({ color, lines: [], ink: 0, inView: 0 }));
  for (const k of state.focus === null ? links.source.keys() : state.focusLinks) {
    const [i, j, stroke] = [links.source[k], links.target[k], strokes[links.layer[k]]];
    if (!passes(k) || !(inView(xs[i], ys[i]) || inView(xs[j], ys[j]))) continue;
    if (lit && !(lit.has(i) && lit.has(j))) continue;
    stroke.inView++;
    if (stroke.ink > INK) continue; // The heaviest come first.
    stroke.ink += 20 + Math.min(Math.hypot(xs[i] - xs[j], ys[i] - ys[j]), width);
    const weight = links.weight[k] / heaviest || 0.5;
    stroke.lines.push({ link: k, x1: xs[i], y1: ys[i], x2: xs[j], y2: ys[j], weight });
  }
  for (const { lines, ink } of strokes) {
    const opacity = 0.7 * Math.min(1, Math.sqrt(LIGHT_INK / ink));
    for (const line of lines) line.opacity = opacity * (0.4 + 0.6 * Math.sqrt(line.weight));
  }
  const labels = placeLabels(
    dots.filter((dot) => !dot.dim),
    x,
    y,
    width,
    height,
  );
  return { width, height, strokes, dots: d3.sort(dots, (dot) => !dot.dim), labels };
}

function passes(k) {
  const layer = layers[links.layer[k]];
  const heavy = layer.removed || links.weight[k] >= +state.options.weight;
  return heavy && !layer.hidden && state.isShown[links.source[k]] && state.isShown[links.target[k]];
}

/** Place the names of groups, the largest first, and then titles, wherever there is room. */
function placeLabels(dots, x, y, width, height) {
  const labels = [];
  function place(label) {
    const w = d3.max(label.lines, (line) => widthOf(line, label)) / 2 + 2;
    const h = (label.lines.length * label.size * LINE_HEIGHT) / 2 + 1;
    if (label.x < 0 || label.x > width || label.y < h || label.y > height - h) return false;
    label.x = Math.max(w, Math.min(label.x, width - w));
    const apart = (other) =>
      Math.abs(other.x - label.x) > other.w + w + 4 ||
      Math.abs(other.y - label.y) > other.h + h + 2;
    return labels.every(apart) && labels.push({ ...label, w, h });
  }
  function placeTitle({ node, x, y, r }) {
    const letters = [...nodes.title[node]];
    const text =
      letters.length > TITLE_WIDTH
        ? `${letters.slice(0, TITLE_WIDTH - 1).join("")}…`
        : nodes.title[node];
    return place({
      lines: [text],
      x,
      y: y + r + 9,
      size: 11,
      bold: node === state.focus,
      color: "#222",
    });
  }

  dots.filter((dot) => dot.node === state.focus).forEach(placeTitle);
  if (state.options.names && state.focus === null) {
    const present = new Set(dots.map((dot) => nodes.group[dot.node]));
    for (const group of d3.sort(
      groups.filter((group, at) => group.place && present.has(at)),
      (group) => -group.size,
    )) {
      const color = state.scale ? "#222" : d3.lab(group.color).copy({ l: 32 }).formatHex();
      place({
        lines: wrapped(group.name),
        x: x(group.place[0]),
        y: y(group.place[1]),
        size: width < 600 ? 11 : 13,
        bold: true,
        color,
      });
    }
  }
  let wanted = Math.floor((TITLE_DENSITY * width * height) / dots.length);
  if (!state.options.titles || wanted < LEAST_TITLES) return labels;
  for (const dot of dots.slice(0, 5 * wanted)) {
    if (dot.node !== state.focus && placeTitle(dot) && !--wanted) break;
  }
  return labels;
}

function wrapped(name) {
  const lines = [];
  for (const word of name.split(" ")) {
    if (lines.length && lines.at(-1).length + word.length < NAME_LINE)
      lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
  }
  return lines;
}

export const lineY = (label, row) =>
  label.y + (row - (label.lines.length - 1) / 2) * label.size * LINE_HEIGHT;

/** Return the dot or else the line at a pixel. */
export function markAt({ dots, strokes }, px, py) {
  const reach = (dot) => Math.hypot(dot.x - px, dot.y - py) / (dot.r + 3);
  const dot = d3.least(dots, reach);
  if (dot && reach(dot) < 1) return dot;
  function distance({ x1, y1, x2, y2 }) {
    const [dx, dy] = [x2 - x1, y2 - y1];
    const along = Math.max(0, Math.min(1, ((px - x1) * dx + (py - y1) * dy) / (dx * dx + dy * dy)));
    return Math.hypot(x1 + along * dx - px, y1 + along * dy - py);
  }
  const line = d3.least(
    strokes.flatMap((stroke) => stroke.lines),
    distance,
  );
  return line && distance(line) < 4 ? line : null;
}
