
// The ratios in rising order, as bars from 1 on a logarithmic scale.

function shape(tag, attributes, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

function drawPlot(shown) {
  const svg = byId("plot"), { title, higherIsBetter } = figures[view.figure];
  const points = shown.map((row) => ({ row, ...contestOf(row) })).filter((point) => point.ratio);
  points.sort((a, b) => a.ratio - b.ratio);
  byId("caption").textContent = `${title}: ratios in rising order. ${higherIsBetter ? "Higher" : "Lower"} is better.`;

  const left = 44, right = svg.clientWidth - 20, top = 12, bottom = svg.clientHeight - 26;
  const lowest = Math.min(-1, Math.floor(Math.log2(points[0]?.ratio ?? 1)));
  const highest = Math.max(1, Math.ceil(Math.log2(points.at(-1)?.ratio ?? 1)));
  const x = (index) => left + ((right - left) * index) / points.length;
  const y = (ratio) => bottom - ((bottom - top) * (Math.log2(ratio) - lowest)) / (highest - lowest);

  svg.replaceChildren();
  for (let power = lowest; power <= highest; ++power) {
    const height = y(2 ** power), label = power < 0 ? `1/${2 ** -power}` : `${2 ** power}`;
    svg.append(shape("line", { x1: left, x2: right, y1: height, y2: height, class: power === 0 ? "even" : "" }),
               shape("text", { x: left - 8, y: height + 4, "text-anchor": "end" }, label));
  }
  for (let percent = 0; percent <= 100; percent += 25)
    svg.append(shape("text", { x: left + ((right - left) * percent) / 100, y: bottom + 18, "text-anchor": "middle" }, `${percent}%`));
  for (const outcome of [WIN, LOSS]) {
    const first = points.findIndex((point) => point.outcome === outcome);
    const steps = points.map((point, i) => (point.outcome === outcome ? `V${y(point.ratio).toFixed(1)}H${x(i + 1).toFixed(2)}` : ""));
    if (first >= 0) svg.append(shape("path", { class: outcomeClass(outcome), d: `M${x(first)} ${y(1)}${steps.join("")}V${y(1)}Z` }));
  }

  const cursor = svg.appendChild(shape("line", { class: "cursor", y1: top, y2: bottom, visibility: "hidden" }));
  const indexAt = (event) => {
    const share = (event.clientX - svg.getBoundingClientRect().left - left) / (right - left);
    return Math.max(0, Math.min(points.length - 1, Math.floor(share * points.length)));
  };
  const pointAt = (index) => {
    const point = points[index];
    byId("pointed").textContent = point ? `${point.row.name}: ${point.ratio.toFixed(2)}` : "";
    cursor.setAttribute("visibility", point ? "visible" : "hidden");
    for (const end of point ? ["x1", "x2"] : []) cursor.setAttribute(end, x(index + 0.5));
  };
  svg.onmousemove = (event) => pointAt(indexAt(event));
  svg.onmouseleave = () => pointAt(-1);
  svg.onclick = (event) => points.length > 0 && openDetail(points[indexAt(event)].row, points.map((point) => point.row));
}
