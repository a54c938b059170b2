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

/** The browser counts a press only once it has drawn the result. */
const PRESS_COUNT_FRAMES = 12;
const countPresses = () => performance.eventCounts.get("mousedown") ?? 0;

class PointerCheck {
  /** @type {"waiting" | "hit" | "missed"} */
  outcome = "waiting";
  /** The click went elsewhere, too late to be stopped. */
  strayed = false;
  #released = false;
  #pressesBefore = countPresses();
  #armedAt = performance.now();
  #disarmed = new AbortController();

  /** @param {Node} target @param {"click" | "hover" | "drag"} gesture */
  constructor(target, gesture) {
    this.target = target;
    this.gesture = gesture;
    const types = gesture === "hover" ? ["pointerover", "pointermove"] : PRESS_EVENTS;
    overhear(
      types,
      (event) => event.isTrusted && event instanceof MouseEvent && this.#judge(event),
      this.#disarmed.signal,
    );
  }

  /** @param {MouseEvent} event */
  #lands(event) {
    const [first] = event.composedPath();
    if (!(first instanceof Element)) return false;
    // The path stops at a closed shadow root.
    return reaches(this.target, shadowOf(first) ? elementAt([event.clientX, event.clientY]) : first);
  }

  /** @param {MouseEvent} event */
  #judge(event) {
    if (this.gesture === "hover") {
      if (this.outcome !== "hit") this.outcome = this.#lands(event) ? "hit" : "missed";
      return;
    }
    const isLate = event.timeStamp - this.#armedAt > ARMED_MS;
    // The press decides. What it sets off, such as a menu under the pointer, is the page's business.
    if (this.outcome === "waiting") {
      const lands = this.#lands(event);
      this.outcome = lands || isLate ? "hit" : "missed";
      this.strayed = !lands && isLate;
    }
    if (this.outcome === "missed") {
      if (!isLate) swallow(event);
    } else if (event.type === "pointerup" && this.gesture === "click" && !this.#released) {
      this.#released = true;
      this.strayed ||= !this.#lands(event) && this.#hasLeft([event.clientX, event.clientY]);
    }
  }

  /** @param {Point} point */
  #hasLeft(point) {
    return (
      isRendered(this.target) && !surfacesOf(this.target).some((surface) => surrounds(rectOf(surface), point))
    );
  }

  /** Whether the gesture is known to have had no effect, so that it is safe to make again. */
  async missed() {
    // A listener that the page added first can hide a press from us, but not from the browser's count.
    for (
      let frame = 0;
      this.outcome === "waiting" && this.gesture !== "hover" && frame < PRESS_COUNT_FRAMES;
      frame++
    ) {
      await nextFrame();
      if (countPresses() > this.#pressesBefore) this.outcome = "hit";
    }
    return this.outcome !== "hit";
  }

  disarm() {
    this.#disarmed.abort("disarmed");
  }
}
