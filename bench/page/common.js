// The data, and the ways to show it. Text only ever enters the page as text nodes.

const { figures, ranking, contests, report } = JSON.parse(document.getElementById("data").textContent);
const units = report.units ?? [];
const WIN = 1, TIE = 0, LOSS = -1;

// One for each function on each target.
const rows = units
  .flatMap((unit) => (unit.functions ?? []).map(({ name = "", ir, results }) => ({ name, ir, results, unit })))
  .map((row, number) => ({ ...row, number }));

const view = { target: "", baseline: 1, figure: ranking, query: "", outcome: "All", column: "", descending: true };

function contestOf(row, figure = view.figure) {
  const [outcome, ratio] = contests[row.number][view.baseline - 1][figure] || [];
  return { outcome, ratio };
}

const sidesOf = (row) => [row.results[0], row.results[view.baseline]];
const valueOf = (result, figure = view.figure) => result.figures?.[figures[figure].key];
const byId = (id) => document.getElementById(id);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const numbers = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const numberText = (number) => (number === undefined ? "" : numbers.format(number));
const outcomeClass = (outcome) => ({ [WIN]: "win", [LOSS]: "loss" })[outcome] ?? "quiet";

const textCell = (text, className = "") => element("td", { className, title: text }, text);
const numberCell = (number) => element("td", { className: "number" }, numberText(number));

function ratioCell({ outcome, ratio }) {
  const text = ratio?.toFixed(2) ?? { [WIN]: "win", [TIE]: "tie", [LOSS]: "loss" }[outcome] ?? "";
  return element("td", { className: `number ${outcomeClass(outcome)}` }, text);
}

function tableOf(headings, cells) {
  const body = element("tbody");
  for (const row of cells) body.append(element("tr", {}, ...row));
  const head = headings.map((text, i) => element("th", { className: cells[0]?.[i].classList.contains("number") ? "number" : "" }, text));
  return element("div", { className: "scrolls" }, element("table", {}, element("thead", {}, element("tr", {}, ...head)), body));
}
