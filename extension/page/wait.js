// The `wait` op.

/** @type {Op<"wait">} */
function waitUntil({ until, patience }, signal) {
  return persist(() => conditionMet(until), patience, signal);
}

/** @param {Parameters<Ops["wait"]>[0]["until"]} until @returns {Line | null} */
function conditionMet(until) {
  if ("text" in until) {
    const text = renderedText({ root: null }).filter((part) => typeof part === "string");
    if (fold(text.join(" ")).includes(fold(until.text))) return null;
    throw new NotYet(
      "timeout",
      `the text ${quote(until.text)} did not appear — take a snapshot to see what is there`,
    );
  }
  if ("hidden" in until) {
    const { hidden } = until;
    const gone = typeof hidden === "object" && "id" in hidden && !liveNode(hidden.id);
    const shown = gone ? [] : locate(hidden).nodes.filter(isVisible);
    if (!shown.length) return null;
    throw new NotYet(
      "timeout",
      "the target is still visible — allow more time with --timeout",
      shown.slice(0, LISTED_MATCHES),
    );
  }
  const { nodes } = locate("visible" in until ? until.visible : until.present);
  const match = "visible" in until ? nodes.find(isVisible) : nodes[0];
  if (match) return describe(match);
  const cause = nodes.length ? "the target is there but did not become visible" : "the target did not appear";
  throw new NotYet(
    "timeout",
    `${cause} — take a snapshot to see what is there`,
    nodes.slice(0, LISTED_MATCHES),
  );
}
