// Finds what a locator names.

const LISTED_MATCHES = 10;
const LISTED_NEAREST = 5;
/** Roles that come from an element's place in the page, so that only a walk can tell them. */
const WALKED_ROLES = wordSet("text clickable draggable");
const LABELLED = "input, textarea, select, button, meter, progress, output, [aria-label], [aria-labelledby]";

/** @param {Locator} locator @returns {{ nodes: Node[], partial: boolean }} */
function locate(locator) {
  /** @param {(Node | null)[]} nodes */
  const exactly = (nodes) => ({ nodes: nodes.filter((node) => node !== null), partial: false });
  if (locator === "page") return exactly([pageElement()]);
  if (locator === "focused") return exactly([focusedElement() ?? pageElement()]);
  if ("id" in locator) return exactly([requireNode(locator.id)]);
  if ("point" in locator) return exactly([elementAt(locator.point)]);
  if ("selector" in locator) return exactly(select(locator.selector));
  if ("label" in locator) return byName(labelled(), locator.label);
  return byName(withRole(locator.role.role), locator.role.name);
}

/** @param {string} selector */
function select(selector) {
  try {
    document.createDocumentFragment().querySelector(selector);
  } catch {
    throw new Failure(
      "invalid_selector",
      `${quote(selector)} is not a valid CSS selector — fix it, or use a ref from a snapshot`,
    );
  }
  const found = queryDeep(selector);
  return found.length ? found : queryDeep(selector, document, shadowRootsIn(document, { thorough: true }));
}

/** @typedef {{ node: Node, name: () => string }} Candidate */

/** @param {string} wanted @returns {Candidate[]} */
function withRole(wanted) {
  const role = ROLE_SYNONYMS.get(fold(wanted)) ?? fold(wanted);
  if (WALKED_ROLES.has(role) || role === "img" || role === "row") {
    const { items } = new Walk({ all: true }).run(pageElement()).lines;
    return items
      .filter((item) => item.role === role)
      .map(({ node, name }) => ({ node, name: () => name || wordsOf(node) }));
  }
  return queryDeep("*")
    .filter((element) => roleOf(element) === role)
    .map((node) => ({ node, name: () => describeByRole(node, role).name }));
}

/** @returns {Candidate[]} */
function labelled() {
  return queryDeep(LABELLED).flatMap((node) => {
    const role = roleOf(node);
    // A button's own text is not a label.
    if (role === "button" && !labelsOf(node).length && !is(node, "[aria-label], [aria-labelledby]"))
      return [];
    const caption = () =>
      isField(node) || node instanceof HTMLSelectElement ? nearText({ node, role }) : "";
    return [{ node, name: () => nameOf(node, role) || caption() }];
  });
}

/** @param {Candidate[]} candidates @param {string | null} wanted */
function byName(candidates, wanted) {
  /** @param {string} name */
  const plain = (name) => dense(name).replace(/(?<=.)[:*]+$/, "");
  const goal = plain(wanted ?? "");
  const named = candidates.map(({ node, name }) => ({ node, name: wanted === null ? "" : plain(name()) }));
  /** @param {(name: string) => boolean} fits */
  const matching = (fits) =>
    named.filter(({ node, name }) => fits(name) && isShown(node)).map(({ node }) => node);
  const whole = matching((name) => name === goal);
  const nodes = whole.length || !goal ? whole : matching((name) => name.includes(goal));
  const modal = nodes.length > 1 ? new Modal() : null;
  const reachable = nodes.filter((node) => !modal?.blocks(node));
  return { nodes: reachable.length ? reachable : nodes, partial: nodes !== whole && nodes.length > 0 };
}

/** What the agent may have meant by a locator that matches nothing. @param {Locator} locator */
function nearestTo(locator) {
  if (typeof locator === "string" || "id" in locator || "point" in locator) return [];
  const role = "role" in locator ? locator.role.role : "";
  const wanted =
    "selector" in locator
      ? identifierWords(locator.selector)
      : "label" in locator
        ? locator.label
        : locator.role.name;
  const { items } = new Walk({ interactive: true, budget: 50_000 }).run(pageElement()).lines;
  /** @param {Item} item */
  const scoreOf = ({ node, name, role: own }) => {
    const aliases =
      "selector" in locator && node instanceof Element
        ? ["id", "name", "class"].map((key) => identifierWords(attr(node, key) ?? ""))
        : [];
    return (
      Math.max(...[name, ...aliases].map((text) => likeness(text, wanted ?? ""))) + (own === role ? 0.25 : 0)
    );
  };
  return items
    .map((item) => ({ node: item.node, score: scoreOf(item) }))
    .filter(({ score }) => score >= 0.25)
    .sort((a, b) => b.score - a.score)
    .slice(0, LISTED_NEAREST)
    .map(({ node }) => node);
}

/** @param {Locator} locator */
function locateOne(locator) {
  const { nodes } = locate(locator);
  if (nodes.length > 1) {
    const message = `${nodes.length} elements match — use the ref of the one you mean`;
    throw new Failure("ambiguous_target", message, nodes.slice(0, LISTED_MATCHES));
  }
  if (nodes.length) return nodes[0];
  if (typeof locator === "object" && "point" in locator) {
    throw new Failure(
      "not_found",
      `that point is outside the view, which is ${innerWidth} by ${innerHeight} — scroll first`,
    );
  }
  throw new NotYet("not_found", "no element matches — take a snapshot to see what is there");
}

/** @type {Op<"find">} */
function findMatches({ locator }) {
  const { nodes, partial } = locate(locator);
  const nearest = nodes.length ? [] : describeAll(nearestTo(locator));
  return { matches: describeAll(nodes.slice(0, LISTED_MATCHES)), count: nodes.length, partial, nearest };
}
