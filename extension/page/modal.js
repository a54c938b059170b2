// What a modal dialog or a backdrop puts out of reach.

/** @param {Element} element */
function fillsView(element) {
  const { width, height } = rectOf(element);
  return width >= innerWidth - 20 && height >= innerHeight - 20;
}

class Modal {
  constructor() {
    /** @type {Element[]} What the pointer would hit at the edges, where things float over the page. */
    this.probes = [];
    /** @type {Element | null} The dialog or backdrop, if there is one. */
    this.cover = null;
    // Hit tests are slow, so the second is made only if a floating bar hides the first place.
    if (this.#probe([innerWidth / 2, innerHeight - 20])) this.#probe([1, innerHeight / 3]);
  }

  /** @param {Point} point @returns {boolean} Whether something floats there that is not the cover. */
  #probe(point) {
    const hit = elementAt(point);
    if (hit) this.probes.push(hit);
    const floating = [...lineage(hit)].filter((element) =>
      /fixed|absolute/.test(getComputedStyle(element).position),
    );
    this.cover = floating.find(Modal.#blocksPage) ?? null;
    return floating.length > 0 && !this.cover;
  }

  /** @param {Element} element */
  static #blocksPage(element) {
    if (element instanceof HTMLDialogElement && element.matches(":modal")) return true;
    const style = getComputedStyle(element);
    if (isPageBox(element) || !fillsView(element)) return false;
    // A fixed wallpaper fills the view too, but is neither raised nor a tint.
    return (
      (style.position === "fixed" && Number(style.zIndex) > 0) ||
      /^rgba\(.*, 0\.\d+\)$/.test(style.backgroundColor)
    );
  }

  /**
   * Whether an element is behind the cover.
   * @param {Element} element @param {string} position @param {boolean} parentIsBehind
   */
  hides(element, position, parentIsBehind) {
    if (!this.cover || !parentIsBehind || element === this.cover) return false;
    if (position === "static") {
      // A flex or grid item is raised by `z-index` alone.
      const { zIndex, transform } = getComputedStyle(element);
      if (zIndex === "auto" && transform === "none") return true;
    }
    const shown = intersect(rectOf(element), viewArea());
    if (isSpeck(shown))
      return !(Number(getComputedStyle(element).zIndex) > Number(getComputedStyle(this.cover).zIndex));
    // A positioned element may be stacked over the cover, as the dialog's own panel is.
    return holds(element, this.cover) || !holds(element, Modal.#topmostAt(centreOf(shown)));
  }

  /** Slotted text is hit as its host, so this looks at what the text lies on. @param {Point} point */
  static #topmostAt(point) {
    const hit = elementAt(point);
    const root = hit && shadowOf(hit);
    return root?.elementsFromPoint(...point).find((inner) => rootOf(inner) === root) ?? hit;
  }

  /** @param {Node} node */
  blocks(node) {
    if (!this.cover) return false;
    return lineage(node).every((element) => this.hides(element, getComputedStyle(element).position, true));
  }
}
