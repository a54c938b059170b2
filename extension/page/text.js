// The `text` op.

const DEFERRAL_SAMPLES = 200;

/** Joins text the way `innerText` does: breaks between blocks merge, and spaces collapse. */
class TextFlow {
  /** @type {(string | Id)[]} */
  parts = [];
  #text = "";
  #breaks = 0;
  #gap = "";

  /** @param {number} count */
  breakLine(count) {
    this.#breaks = Math.max(this.#breaks, count);
  }

  /** @param {string} gap */
  separate(gap) {
    if (this.#gap !== "\t") this.#gap = gap;
  }

  /** @param {string} text */
  write(text) {
    if (!text) return;
    if (this.#text || this.parts.length) this.#text += this.#breaks ? "\n".repeat(this.#breaks) : this.#gap;
    this.#text += text;
    [this.#breaks, this.#gap] = [0, ""];
  }

  /** @param {string} text */
  writeCollapsed(text) {
    if (/^\s/.test(text)) this.separate(" ");
    this.write(squash(text));
    if (/\s$/.test(text)) this.separate(" ");
  }

  /** @param {Id} frame */
  embed(frame) {
    this.breakLine(1);
    this.write("\n");
    this.#text = this.#text.slice(0, -1);
    this.finish().push(frame);
    this.breakLine(1);
  }

  finish() {
    if (this.#text) this.parts.push(this.#text);
    this.#text = "";
    return this.parts;
  }
}

/** @param {Element} element @param {string} display */
function breaksAround(element, display) {
  if (tagOf(element) === "p") return 2;
  return /^(inline|contents|table-cell|ruby)/.test(display) && tagOf(element) !== "br" ? 0 : 1;
}

/**
 * Whether `content-visibility: auto` is in use, whose content `innerText` leaves out while it is
 * far from the view. A large page is only sampled.
 * @param {Element} root
 */
function defersContent(root) {
  const elements = bare(root).getElementsByTagName("*");
  const step = Math.ceil(elements.length / DEFERRAL_SAMPLES);
  for (let at = 0; at < elements.length; at += step) {
    const element = bare(elements[at]);
    if (!element.checkVisibility({ contentVisibilityAuto: true }) && element.checkVisibility()) return true;
    if (!element.firstElementChild && getComputedStyle(elements[at]).contentVisibility === "auto")
      return true;
  }
  return getComputedStyle(root).contentVisibility === "auto";
}

/** @type {Ops["text"]} */
function renderedText({ root }) {
  const element = rootElement(root);
  if (!element) return [];
  // `innerText` is far faster than a walk, but sees neither shadow roots nor frames.
  const roots = shadowRootsIn(element === pageElement() ? document : element);
  const slots = [...roots, rootOf(element)].flatMap((tree) =>
    tree === document ? [] : [...tree.querySelectorAll("slot")],
  );
  const special = [...roots.map(({ host }) => host), ...slots, ...frameElements(roots)];
  /** @type {Set<Element>} */
  const walked = new Set();
  for (const start of special) {
    for (const outer of lineage(start)) {
      if (walked.has(outer)) break;
      walked.add(outer);
    }
  }
  if (element !== pageElement() && !isRendered(element)) return [];
  if (isField(element)) return isSecret(element) ? [] : [shownValue(element, "")];

  const deferred = defersContent(element);
  const flow = new TextFlow();
  /** @typedef {{ style: CSSStyleDeclaration, breaks: number }} TextScope */
  /** @param {TextScope} scope */
  const leave = ({ style, breaks }) => {
    flow.breakLine(breaks);
    if (style.display === "table-cell") flow.separate("\t");
  };
  traverse(element, /** @type {TextScope} */ ({ style: getComputedStyle(element), breaks: 0 }), {
    enter(child) {
      const style = getComputedStyle(child);
      const { display } = style;
      if (display === "none" || (OPAQUE_TAGS.has(tagOf(child)) && tagOf(child) !== "select")) return null;
      if (isFrame(child)) {
        if (isRendered(child)) flow.embed(idOf(child));
        return null;
      }
      const scope = { style, breaks: breaksAround(child, display) };
      flow.breakLine(scope.breaks);
      const native = !deferred && child instanceof HTMLElement && !walked.has(child) && isBoxed(display);
      if (!native && style.contentVisibility !== "hidden") return scope;
      if (native) flow.write(bare(child).innerText);
      leave(scope);
      return null;
    },
    text({ data }, { style }) {
      if (style.visibility !== "visible") return;
      if (style.whiteSpaceCollapse === "collapse") flow.writeCollapsed(data);
      else flow.write(data);
    },
    leave,
  });
  return flow.finish();
}
