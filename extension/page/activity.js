// Tells whether an action has set off work that is still going on.

/** Changes that are this far apart no longer count as one piece of work. */
const QUIET_MS = 60;
const INPUT_EVENTS = [
  "pointerover",
  "pointerdown",
  "pointerup",
  "keydown",
  "keyup",
  "input",
  "change",
  "drop",
];

/** @type {WeakSet<Node>} Nodes that change by themselves, such as clocks and spinners. */
const restless = new WeakSet();

class Activity {
  /** Whether the action's input has begun. Changes before that are not its doing. */
  started = false;
  /** @type {Promise<void> | null} Ends after the latest input's own task and the next. */
  #ownTurn = null;
  #lastChange = -Infinity;
  /** @type {Set<Node>} What changed since the last look. */
  #changed = new Set();
  #animationsBefore = new Set(document.getAnimations());
  /** @type {(node: Node) => void} */
  onAdded = () => {};

  /** @param {Node} target @param {AbortSignal} signal */
  constructor(target, signal) {
    this.target = target;
    this.observer = new MutationObserver((records) => this.#note(records));
    this.observe(document);
    signal.addEventListener("abort", () => this.observer.disconnect());
    capture(INPUT_EVENTS, () => this.noteInput(), signal);
  }

  /** @param {Node} root */
  observe(root) {
    this.observer.observe(root, ALL_MUTATIONS);
  }

  noteInput() {
    this.started = true;
    this.#ownTurn ??= nextTask()
      .then(nextTask)
      .then(() => void (this.#ownTurn = null));
  }

  /** @param {MutationRecord[]} records */
  #note(records) {
    for (const { target, type, addedNodes } of records) {
      if (!this.started) restless.add(target);
      if (restless.has(target) && !this.#ownTurn) continue;
      addedNodes.forEach(this.onAdded);
      if (type === "characterData") this.onAdded(target);
      if (this.#ownTurn) continue;
      this.#lastChange = performance.now();
      this.#changed.add(target);
    }
  }

  /** Whether an animation that the action started may yet show or hide something. */
  #isAnimating() {
    return document.getAnimations().some((animation) => {
      if (this.#animationsBefore.has(animation) || animation.effect?.getComputedTiming().endTime === Infinity)
        return false;
      const subject = movedBy(animation);
      // A ripple or a pressed look on the target itself changes no line.
      return subject && !holds(this.target, subject) && !isBlank(bare(subject).textContent ?? "");
    });
  }

  /** Resolves once the page is quiet, or at the deadline. @param {number} deadline @param {() => boolean} isOver */
  async quiet(deadline, isOver) {
    await this.#ownTurn;
    let waited = false;
    // A hidden tab's timers are too slow to wait on.
    while (
      !document.hidden &&
      !isOver() &&
      (performance.now() - this.#lastChange < QUIET_MS || this.#isAnimating())
    ) {
      const left = deadline - performance.now();
      if (left <= 0) {
        if (waited) for (const node of this.#changed) restless.add(node);
        return;
      }
      if (left > QUIET_MS * 2) this.#changed.clear();
      await pause(Math.min(left, QUIET_MS / 3));
      waited = true;
    }
  }
}
