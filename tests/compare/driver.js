// Uses the page of page_test.cpp as a reader would, and replaces it with the result.
(() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((node) => node.textContent);
  const click = (selector, text) => all(selector).find((node) => node.textContent.startsWith(text)).click();
  const names = () => texts("#functions tbody td:first-child");
  const enter = (id, value, event) => Object.assign(document.getElementById(id), { value }).dispatchEvent(new Event(event));
  const failures = [];
  const expect = (what, found, wanted) =>
    JSON.stringify(found) === JSON.stringify(wanted) || failures.push(`${what}: ${JSON.stringify(found)}`);
  const odd = "</scr" + "ipt><img src=x onerror='window.ran=1'><!" + "--";

  try {
    expect("outcomes", texts("#outcomes button"), ["All 5,000", "Wins 2,000", "Ties 1,000", "Losses 1,000", "Failures 1,000"]);
    expect("means", texts(".card strong"), ["0.595", "1.000"]);
    expect("rows at first", names().length, 100);
    expect("the worst", names()[0], odd);
    expect("plot", all("#plot path").map((path) => path.getBBox().width > 0), [true, true]);
    expect("unread", texts("#unread td").at(-1), "is no IR");
    click("#more", "Show more");
    expect("more rows", names().length, 200);

    click("#functions th button", "Instructions");
    expect("the best", texts("#functions tbody tr:first-child td").slice(3, 6), ["2", "8", "0.25"]);
    click("#functions th button", "Function");
    expect("by name", names().slice(1, 3), ["penryn_0", "penryn_1"]);
    enter("target", "tahiti", "change");
    enter("search", "I_249 a.ll", "input");
    expect("found", names().length, 11);
    click("#outcomes button", "Failures");
    expect("failures", names(), ["tahiti_249", "tahiti_2494", "tahiti_2499"]);
    all("#functions tbody tr")[0].click();
    expect("cause", texts("#detail p"), ["crashed: the cause"]);
    click("#detail button", "Next");
    expect("next", texts("#detail h2"), ["tahiti_2494"]);
    click("#detail button", "Close");

    click("#outcomes button", "All");
    enter("target", "", "change");
    enter("search", "rare_rule", "input");
    all("#functions tbody tr")[0].click();
    expect("evidence", texts("#detail h2, #detail pre, #detail .name"), [odd, "<b>&amp;</b>", "own", "<b>&amp;</b>", "rare_rule"]);
    const [left, right] = all("#detail .listing").map((node) => node.getBoundingClientRect());
    expect("side by side", left.top === right.top && left.right < right.left, true);
    expect("markup from names", all("img, b").length, 0);
    expect("link", location.hash, "#2503-1");
    click("#detail button", "Close");

    enter("search", "", "input");
    enter("baseline", "2", "change");
    expect("other baseline", texts("h1, #outcomes button").slice(0, 3), ["egc beside other <llc>", "All 5,000", "Wins 0"]);
    click(".card", "Bytes");
    expect("other figure", texts("#outcomes button")[2], "Ties 4,000");
    document.getElementById("provenance").dispatchEvent(new Event("toggle"));
    expect("hashes", texts("#provenance td").slice(-2), ["b.ll", "hash-of-b"]);
  } catch (error) {
    failures.push(error.stack);
  }
  document.head.remove();
  document.body.textContent = failures.join("\n") || "All checks passed";
})();
