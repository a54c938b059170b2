// Keeps a walk of a large page to what is in view.

/** In a long list, one measurement this far ahead can rule out everything before it. */
const LEAP = 64;

class View {
  /** @type {Map<Element, Area | null>} For each parent, where its children must be to count. */
  #areas = new Map();
  /** @type {Map<Element, number>} How far into each long list the walk has leapt. */
  #leaps = new Map();
  #passedView = false;
  #height = innerHeight;
  /** @type {Map<Element, boolean>} */
  #mainBoxes = new Map();

  /**
   * @param {(Node | null)[]} pinned Nodes that count wherever their parents are.
   * @param {number} allowance Until this many characters are spent, what lies below counts too.
   */
  constructor(pinned, allowance) {
    this.pinned = new Set(pinned.flatMap((node) => [...lineage(node)]));
    this.allowance = allowance;
  }

  /** @type {Admission} */
  admits = (node, scope, siblings, lines) => {
    const inFlow = !scope.scroller || this.#isMain(scope.scroller);
    if (inFlow && this.#passedView && lines.spent < this.allowance) return true;
    const area = scope.element && this.#areaIn(scope.element, scope.scroller);
    if (!area || (node instanceof Text ? isBlank(node.data) : this.pinned.has(node))) return true;
    const side = View.#sideOf(node, area);
    if (!side) return true;
    if (side === "below" && inFlow) {
      this.#passedView = true;
      if (lines.spent < this.allowance) return true;
    }
    if (node instanceof Element && !siblings.list && !siblings.shadow) this.#leap(node, side, area, siblings);
    return false;
  };

  /** Whether a scrolling box is so large that it stands for the page. @param {Element} box */
  #isMain(box) {
    let main = this.#mainBoxes.get(box);
    if (main === undefined) {
      main = bare(box).clientWidth > innerWidth / 2 && bare(box).clientHeight > innerHeight / 2;
      this.#mainBoxes.set(box, main);
    }
    return main;
  }

  /** Null for a parent so small that its children need no measuring. @param {Element} parent @param {Element | null} scroller */
  #areaIn(parent, scroller) {
    let area = this.#areas.get(parent);
    if (area === undefined) {
      const small =
        parent !== scroller &&
        (bare(parent).scrollHeight || rectOf(parent).height || Infinity) < this.#height / 4;
      const page = { ...EVERYWHERE, top: 0, bottom: this.#height };
      area = small ? null : scroller ? rectOf(scroller) : page;
      this.#areas.set(parent, area);
    }
    return area;
  }

  /** "" for what is in the area, or has no box to tell by. @param {Node} node @param {Area} area */
  static #sideOf(node, area) {
    const rect = rectOf(node);
    if (!rect.height || overlaps(rect, area)) return "";
    if (rect.top >= area.bottom) return "below";
    // Content may spill out of its box and into view.
    const spills =
      node instanceof Element && rect.top + bare(node).scrollHeight > area.top && rect.bottom <= area.top;
    return spills && getComputedStyle(node).overflowY === "visible" ? "" : "before";
  }

  /** @param {Element} element @param {string} side @param {Area} area @param {Children} siblings */
  #leap(element, side, area, siblings) {
    const parent = /** @type {Element} */ (bare(element).parentElement);
    const { children } = bare(parent);
    /** @param {Node} a @param {Node} b */
    const precedes = (a, b) => Boolean(bare(a).compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING);
    let index = this.#leaps.get(parent) ?? LEAP;
    // The last few are always measured: that is where pages add what floats.
    for (; index < children.length - LEAP / 4; index += LEAP) {
      const ahead = children[index];
      if (!precedes(element, ahead)) continue;
      const passesPin = this.pinned
        .values()
        .some((pin) => bare(pin).parentElement === parent && precedes(element, pin) && precedes(pin, ahead));
      if (passesPin || View.#sideOf(ahead, area) !== side) break;
      siblings.seek(ahead);
    }
    this.#leaps.set(parent, index);
  }
}

/** @param {number} count */
const hasMoreElementsThan = (count) => document.getElementsByTagName("*")[count] !== undefined;
