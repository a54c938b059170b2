// Boxes, and what clips them.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Area */

/** @type {Area} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** @type {Area} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };

/** The viewport, without its scroll bars. @returns {Area} */
function viewArea() {
  const page = document.scrollingElement;
  return {
    left: 0,
    top: 0,
    right: page?.clientWidth || innerWidth,
    bottom: page?.clientHeight || innerHeight,
  };
}

/** @param {Area} a @param {Area} b @returns {Area} */
const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** A single pixel is how pages hide things from the eye alone. @param {Area} area */
const isSpeck = (area) => area.right - area.left <= 1 || area.bottom - area.top <= 1;
/** @param {Area} a @param {Area} b */
const overlaps = (a, b) => a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
/** @param {Area} area @returns {Point} */
const centreOf = (area) => [(area.left + area.right) / 2, (area.top + area.bottom) / 2];
/** @param {Area} area @param {Point} point */
const surrounds = (area, [x, y]) => x >= area.left && x < area.right && y >= area.top && y < area.bottom;
/** @param {Area} area @returns {Box} */
const toBox = (area) => [area.left, area.top, area.right - area.left, area.bottom - area.top];

const measuringRange = new Range();

/**
 * Reads a node's contents through one shared range, since the browser updates every live range on
 * each change to the page.
 * @template T @param {Node} node @param {(range: Range) => T} read
 */
function measure(node, read) {
  measuringRange.selectNodeContents(node);
  const result = read(measuringRange);
  measuringRange.setEnd(document, 0);
  measuringRange.collapse();
  return result;
}

/** @param {Node} node */
function rectOf(node) {
  if (node instanceof Element) return bare(node).getBoundingClientRect();
  return measure(node, (range) => range.getBoundingClientRect());
}

/** The boxes that show a node: its own, or else those of its contents. @param {Node} node */
function rectsOf(node) {
  /** @param {DOMRectList} list */
  const solid = (list) => [...list].filter((rect) => rect.width > 0 && rect.height > 0);
  const own = node instanceof Element ? solid(bare(node).getClientRects()) : [];
  return own.length ? own : measure(node, (range) => solid(range.getClientRects()));
}

/** @param {string} display */
const isBoxed = (display) => display !== "inline" && display !== "contents";
/** @param {string} overflow */
const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
/** @param {Element} element */
const isPageBox = (element) => /^(html|body)$/.test(tagOf(element));

/** The two halves of a computed `overflow`. @param {string} overflow */
function axesOf(overflow) {
  const [x, y = x] = overflow.split(" ");
  return [x, y];
}

/** @param {Element} element @param {string} overflow */
function scrollsDown(element, overflow) {
  if (overflow === "visible") return false;
  return scrolls(axesOf(overflow)[1]) && bare(element).scrollHeight > bare(element).clientHeight + 1;
}

/** Whether the user can scroll it. @param {Element} element */
function isScrollable(element, overflow = getComputedStyle(element).overflow) {
  if (overflow === "visible") return false;
  const box = bare(element);
  return (
    scrollsDown(element, overflow) || (scrolls(axesOf(overflow)[0]) && box.scrollWidth > box.clientWidth + 1)
  );
}

/** Where an element can be seen, given the clips around it. */
class Clip {
  /**
   * @param {Area} flow What limits ordinary content.
   * @param {Area} placed What limits absolutely positioned content, which escapes static boxes.
   * @param {Area} own What limits the element itself.
   */
  constructor(flow = EVERYWHERE, placed = flow, own = flow) {
    this.flow = flow;
    this.placed = placed;
    this.own = own;
  }

  /**
   * The clip at a child element.
   * @param {Element} element @param {CSSStyleDeclaration} style @param {string} position @param {string} overflow
   */
  at(element, style, position, overflow) {
    const own = position === "static" ? this.flow : this.#limitOfPositioned(element, style, position);
    const flow = overflow === "visible" || isPageBox(element) ? own : Clip.#inside(element, overflow, own);
    const placed = position === "static" ? this.placed : flow;
    const same = flow === this.flow && placed === this.placed && own === this.own;
    return same ? this : new Clip(flow, placed, own);
  }

  /** @param {Element} element @param {CSSStyleDeclaration} style @param {string} position */
  #limitOfPositioned(element, style, position) {
    if (position !== "absolute" && position !== "fixed") return this.flow;
    if (style.clip !== "auto" && /^rect\(([01]px,? ?){4}\)$/.test(style.clip)) return NOWHERE;
    if (/^inset\((50|100)%\)$/.test(style.clipPath)) return NOWHERE;
    if (style.opacity === "0" && style.pointerEvents === "none") return NOWHERE;
    const pinned = position === "fixed" && element instanceof HTMLElement && !bare(element).offsetParent;
    if (pinned) return viewArea();
    // Nothing scrolls to before the start of the page.
    const rect = rectOf(element);
    const reach = { ...EVERYWHERE, top: -scrollY, left: style.direction === "rtl" ? -Infinity : -scrollX };
    if (overlaps(rect, reach) || !rect.width) return this.placed;
    const scrolled = lineage(element).some(
      (outer) => !isPageBox(outer) && (bare(outer).scrollTop || bare(outer).scrollLeft),
    );
    return scrolled ? this.placed : NOWHERE;
  }

  /** @param {Element} element @param {string} overflow @param {Area} own */
  static #inside(element, overflow, own) {
    if (own === EVERYWHERE && scrolls(overflow)) return bare(element).clientHeight <= 1 ? NOWHERE : own;
    const rect = rectOf(element);
    const [overflowX, overflowY] = axesOf(overflow);
    const area = { ...own };
    if (overflowX !== "visible")
      Object.assign(area, { left: Math.max(own.left, rect.left), right: Math.min(own.right, rect.right) });
    if (overflowY !== "visible")
      Object.assign(area, { top: Math.max(own.top, rect.top), bottom: Math.min(own.bottom, rect.bottom) });
    if (isSpeck(area)) return NOWHERE;
    // What is only scrolled out of a box can be reached.
    if (scrolls(overflowX) && scrolls(overflowY)) return EVERYWHERE;
    if (scrolls(overflowX)) Object.assign(area, { left: -Infinity, right: Infinity });
    if (scrolls(overflowY)) Object.assign(area, { top: -Infinity, bottom: Infinity });
    return area;
  }
}

/** @param {Node} node @param {Area} area */
function isClippedBy(node, area) {
  if (area === EVERYWHERE) return false;
  if (area === NOWHERE) return true;
  const rect = rectOf(node);
  return (rect.width > 0 || rect.height > 0) && !overlaps(rect, area);
}

/** Whether a box around it cuts it off entirely. @param {Node} node */
function isClippedAway(node) {
  const clip = [...lineage(node)].reduceRight((outer, element) => {
    const style = getComputedStyle(element);
    return isBoxed(style.display)
      ? outer.at(element, style, style.position, style.overflow)
      : outer.at(element, style, "static", "visible");
  }, new Clip());
  return isClippedBy(node, node instanceof Element ? clip.own : clip.flow);
}
