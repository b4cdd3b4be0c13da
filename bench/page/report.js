
// The controls, the cards and the table. The table gets only a page of rows at a time, so that any number stay quick.

const PAGE_ROWS = 100;
const baseName = (path) => path.split("/").pop();
const hasFailed = (result) => result.status !== "compiled" || result.verdict === "refuted";
const outcomeFilters = {
  All: () => true,
  Wins: (row) => contestOf(row).outcome === WIN,
  Ties: (row) => contestOf(row).outcome === TIE,
  Losses: (row) => contestOf(row).outcome === LOSS,
  Failures: (row) => sidesOf(row).some(hasFailed),
};

function change(settings) {
  Object.assign(view, settings);
  render();
}

function matchingRows() {
  const words = view.query.toLowerCase().split(/\s+/).filter(Boolean);
  const textOf = (row) => (row.text ??= [row.name, row.unit.file, ...(row.results[0].rules ?? []).map((rule) => rule.split(" ")[0])].join(" ").toLowerCase());
  return rows.filter((row) => (!view.target || row.unit.target === view.target) && words.every((word) => textOf(row).includes(word)));
}

function tally(shown, figure) {
  const counts = { [WIN]: 0, [TIE]: 0, [LOSS]: 0 };
  let logarithms = 0, ratios = 0;
  for (const row of shown) {
    const { outcome, ratio } = contestOf(row, figure);
    if (outcome !== undefined) ++counts[outcome];
    if (ratio) [logarithms, ratios] = [logarithms + Math.log(ratio), ratios + 1];
  }
  return { figure, counts, mean: ratios > 0 ? Math.exp(logarithms / ratios) : undefined };
}

function card({ figure, counts, mean }) {
  const part = (outcome, className) => element("span", { className, style: `flex: ${counts[outcome]}` });
  return element("button", { type: "button", className: "card", ariaPressed: figure === view.figure, onclick: () => change({ figure, column: "", descending: true }) },
                 figures[figure].title.split(" (")[0], element("strong", {}, mean?.toFixed(3) ?? "–"),
                 element("span", { className: "bar" }, part(WIN, "win"), part(TIE, "tie"), part(LOSS, "loss")),
                 element("small", { title: "Wins / ties / losses" }, [WIN, TIE, LOSS].map((outcome) => numberText(counts[outcome])).join(" / ")));
}

// The chosen figure's column puts the worst for egc at the top, and failures above those.
function columnsFor(tallies, shown) {
  const text = (title, key, cell = (row) => textCell(key(row))) => ({ title, key, cell });
  const number = (title, side) => {
    const key = (row) => valueOf(sidesOf(row)[side]);
    return { title, key, cell: (row) => numberCell(key(row)), isNumber: true };
  };
  const ratio = (figure) => {
    const key = (row) => {
      const { outcome, ratio } = contestOf(row, figure);
      const beyondRatios = outcome === TIE ? 1 : (outcome === LOSS) !== figures[figure].higherIsBetter ? Infinity : 0;
      return ratio ?? (outcome === undefined ? undefined : beyondRatios);
    };
    return { title: figures[figure].title, key, cell: (row) => ratioCell(contestOf(row, figure)), isNumber: true, figure };
  };
  const outcome = (title, side) => {
    const key = (row) => (sidesOf(row)[side].status === "compiled" ? sidesOf(row)[side].verdict ?? "" : sidesOf(row)[side].status);
    return shown.some(key) ? [text(title, key, (row) => textCell(key(row), hasFailed(sidesOf(row)[side]) ? "loss" : "quiet"))] : [];
  };
  const others = tallies.map(({ figure }) => figure).filter((figure) => figures[figure].isHeadline && figure !== view.figure);
  return [
    text("Function", (row) => row.name, (row) => textCell(row.name, "name")),
    text("File", (row) => baseName(row.unit.file)),
    ...(view.target || byId("target").length === 1 ? [] : [text("Target", (row) => row.unit.target)]),
    number("egc", 0), number("Baseline", 1), ratio(view.figure), ...others.map(ratio),
    ...outcome("egc's code", 0), ...outcome("Baseline's code", 1),
  ];
}

