// Nearby text, for controls that their names do not tell apart.

const NEAR_LIMIT = 60;
const NEAR_LEVELS = 4;
const NEAR_SIBLINGS = 6;
const RECORD = "tr, li, [role=row], [role=listitem]";

/**
 * Adds `near` to those of `items` that need it.
 * @param {Item[]} items
 * @param {Item[]} peers Every line that they could be mistaken for.
 */
function addNear(items, peers = items) {
  /** @param {Item} item */
  const keyOf = (item) => `${item.role} ${item.name}`;
  // Links repeat all over a page and mostly lead to one place; in a row they act on that row.
  /** @param {Item} item */
  const matters = (item) =>
    CONTROL_ROLES.has(item.role) && (item.role !== "link" || !item.name || item.inRow);
  const namesakes = Map.groupBy(peers.filter(matters), keyOf);
  for (const item of items) {
    if (!matters(item) || (item.name && (namesakes.get(keyOf(item))?.length ?? 0) < 2)) continue;
    const near = nearText(item);
    if (near && near !== item.name) item.state = { ...item.state, near: shorten(near, NEAR_LIMIT) };
  }
}

/** @param {{ node: Node, role: string }} control */
function nearText({ node, role }) {
  // A label that is not displayed gives no name, but still says what the control is for.
  const label = node instanceof Element && labelsOf(node).find((candidate) => !isRendered(candidate));
  if (label) return squash(label.textContent ?? "");
  /** @type {("previousSibling" | "nextSibling")[]} */
  const sides = ["previousSibling", "nextSibling"];
  if (CHECKABLE_ROLES.has(role)) sides.reverse();
  for (const element of lineage(node).take(NEAR_LEVELS)) {
    const parent = parentOf(element);
    if (!parent || isPageBox(element)) break;
    if (is(parent, RECORD)) {
      const text = squash(
        [...parent.childNodes]
          .slice(0, 20)
          .map((part) => (part === element ? "" : captionText(part)))
          .join(" "),
      );
      return text;
    }
    for (const side of sides) {
      let sibling = bare(element)[side];
      for (let seen = 0; sibling && !holdsField(sibling) && seen < NEAR_SIBLINGS; seen++) {
        const text = captionText(sibling);
        if (text) return text;
        sibling = bare(sibling)[side];
      }
    }
  }
  return "";
}

/** The words of a node that may describe its neighbour. @param {Node} node */
function captionText(node) {
  if (node instanceof HTMLLabelElement && node.control) return "";
  return node instanceof Element && (roleOf(node) === "button" || !bare(node).checkVisibility())
    ? ""
    : wordsOf(node);
}

/** Text beyond another field is that field's caption. @param {Node} node */
const holdsField = (node) =>
  isField(node) || (node instanceof Element && bare(node).querySelector("input, textarea, select") !== null);
