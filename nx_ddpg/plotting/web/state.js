// The map's data, in columns, and what the reader has chosen to see of it.

export const { heading, nodes, links, groups, layers, fields } = JSON.parse(
  document.getElementById("data").textContent,
);
export const count = d3.format(",");

/** The nodes from the most cited down, or the most linked where there are no citations. */
export const importance = nodes.citations ?? nodes.links;
export const ranked = d3.sort(d3.range(nodes.id.length), (i) => -importance[i]);

export const state = {
  /** The values of the form, by their names. */
  options: {},
  /** The nodes that pass the filters, in rank order, and a flag for each node. */
  shown: [],
  isShown: new Uint8Array(nodes.id.length),
  /** The set of nodes that a search or a box has found, or null. */
  marked: null,
  /** The node whose details are open, or null, and its links. */
  focus: null,
  focusLinks: [],
  /** The scale of the column that colours the dots, or null if their groups do. */
  scale: null,
};

export function applyOptions(options) {
  const { from, to, cited, color } = (state.options = options);
  const passes = (i) =>
    !groups[nodes.group[i]].hidden &&
    (!(from || to) || nodes.year[i] !== null) &&
    (!from || nodes.year[i] >= +from) &&
    (!to || nodes.year[i] <= +to) &&
    (!cited || nodes.citations[i] >= +cited);
  state.shown = ranked.filter(passes);
  state.isShown.fill(0);
  for (const i of state.shown) state.isShown[i] = 1;
  // A few very old or much cited papers would leave all others one colour.
  const ends = () => [0.03, 0.97].map((share) => d3.quantile(nodes[color], share));
  state.scale =
    color === "group" ? null : d3.scaleSequential(ends(), d3.interpolateViridis).unknown("#b0b0b0");
}

export function setFocus(i) {
  state.focus = i;
  const touches = (k) => links.source[k] === i || links.target[k] === i;
  state.focusLinks = i === null ? [] : d3.range(links.source.length).filter(touches);
}

export const otherEnd = (k) =>
  links.source[k] === state.focus ? links.target[k] : links.source[k];

export const colorOf = (i) =>
  state.scale ? state.scale(nodes[state.options.color][i] ?? NaN) : groups[nodes.group[i]].color;

/** The shown nodes that are marked, or all of them if none is. */
export const chosen = () => state.shown.filter((i) => state.marked?.has(i) ?? true);

const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();
let searched;

/** Return the nodes that have every word of the query, or null if it is blank. */
export function search(query) {
  const words = folded(query).split(/\s+/).filter(Boolean);
  if (!words.length) return null;
  const columns = [nodes.id, nodes.title, nodes.year ?? [], ...fields.map((field) => field.values)];
  searched ??= nodes.id.map((_, i) => folded(columns.map((column) => column[i]).join(" ")));
  return new Set(ranked.filter((i) => words.every((word) => searched[i].includes(word))));
}