// Rows without a value come last either way.
function sorted(shown, column, descending) {
  const order = (a, b) => (a === b ? 0 : a === undefined ? 1 : b === undefined ? -1 : a < b === descending ? 1 : -1);
  return shown.map((row) => [column.key(row), row]).sort(([a], [b]) => order(a, b)).map(([, row]) => row);
}

function drawTable(shown, columns) {
  const chosen = columns.find((column) => column.title === view.column) ?? columns.find((column) => column.figure === view.figure);
  const descending = view.column ? view.descending : !figures[view.figure].higherIsBetter;
  const order = sorted(shown, chosen, descending), table = byId("functions"), body = table.tBodies[0];
  const heading = (column) => {
    const onclick = () => change({ column: column.title, descending: column === chosen ? !descending : Boolean(column.isNumber) });
    const ariaSort = column !== chosen ? null : descending ? "descending" : "ascending";
    return element("th", { className: column.isNumber ? "number" : "", ariaSort }, element("button", { type: "button", onclick }, column.title));
  };
  const line = (row) => {
    const onclick = () => openDetail(row, order);
    return element("tr", { tabIndex: 0, onclick, onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), onclick()) },
                   ...columns.map((column) => column.cell(row)));
  };
  const showMore = () => {
    body.append(...order.slice(body.rows.length, body.rows.length + PAGE_ROWS).map(line));
    const left = order.length - body.rows.length;
    Object.assign(byId("more"), { hidden: left === 0, textContent: `Show more (${numberText(left)} left)`, onclick: showMore });
  };
  table.tHead.replaceChildren(element("tr", {}, ...columns.map(heading)));
  body.replaceChildren();
  showMore();
}

function subtitle() {
  const summaries = (report.summaries ?? []).filter(({ target, baseline }) => baseline === view.baseline && (!view.target || target === view.target));
  const times = summaries.filter((summary) => summary.time_ratio).map((summary) => `${summary.time_ratio.toFixed(2)} on ${summary.target}`);
  return "Each card has the geometric mean of egc / baseline, and egc's wins / ties / losses." +
         (times.length > 0 ? ` Processor time by file: ${times.join(", ")}.` : "");
}

function render() {
  const shown = matchingRows();
  const tallies = figures.map((_, figure) => tally(shown, figure))
    .filter(({ figure, counts, mean }) => figure === view.figure || mean || counts[WIN] + counts[LOSS] > 0);
  document.title = byId("title").textContent = `${report.compilers[0].name} beside ${report.compilers[view.baseline].name}`;
  byId("subtitle").textContent = subtitle();
  byId("cards").replaceChildren(...tallies.map(card));
  drawPlot(shown);
  byId("outcomes").replaceChildren(...Object.entries(outcomeFilters).map(([outcome, keeps]) =>
    element("button", { type: "button", ariaPressed: outcome === view.outcome, onclick: () => change({ outcome }) },
            `${outcome} ${numberText(shown.filter(keeps).length)}`)));
  drawTable(shown.filter(outcomeFilters[view.outcome]), columnsFor(tallies, shown));
}

function start() {
  const targets = [...new Set(rows.map((row) => row.unit.target))];
  if (targets.length !== 1) byId("target").add(new Option("All", ""));
  for (const target of targets) byId("target").add(new Option(target, target));
  report.compilers.forEach(({ name }, i) => i > 0 && byId("baseline").add(new Option(name, i)));
  byId("target").onchange = (event) => change({ target: event.target.value });
  byId("baseline").onchange = (event) => change({ baseline: Number(event.target.value) });
  byId("search").oninput = (event) => change({ query: event.target.value });
  byId("provenance").addEventListener("toggle", (event) => event.target.append(...provenance()), { once: true });
  addEventListener("resize", () => drawPlot(matchingRows()));

  const unread = units.filter((unit) => unit.error).map((unit) => [textCell(unit.file), textCell(unit.target ?? ""), textCell(unit.error)]);
  if (unread.length > 0)
    byId("provenance").before(element("details", { id: "unread" }, element("summary", { className: "loss" }, `Not compared: ${unread.length}`),
                                      tableOf(["File", "Target", "Cause"], unread)));

  // A link names a function and a baseline.
  const [number, baseline] = location.hash.slice(1).split("-").map((part) => parseInt(part));
  if (baseline > 0 && baseline < report.compilers.length) byId("baseline").value = view.baseline = baseline;
  render();
  if (rows[number]) openDetail(rows[number], rows);
}

start();
