// Makes sure that the pointer's events land on the target that was aimed at.

/** If the worker never comes back, the person's own input must not stay at risk. */
const ARMED_MS = 2000;
const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

class PointerCheck {
  /** @type {"waiting" | "hit" | "missed"} */
  outcome = "waiting";
  /** The target moved away between press and release, so the click went elsewhere. */
  slipped = false;
  released = false;
  #armed = new AbortController();

  /** @param {Node} target @param {"click" | "hover" | "drag"} gesture */
  constructor(target, gesture) {
    this.target = target;
    this.gesture = gesture;
    const signal = AbortSignal.any([this.#armed.signal, AbortSignal.timeout(ARMED_MS)]);
    capture(
      gesture === "hover" ? ["pointerover", "pointermove"] : PRESS_EVENTS,
      (event) => this.#judge(event),
      signal,
    );
  }

  /** @param {Event} event */
  #judge(event) {
    if (!event.isTrusted || !(event instanceof MouseEvent)) return;
    /** @type {Point} */
    const point = [event.clientX, event.clientY];
    const lands = () =>
      event.composedPath().includes(/** @type {Element} */ (elementOf(this.target))) ||
      reaches(this.target, elementAt(point));
    if (this.gesture === "hover") {
      if (this.outcome !== "hit") this.outcome = lands() ? "hit" : "missed";
      return;
    }
    // The press decides. What it sets off, such as a menu under the pointer, is the page's business.
    if (this.outcome === "waiting" && event.type === "pointerdown") this.outcome = lands() ? "hit" : "missed";
    if (this.outcome === "missed") swallow(event);
    else if (event.type === "pointerup" && this.gesture === "click" && !this.released) {
      this.released = true;
      this.slipped =
        !lands() &&
        isShown(this.target) &&
        !surfacesOf(this.target).some((surface) => surrounds(rectOf(surface), point));
    }
  }

  /** @returns {boolean} Whether the pointer missed. */
  disarm() {
    this.#armed.abort();
    return this.outcome !== "hit";
  }
}
