// Searches a page for its shadow roots, and through them.

/** Asking for a closed root is slow, so a quick search of more elements than this asks only the likely ones. */
const THOROUGH_SEARCH_LIMIT = 2000;

/** @typedef {{ likely: Set<Element>, all: Element[], isLarge: boolean }} Hosts Elements that may have a root. */

/** @param {Document | Element | ShadowRoot} scope @returns {Hosts} */
function listHosts(scope) {
  const elements = bare(scope).querySelectorAll("*");
  /** @type {Hosts} */
  const hosts = { likely: new Set(), all: [], isLarge: elements.length > THOROUGH_SEARCH_LIMIT };
  for (let at = 0, count = elements.length; at < count; at++) {
    const element = elements[at];
    const tag = tagOf(element);
    const isBuiltIn = BUILT_IN_HOSTS.has(tag);
    if (!isBuiltIn && !tag.includes("-")) continue;
    hosts.all.push(element);
    if (!isBuiltIn || tag === "div" || !element.firstChild) hosts.likely.add(element);
  }
  return hosts;
}

/** @type {Hosts | null} Those of a large document, until an element comes or goes. */
let documentHosts = null;
const hostChanges = new MutationObserver(forgetHosts);

function forgetHosts() {
  hostChanges.disconnect();
  documentHosts = null;
}

/** @param {Document | Element | ShadowRoot} scope */
function hostsIn(scope) {
  if (scope !== document) return listHosts(scope);
  if (hostChanges.takeRecords().length) forgetHosts();
  const hosts = documentHosts ?? listHosts(document);
  if (hosts.isLarge && !documentHosts) {
    documentHosts = hosts;
    hostChanges.observe(document, { subtree: true, childList: true });
  }
  return hosts;
}

/**
 * Every shadow root under `scope`, nested ones too. Unless it is `thorough`, a search of a large
 * page misses a closed root on a built-in element, other than a div, that has children of its own.
 * @param {Document | Element} scope
 */
function shadowRootsIn(scope, { thorough = false } = {}) {
  const own = scope instanceof Element && shadowOf(scope);
  const roots = own ? [own] : [];
  /** @param {Hosts} hosts */
  const search = ({ all, likely, isLarge }) => {
    for (const element of all) {
      const root = (thorough || !isLarge || likely.has(element) || element.shadowRoot) && shadowOf(element);
      if (root) roots.push(root);
    }
  };
  search(hostsIn(scope));
  for (const root of roots) search(hostsIn(root));
  return roots;
}

/** @param {string} selector @param {Document | Element} scope */
function queryDeep(selector, scope = document, roots = shadowRootsIn(scope)) {
  return [bare(scope), ...roots].flatMap((root) => [...root.querySelectorAll(selector)]);
}
