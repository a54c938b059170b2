// The `snapshot` op.

/** The rest of the budget is kept for what is in view but late in the document, such as a banner. */
const SHARE_BELOW_VIEW = 0.8;

/** @typedef {{ items: Item[], next: Walk["next"] }} Found */

/** @type {Op<"snapshot">} */
function snapshot({ root, from, budget, all, interactive, find }) {
  const element = rootElement(root);
  const start = from === null ? null : { node: requireNode(from), offset: offsetById.get(from) ?? 0 };
  if (start && element && !holds(element, start.node)) {
    throw new Failure("invalid_value", "the ref to go on from is outside the target — leave out the target");
  }
  const options = { modal: new Modal(), all, interactive };
  const limit = budget ?? Infinity;
  /** @type {Found} */
  let found;
  if (find === null) {
    const whole = () => new Walk({ ...options, budget: limit }).run(element, start).result();
    found =
      budget === null || root !== null || start
        ? whole()
        : wholeOrFromView(whole, () => walkFromView(element, options, limit), limit);
  } else {
    const { items } = new Walk({ ...options, interactive: false }).run(element, start).lines;
    const matches = withPhrase(items, find);
    found = withinBudget(interactive ? matches.filter(isInteractive) : matches, limit);
  }
  addNear(found.items);
  const lines = found.items.map(toLine);
  return {
    lines,
    next: found.next && idOf(found.next.node, found.next.offset),
    url: location.href,
    title: document.title,
  };
}

/**
 * The whole page if it fits. To save a walk, it starts with the one that is likelier to be used.
 * @param {() => Found} whole @param {() => Found} fromView @param {number} budget
 */
function wholeOrFromView(whole, fromView, budget) {
  const partial = hasMoreElementsThan(Math.floor(budget / 8)) ? fromView() : null;
  if (partial && partial.items.reduce((sum, item) => sum + costOf(item), 0) >= budget * SHARE_BELOW_VIEW)
    return partial;
  const complete = whole();
  return complete.next ? (partial ?? fromView()) : complete;
}

/** @param {Item} item */
const isInteractive = ({ role }) => CONTROL_ROLES.has(role) || role === "iframe";

/**
 * @param {Element | null} root
 * @param {{ modal: Modal, all: boolean, interactive: boolean }} options
 * @param {number} budget
 */
function walkFromView(root, options, budget) {
  const view = new View([...options.modal.probes, focusedElement()], budget * SHARE_BELOW_VIEW);
  /** @type {Admission} */
  const admission = (node, scope, siblings, lines) => {
    if (view.admits(node, scope, siblings, lines)) return true;
    const unseen = scope.muted || (!options.all && markOf(scope, scope.clip.flow === NOWHERE));
    if (!unseen) lines.addMore(node, scope.depth);
    return false;
  };
  const { items, next } = new Walk({ ...options, budget, admission }).run(root).result();
  const last = items.at(-1);
  if (next || last?.role !== "more") return { items, next };
  items.pop();
  return { items, next: last };
}

/** The lines that a phrase touches, the lines around them, and frames. @param {Item[]} items @param {string} phrase */
function withPhrase(items, phrase) {
  const texts = items.map(({ role, name, state }) =>
    dense(
      [
        role === "row" ? name.replaceAll(" | ", "") : name,
        state?.value ?? "",
        ...(state?.options ?? []),
      ].join(""),
    ),
  );
  const whole = texts.join("");
  const needle = dense(phrase.replaceAll(" | ", ""));
  /** @type {Set<Item>} */
  const kept = new Set();
  /** @type {Item[]} */
  const ancestors = [];
  let [start, match, keptDepth] = [0, whole.indexOf(needle), Infinity];
  items.forEach((item, index) => {
    const end = start + texts[index].length;
    while (match >= 0 && match + needle.length <= start && needle) match = whole.indexOf(needle, match + 1);
    while ((ancestors.at(-1)?.depth ?? -1) >= item.depth) ancestors.pop();
    ancestors.push(item);
    if (item.depth <= keptDepth) keptDepth = Infinity;
    const touched = match >= 0 && match < end && end > start;
    if (touched || item.role === "iframe" || item.depth > keptDepth)
      for (const line of ancestors) kept.add(line);
    // The controls of a row that matches are what the agent is after.
    const record = touched && ancestors.findLast(({ role }) => role === "row" || role === "listitem");
    if (record && item.depth - record.depth <= 1) {
      keptDepth = Math.min(keptDepth, record.depth);
      for (let at = index; items[at] !== record && !(at < index && kept.has(items[at])); at--)
        kept.add(items[at]);
    }
    start = end;
  });
  return items.filter((item) => kept.has(item));
}

/** @param {Item[]} items @param {number} budget */
function withinBudget(items, budget) {
  let spent = 0;
  const last = items.findIndex((item) => (spent += costOf(item)) > budget);
  return last < 0
    ? { items, next: null }
    : { items: items.slice(0, last + 1), next: items[last + 1] ?? null };
}
