// Tells whether an action has set off work that is still going on.

/** Changes that are this far apart no longer count as one piece of work. */
const QUIET_MS = 60;
/** How long to wait for a timer that an action set, if the action has had no other effect. */
const TIMER_PATIENCE_MS = 300;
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

const ADDITIONS_LIMIT = 5000;
const RESTLESS_MS = 60_000;

/** @type {WeakMap<Node, number>} When each clock, spinner or the like was last seen to change by itself. */
const restless = new WeakMap();

/**
 * Timers and frame callbacks are numbered in one sequence each, which the page's own code shares.
 * A gap between two readings shows that the page has scheduled something.
 */
function readSchedules() {
  const [timer, frame] = [setTimeout(() => {}), requestAnimationFrame(() => {})];
  clearTimeout(timer);
  cancelAnimationFrame(frame);
  return { timer, frame };
}

class Activity {
  /** @type {ReturnType<typeof readSchedules> | null} As they were when the input began. */
  #schedules = null;
  /** Whether the action's input has begun. Changes before that are not its doing. */
  #started = false;
  /** Whether the page has reacted to the latest press. */
  #reacted = false;
  /** @type {Promise<void> | null} Ends after the latest input's own task and the next. */
  #ownTurn = null;
  /** Until when more changes are expected. */
  #busyUntil = 0;
  /** @type {Set<Node>} What has changed lately. */
  #changed = new Set();
  /** @type {(Document | ShadowRoot)[]} */
  #roots = [];
  /** @type {Set<Animation>} */
  #animationsBefore = new Set();
  #observer = new MutationObserver((records) => this.#note(records));
  /** Whether anything has happened since this was last cleared. */
  isStirred = false;
  /** @type {Set<Node>} Nodes that came or whose text changed. */
  added = new Set();

  /** @param {Node} target @param {AbortSignal} signal */
  constructor(target, signal) {
    this.target = target;
    this.observe(document);
    signal.addEventListener("abort", () => this.#observer.disconnect());
    overhear(["scroll", "resize", "transitionend", "animationend"], () => (this.isStirred = true), signal);
    overhear(INPUT_EVENTS, ({ type }) => this.noteInput(type), signal);
  }

  /** @param {Document | ShadowRoot} root */
  observe(root) {
    this.#roots.push(root);
    for (const animation of root.getAnimations()) this.#animationsBefore.add(animation);
    this.#observer.observe(root, ALL_MUTATIONS);
  }

  /** @param {string} type */
  noteInput(type) {
    this.#schedules ??= readSchedules();
    this.#started = this.isStirred = true;
    if (type === "pointerdown") this.#reacted = false;
    if (type === "input" || type === "scroll") this.#reacted = true;
    this.#ownTurn ??= nextTask()
      .then(nextTask)
      .then(() => void (this.#ownTurn = null));
  }

  /** @param {MutationRecord[]} records */
  #note(records) {
    this.isStirred = true;
    const now = performance.now();
    for (const { target, type, addedNodes } of records) {
      if (!this.#started || now - (restless.get(target) ?? -Infinity) < RESTLESS_MS) {
        if (!this.#ownTurn) restless.set(target, now);
      } else if (this.#ownTurn) {
        this.#reacted = true;
      } else {
        this.#busyUntil = now + QUIET_MS;
        this.#changed.add(target);
      }
      if (this.#started && this.added.size < ADDITIONS_LIMIT)
        for (const node of type === "characterData" ? [target] : addedNodes) this.added.add(node);
    }
  }

  /** Whether an animation that the action started may yet show or hide something. */
  #isAnimating() {
    return this.#roots
      .flatMap((root) => root.getAnimations())
      .some((animation) => {
        if (
          this.#animationsBefore.has(animation) ||
          animation.effect?.getComputedTiming().endTime === Infinity
        )
          return false;
        const subject = subjectOf(animation, MOVING_STYLES) ?? subjectOf(animation, /^opacity$/);
        // A ripple or a pressed look on the target itself changes no line. A backdrop brings a dialog.
        return subject && !holds(this.target, subject) && (wordsOf(subject) || fillsView(subject));
      });
  }

  /**
   * Lets the work that the input scheduled begin. After real input the browser holds every task
   * back until it has drawn a frame, so this waits only if there is a reason to.
   * @param {boolean} expectsTask
   */
  async #awaitScheduled(expectsTask) {
    const before = this.#schedules;
    if (!before) return;
    this.#schedules = null;
    const now = readSchedules();
    const [setTimer, askedFrame] = [now.timer > before.timer + 1, now.frame > before.frame + 1];
    if (askedFrame) await nextFrame();
    if (setTimer || askedFrame || expectsTask || !this.#reacted) await this.#ownTurn;
    if (setTimer) this.#busyUntil = performance.now() + (this.#reacted ? QUIET_MS : TIMER_PATIENCE_MS);
  }

  /**
   * Resolves to true once the page is quiet, or to false at the deadline.
   * @param {number} deadline @param {boolean} expectsTask @param {() => boolean} isOver
   */
  async quiet(deadline, expectsTask, isOver) {
    const patience = deadline - performance.now();
    if (patience <= 0 || isOver()) {
      // A later call would take our own timers for the page's.
      this.#schedules = null;
      return true;
    }
    await this.#awaitScheduled(expectsTask);
    // A hidden tab's timers are too slow to wait on.
    while (!document.hidden && !isOver()) {
      // What an animation's end sets off comes a frame later.
      if (this.#isAnimating()) this.#busyUntil = Math.max(this.#busyUntil, performance.now() + QUIET_MS);
      if (performance.now() >= this.#busyUntil) break;
      const left = deadline - performance.now();
      if (left <= 0) {
        if (patience > QUIET_MS * 4) for (const node of this.#changed) restless.set(node, deadline);
        return false;
      }
      if (left > QUIET_MS * 2) this.#changed.clear();
      await pause(Math.min(left, QUIET_MS / 6));
    }
    return true;
  }
}
