// What a modal dialog or a backdrop puts out of reach.

class Modal {
  constructor() {
    /** What the pointer would hit in a few places, which shows what floats over the page. */
    this.probes = /** @type {Point[]} */ ([
      [1, 1],
      [innerWidth / 2, innerHeight - 20],
    ]).flatMap((point) => elementAt(point) ?? []);
    /** The dialog or backdrop, if there is one. */
    this.cover = this.probes.map((hit) => lineage(hit).find(Modal.#blocksPage)).find(Boolean) ?? null;
  }

  /** @param {Element} element */
  static #blocksPage(element) {
    if (element instanceof HTMLDialogElement && element.matches(":modal")) return true;
    const style = getComputedStyle(element);
    if (style.position !== "fixed" || isPageBox(element)) return false;
    const rect = rectOf(element);
    if (rect.width < innerWidth - 20 || rect.height < innerHeight - 20) return false;
    // A fixed wallpaper fills the view too, but is neither raised nor a tint.
    return Number(style.zIndex) > 0 || /^rgba\(.*, 0\.\d+\)$/.test(style.backgroundColor);
  }

  /**
   * Whether an element is behind the cover.
   * @param {Element} element @param {string} position @param {boolean} parentIsBehind
   */
  hides(element, position, parentIsBehind) {
    if (!this.cover || !parentIsBehind || element === this.cover) return false;
    if (position === "static") return true;
    const shown = intersect(rectOf(element), viewArea());
    if (isSpeck(shown)) return true;
    // A positioned element may be stacked over the cover, as the dialog's own panel is.
    return holds(element, this.cover) || !holds(element, elementAt(centreOf(shown)));
  }

  /** @param {Node} node */
  blocks(node) {
    if (!this.cover) return false;
    return lineage(node).every((element) => this.hides(element, getComputedStyle(element).position, true));
  }
}
