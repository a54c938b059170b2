// The DOM as it is rendered: through shadow roots and slots, and safe from a form's named fields.

const FORM_PROTOTYPE = HTMLFormElement.prototype;
/** @type {ProxyHandler<Node>} */
const BUILT_INS_ONLY = {
  get(form, key) {
    const value = Reflect.get(FORM_PROTOTYPE, key, form);
    return typeof value === "function" ? value.bind(form) : value;
  },
};

/**
 * For reading any node that may be a form, where `<input name=children>` hides the real property.
 * @template {Node} T
 * @param {T} node
 * @returns {T}
 */
function bare(node) {
  return Object.getPrototypeOf(node) === FORM_PROTOTYPE
    ? /** @type {any} */ (new Proxy(node, BUILT_INS_ONLY))
    : node;
}

/** @param {Element} element @param {string} name */
const attr = (element, name) => bare(element).getAttribute(name);
/** @param {Element} element */
const tagOf = (element) => bare(element).localName;
/** @param {Element} element @param {string} selector */
const is = (element, selector) => bare(element).matches(selector);
/** @param {Node} node */
const rootOf = (node) => /** @type {Document | ShadowRoot} */ (bare(node).getRootNode());

const BUILT_IN_HOSTS = wordSet(
  "article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span",
);
const FRAME_TAGS = wordSet("iframe frame embed fencedframe");
/** Elements that draw themselves: their children are fallback or data. */
const OPAQUE_TAGS = wordSet(
  "input textarea select img video audio canvas progress meter noscript title desc defs symbol metadata clipPath mask pattern marker style script",
);

/** @type {TurnCache<Element, ShadowRoot | null>} */
const shadowByHost = new TurnCache();

/** @param {Element} element */
function shadowOf(element) {
  const tag = tagOf(element);
  if (!BUILT_IN_HOSTS.has(tag) && !tag.includes("-")) return null;
  const known = shadowByHost.get(element);
  if (known !== undefined) return known;
  return shadowByHost.keep(
    element,
    element instanceof HTMLElement ? (chrome.dom.openOrClosedShadowRoot(element) ?? null) : null,
  );
}

/** @param {Node} node @returns {node is HTMLIFrameElement} */
function isFrame(node) {
  if (node instanceof HTMLObjectElement) return node.contentWindow !== null;
  return node instanceof HTMLElement && FRAME_TAGS.has(tagOf(node));
}

/** @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = bare(node).parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const shadow = shadowOf(parent);
  if (!shadow) return parent;
  // `assignedSlot` is null under a closed root.
  return [...shadow.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The node if it is an element, then each element around it. @param {Node | null} node */
function* lineage(node) {
  let element = node && elementOf(node);
  for (; element; element = parentOf(element)) yield element;
}

/** @param {Node} node */
const elementOf = (node) => (node instanceof Element ? node : parentOf(node));
/** @param {Node} outer @param {Node | null} inner */
const holds = (outer, inner) => outer === inner || lineage(inner).some((element) => element === outer);

/** The rendered children of an element, one at a time. */
class Children {
  /** @param {Element} element */
  constructor(element) {
    /** @type {Node[] | null} Those that are not simply siblings. */
    this.list = null;
    if (element instanceof HTMLSlotElement) {
      const assigned = element.assignedNodes();
      if (assigned.length) this.list = assigned;
    } else if (element instanceof HTMLDetailsElement && !element.open) {
      this.list = [...element.querySelectorAll(":scope > summary")].slice(0, 1);
    }
    this.index = 0;
    this.shadow = shadowOf(element);
    if (this.shadow) rememberPasswords(this.shadow);
    /** @type {Node | null} */
    this.upcoming = (this.shadow ?? bare(element)).firstChild;
  }

  take() {
    if (this.list) return this.list[this.index++] ?? null;
    const node = this.upcoming;
    if (node) this.upcoming = bare(node).nextSibling;
    return node;
  }

  /** @param {Node} node */
  seek(node) {
    if (this.list) this.index = Math.max(0, this.list.indexOf(node));
    else this.upcoming = node;
  }
}

/**
 * @template Scope
 * @typedef {object} Visitor
 * @property {(element: Element, outer: Scope) => Scope | null} enter Null skips the children.
 * @property {(text: Text, scope: Scope) => void} text
 * @property {(scope: Scope) => void} [leave]
 * @property {(node: Element | Text, scope: Scope, siblings: Children) => boolean} [admits]
 * @property {boolean} [done] Set to end the traversal.
 */

/**
 * Visits `root` and what it renders, in order and without recursion.
 * @template Scope
 * @param {Element} root
 * @param {Scope} outer
 * @param {Visitor<Scope>} visitor
 * @param {Node[]} path Where to start: a child of `root`, a child of that, and so on.
 */
function traverse(root, outer, visitor, path = []) {
  /** @type {{ scope: Scope, children: Children }[]} */
  const stack = [];
  let step = 0;
  /** @param {Element} element @param {Scope} around */
  const descend = (element, around) => {
    const scope = visitor.enter(element, around);
    if (scope === null) {
      step = path.length;
      return;
    }
    const children = new Children(element);
    if (step < path.length) children.seek(path[step++]);
    stack.push({ scope, children });
  };
  descend(root, outer);
  while (stack.length) {
    const { scope, children } = stack[stack.length - 1];
    const node = visitor.done ? null : children.take();
    if (node === null) {
      stack.pop();
      visitor.leave?.(scope);
    } else if (node instanceof Text) {
      if (visitor.admits?.(node, scope, children) ?? true) visitor.text(node, scope);
    } else if (node instanceof Element) {
      if (visitor.admits?.(node, scope, children) ?? true) descend(node, scope);
    }
  }
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement);) element = inner;
  return element;
}

/** What the pointer would hit. @param {Point} point */
function elementAt([x, y]) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const root = shadowOf(element);
    const inner = root?.elementFromPoint(x, y);
    if (!inner || rootOf(inner) !== root) break;
    element = inner;
  }
  return element;
}

/** Null while a document that is still loading has no element. @returns {Element | null} */
const pageElement = () => document.body ?? document.documentElement;

/** @type {TurnCache<Node, boolean>} */
const renderedByNode = new TurnCache();

/** Whether it takes part in layout and is not invisible. It may still be clipped. @param {Node} node */
const isRendered = (node) => renderedByNode.get(node) ?? renderedByNode.keep(node, checkRendered(node));

/** @param {Node} node */
function checkRendered(node) {
  const element = elementOf(node);
  if (!element || !bare(node).isConnected) return false;
  if (node instanceof Text && !rectsOf(node).length) return false;
  if (bare(element).checkVisibility({ visibilityProperty: true })) return true;
  const style = getComputedStyle(element);
  if (style.display !== "contents" || style.visibility !== "visible") return false;
  const boxed = lineage(element).find((outer) => getComputedStyle(outer).display !== "contents");
  return boxed !== undefined && bare(boxed).checkVisibility();
}
