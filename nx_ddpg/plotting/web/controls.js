// What each control, click and gesture does.

import { savePng, saveSvg, saveTable } from "./files.js";
import { showDetails, showLegend, showResults, showScale, tipOf } from "./panel.js";
import { markAt } from "./scene.js";
import { applyOptions, links, nodes, search, setFocus, state } from "./state.js";
import { canvas, centreOn, main, redraw, zoom } from "./view.js";

const form = d3.select("form");
const query = d3.select("#search");
const tip = d3.select("#tip");

function refresh() {
  applyOptions(Object.fromEntries(new FormData(form.node())));
  if (state.focus !== null && !state.isShown[state.focus]) inspect(null);
  showResults(goTo, clearMarks);
  showScale();
  redraw();
}

function inspect(i) {
  setFocus(i);
  showDetails(goTo);
  redraw();
}

function goTo(i) {
  inspect(i);
  if (i !== null) centreOn(i);
}

function mark(found) {
  state.marked = found;
  inspect(null);
  showResults(goTo, clearMarks);
}

function clearMarks() {
  query.property("value", "");
  mark(null);
}

function point(event) {
  const [x, y] = d3.pointer(event, main.node());
  const found =
    event.target === canvas.node() &&
    !event.buttons &&
    canvas.datum() &&
    markAt(canvas.datum(), x, y);
  main.classed("pointing", found?.node !== undefined);
  tip.attr("hidden", found ? null : "");
  if (!found) return;
  tip.selectAll("p").data(tipOf(found).filter(Boolean)).join("p").text(String);
  const beside = (at, size, room) =>
    `${Math.max(at + 14 + size > room ? at - 14 - size : at + 14, 0)}px`;
  tip.style("left", beside(x, tip.node().offsetWidth, main.node().clientWidth));
  tip.style("top", beside(y, tip.node().offsetHeight, main.node().clientHeight));
}

function setSelecting(isOn) {
  main.classed("selecting", isOn);
  d3.select("#select").attr("aria-pressed", isOn);
}

function dragBox({ type, subject, x, y }) {
  const [[left, right], [top, bottom]] = [d3.extent([subject.x, x]), d3.extent([subject.y, y])];
  const box = d3.select("#box").attr("hidden", type === "end" ? "" : null);
  box.attr(
    "style",
    `left: ${left}px; top: ${top}px; width: ${right - left}px; height: ${bottom - top}px`,
  );
  if (type !== "end") return;
  const inside = canvas
    .datum()
    .dots.filter((dot) => left <= dot.x && dot.x <= right && top <= dot.y && dot.y <= bottom);
  query.property("value", "");
  mark(inside.length ? new Set(inside.map((dot) => dot.node)) : null);
  setSelecting(false);
}

const has = {
  year: nodes.year,
  citations: nodes.citations,
  weight: new Set(links.weight).size > 1,
};
for (const label of form.selectAll("[data-needs]")) label.hidden = !has[label.dataset.needs];
form
  .select("select")
  .selectAll()
  .data(["year", "citations"].filter((name) => has[name]))
  .join("option")
  .text(String);
form
  .selectAll("[name=from], [name=to]")
  .data(d3.extent(nodes.year ?? []))
  .attr("placeholder", String);
form.on("input", refresh).on("submit", (event) => event.preventDefault());
query.on("input", ({ target }) => mark(search(target.value)));
query.on(
  "keydown",
  ({ key }) => key === "Enter" && d3.select("#results li button").dispatch("click"),
);
d3.select(window).on(
  "keydown",
  ({ key }) => key === "Escape" && (state.focus === null ? clearMarks() : inspect(null)),
);

const selects = (event) => event.shiftKey || main.classed("selecting");
const drag = d3
  .drag()
  .filter(selects)
  .subject(({ x, y }) => ({ x, y }));
canvas.call(drag.on("drag end", dragBox));
canvas.on("click", (event) =>
  inspect(markAt(canvas.datum(), ...d3.pointer(event, main.node()))?.node ?? null),
);
main.call(zoom.on("start", () => tip.attr("hidden", "")));
main.on("pointermove", point).on("pointerleave", () => tip.attr("hidden", ""));
main.select("nav").on("dblclick", (event) => event.stopPropagation());

const buttons = {
  in: () => main.call(zoom.scaleBy, 2),
  out: () => main.call(zoom.scaleBy, 0.5),
  fit: () => main.call(zoom.transform, d3.zoomIdentity),
  select: () => setSelecting(!main.classed("selecting")),
  csv: saveTable,
  svg: () => saveSvg(canvas.datum()),
  png: () => savePng(canvas.datum()),
};
for (const [id, action] of Object.entries(buttons)) d3.select(`#${id}`).on("click", action);

showLegend(refresh);
refresh();
new ResizeObserver(redraw).observe(main.node());
