// The texts beside the map. Whatever comes from the data is set as text, and never as HTML.

import { chosen, count, fields, groups, layers, links, nodes, otherEnd, state } from "./state.js";

/** The nodes or links that a list shows. A saved table has all. */
const LISTED = 200;

const fieldOf = (name, i) => fields.find((field) => field.name === name)?.values[i];
const joined = (parts) => parts.filter(Boolean).join(" · ");
export const groupOf = (i) => (groups[nodes.group[i]].named ? groups[nodes.group[i]].name : null);

const factsOf = (i) =>
  joined([
    fieldOf("authors", i)?.split(";")[0],
    nodes.year?.[i],
    nodes.citations && `cited ${count(nodes.citations[i])}`,
  ]);

function verdictOf(k) {
  const { status, removed } = layers[links.layer[k]];
  const weight = !removed && links.weight[k] !== 1 && `weight ${links.weight[k]}`;
  return joined([[status, links.reason?.[k]].filter(Boolean).join(": "), weight]);
}

/** Return the lines to show when the pointer is on a dot or a line. */
export function tipOf({ node: i, link: k }) {
  if (k !== undefined) {
    const ends = [links.source[k], links.target[k]].map((end) => nodes.title[end]);
    return [
      verdictOf(k) || "link",
      ends.join(` ${["—", "→", "←", "↔"][links.direction[k]]} `),
      links.evidence?.[k],
    ];
  }
  const asked = fields.filter(
    ({ asked, values }) => asked && values[i] !== null && values[i] !== nodes.title[i],
  );
  const id = nodes.id[i] !== nodes.title[i] && `id: ${nodes.id[i]}`;
  const lines = asked.map(({ name, values }) => `${name}: ${values[i]}`);
  return [
    nodes.title[i],
    factsOf(i),
    ...lines,
    groupOf(i),
    joined([id, `links: ${count(nodes.links[i])}`]),
  ];
}

function section(id, isOpen, title, close) {
  const box = d3
    .select(id)
    .attr("hidden", isOpen ? null : "")
    .html("");
  if (!isOpen) return null;
  box.append("button").text("×").attr("aria-label", "Close").on("click", close);
  box.append("h2").text(title());
  return box;
}

/** List nodes as buttons, each with some notes below its title. */
function list(box, items, nodeOf, notesOf, open) {
  const buttons = box
    .append("ul")
    .selectAll()
    .data(items.slice(0, LISTED))
    .join("li")
    .append("button");
  buttons.text((item) => nodes.title[nodeOf(item)]).on("click", (_, item) => open(nodeOf(item)));
  buttons
    .selectAll()
    .data((item) => notesOf(item).filter(Boolean))
    .join("small")
    .text(String);
  if (items.length > LISTED) box.append("small").text(`and ${count(items.length - LISTED)} more`);
}

export function showResults(open, close) {
  const found = state.marked ? chosen() : [];
  const hidden = () => state.marked.size - found.length;
  const title = () =>
    `${count(found.length)} marked${hidden() ? `, and ${count(hidden())} filtered out` : ""}`;
  const box = section("#results", state.marked, title, close);
  if (box)
    list(
      box,
      found,
      (i) => i,
      (i) => [factsOf(i)],
      open,
    );
}

export function showDetails(open) {
  const i = state.focus;
  const box = section(
    "#details",
    i !== null,
    () => nodes.title[i],
    () => open(null),
  );
  if (!box) return;
  const given = fields
    .filter(({ name }) => name !== "abstract")
    .map(({ name, values }) => [name, values[i]]);
  const rows = [
    ["group", groupOf(i)],
    ["year", nodes.year?.[i]],
    ["citations", nodes.citations?.[i]],
    ...given,
    ["id", nodes.id[i]],
  ];
  const table = box.append("dl");
  for (const [name, value] of rows.filter(
    ([, value]) => (value ?? null) !== null && value !== nodes.title[i],
  )) {
    table.append("dt").text(name);
    const cell = table.append("dd");
    if (name !== "doi") cell.text(value);
    else
      cell
        .append("a")
        .text(value)
        .attr("href", `https://doi.org/${encodeURIComponent(value)}`)
        .attr("target", "_blank");
  }
  if (fieldOf("abstract", i)) {
    const fold = box.append("details");
    fold.append("summary").text("Abstract");
    fold.append("p").text(fieldOf("abstract", i));
  }
  function notesOf(k) {
    const [out, back] = links.source[k] === i ? ["cites", "cited by"] : ["cited by", "cites"];
    return [
      joined([["", out, back, "both ways"][links.direction[k]], verdictOf(k)]),
      links.evidence?.[k],
    ];
  }
  box.append("h3").text(`Links (${count(state.focusLinks.length)})`);
  list(box, state.focusLinks, otherEnd, notesOf, open);
  d3.select("aside").property("scrollTop", 0);
}

export function showLegend(changed) {
  const kindOf = (entry) => (layers.includes(entry) ? layers : groups);
  const rows = d3
    .select("#legend")
    .selectAll()
    .data([...layers, ...groups])
    .join("li");
  const labels = rows.classed("links", (entry) => kindOf(entry) === layers).append("label");
  const boxes = labels.append("input").attr("type", "checkbox").property("checked", true);
  labels.append("i").style("background", (entry) => entry.color);
  labels.append("span").text((entry) => entry.caption);
  boxes.on("change", ({ target }, entry) => {
    entry.hidden = !target.checked;
    changed();
  });
  labels.on("dblclick", (_, entry) => {
    const isAlone = kindOf(entry).every((other) => other === entry || other.hidden);
    for (const other of kindOf(entry)) other.hidden = !isAlone && other !== entry;
    boxes.property("checked", (other) => !other.hidden);
    changed();
  });
}

export const scaleTicks = () => d3.quantize(d3.interpolate(...state.scale.domain()), 6);

export function showScale() {
  const bar = d3.select("#scale").attr("hidden", state.scale ? null : "");
  d3.selectAll("#legend li:not(.links) i").attr("hidden", state.scale ? "" : null);
  if (!state.scale) return;
  bar.style(
    "background",
    `linear-gradient(to right, ${scaleTicks().map(state.scale)}) top / 100% 10px no-repeat`,
  );
  bar.selectAll("small").data(scaleTicks()).join("small").text(Math.round);
}
