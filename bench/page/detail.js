
// The evidence for one function, and for the whole report.

function remarksOn(result) {
  const remarks = [], add = (text, className = "quiet") => remarks.push(element("p", { className }, text));
  if (result.verdict) {
    const assumed = result.assumed ? `, assuming ${result.assumed.join(", ")}` : "";
    const detail = result.verdict_detail ? `: ${result.verdict_detail}` : "";
    add(`Verdict: ${result.verdict}${assumed}${detail}`, result.verdict === "refuted" ? "loss" : "");
  }
  if (result.cover) {
    const { cost, lower_bound: bound, is_cheapest: isCheapest } = result.cover;
    const claim = isCheapest ? ", the least in its e-graph" : bound > 0 ? `; none costs under ${numberText(bound)}` : "";
    add(`The cover costs ${numberText(cost)}${claim}.`);
  }
  for (const note of result.notes ?? []) result.status === "compiled" ? add(note) : add(`${result.status}: ${note}`, "loss");
  return remarks;
}

function rulesOf(result, compiler) {
  if (!result.rules) return [];
  const cells = result.rules.map((rule) => {
    const [name, ...place] = rule.split(" ");
    return [textCell(name, "name"), textCell(place.join(" "), "quiet")];
  });
  return [element("h3", {}, `Rules used by ${compiler.name}`), tableOf(["Rule", "Place"], cells)];
}

function figuresOf(row) {
  const sides = sidesOf(row);
  const cells = figures
    .map(({ title }, figure) => ({ title, figure }))
    .filter(({ figure }) => sides.some((side) => valueOf(side, figure) !== undefined))
    .map(({ title, figure }) => [textCell(title), ...sides.map((side) => numberCell(valueOf(side, figure))), ratioCell(contestOf(row, figure))]);
  return [element("h3", {}, "Figures"), tableOf(["", "egc", "Baseline", "Ratio"], cells)];
}

// The arrow keys move through `neighbours`.
function openDetail(row, neighbours) {
  const dialog = byId("detail"), sides = sidesOf(row), compilers = [report.compilers[0], report.compilers[view.baseline]];
  const move = (step) => {
    const next = neighbours[neighbours.indexOf(row) + step];
    if (next) openDetail(next, neighbours);
  };
  const button = (text, onclick) => element("button", { type: "button", onclick }, text);
  const close = button("Close", () => dialog.close());
  const listing = (result, i) =>
    element("section", {}, element("h3", {}, compilers[i].name),
            ...(result.listing ? [element("pre", { className: "listing" }, result.listing)] : []), ...remarksOn(result));
  dialog.replaceChildren(
    element("div", { className: "top" },
            element("div", {}, element("h2", {}, row.name),
                    element("span", { className: "quiet" }, `${row.unit.file} ${(row.unit.flags ?? []).join(" ")}`)),
            button("Previous", () => move(-1)), button("Next", () => move(1)), close),
    ...(row.ir ? [element("pre", { className: "ir" }, row.ir)] : []),
    element("div", { className: "sides" }, ...sides.map(listing), element("section", {}, ...figuresOf(row)),
            element("section", {}, ...sides.flatMap((result, i) => rulesOf(result, compilers[i])))));
  dialog.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && !event.altKey && event.target.tagName !== "PRE") move(step);
  };
  dialog.onclose = () => history.replaceState(null, "", "#");
  history.replaceState(null, "", `#${row.number}-${view.baseline}`);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  close.focus();
}

function provenance() {
  const code = (text = "") => textCell(text, "name");
  const compilers = report.compilers.map((compiler) => [
    code([compiler.program, ...(compiler.flags ?? [])].join(" ")), textCell(compiler.version ?? ""), code(compiler.program_blake3)]);
  const inputs = new Map([...report.compilers.flatMap((compiler) => Object.entries(compiler.rule_files ?? {})),
                          ...units.map((unit) => [unit.file, unit.sha256])]);
  return [element("h3", {}, `Run at ${report.date} on ${report.host}`), element("pre", {}, (report.command ?? []).join(" ")),
          element("h3", {}, "Compilers"), tableOf(["Program and flags", "Version", "BLAKE3"], compilers),
          ...(report.llvm_mca ? [element("p", {}, `Issue cycles on x86 are from the llvm-mca of ${report.llvm_mca}.`)] : []),
          element("h3", {}, "Inputs"), tableOf(["File", "SHA-256"], [...inputs].map((input) => input.map(code)))];
}
