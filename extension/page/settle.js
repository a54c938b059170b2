// The action in progress, and the `settle` op that reports on it.

/** The worker may ask again once a request has finished, so the listeners stay a while. */
const LINGER_MS = 5000;
/** What a page shows while it works on something. */
const BUSY_TEXT = /^\p{L}+ing\b.{0,30}(…|\.\.\.)$/u;

/** Throws a `Failure` if the action did not do what was asked. @typedef {() => void} Verify */

class Attempt {
  #ended = new AbortController();
  signal = this.#ended.signal;
  #timer = 0;
  /** What the latest input was, as far as a form is concerned. @type {"edit" | "click" | "submit"} */
  #gesture = "edit";
  url = location.href;
  leaving = false;
  /** @type {Event | null} */
  submit = null;

  /** @type {PointerCheck | null} */
  pointer = null;
  /** @type {Verify | null} */
  verify = null;
  /** @type {Map<Element, boolean>} Fields found invalid, each with whether it was by a submit. */
  #invalid = new Map();

  /** @param {Node} target @param {Action["kind"]} kind @param {boolean} watched @param {Item[] | null} known */
  constructor(target, kind, watched, known) {
    const activity = new Activity(target, this.signal);
    this.activity = activity;
    this.watch = watched ? new Watch(target, activity, known) : null;
    this.linger();
    // Any other action begins here, with the focus or the scroll.
    if (!["click", "hover", "drag", "check"].includes(kind)) activity.noteInput(kind);
    overhear(["submit"], (event) => (this.submit = event), this.signal);
    overhear(["beforeunload"], () => (this.leaving = true), this.signal);
    if (kind === "click" || kind === "press" || kind === "type") this.#listenForValidation(target);
  }

  /** @param {Node} target */
  #listenForValidation(target) {
    overhear(["click", "input", "keydown"], (event) => (this.#gesture = gestureOf(event)), this.signal);
    overhear(["invalid"], (event) => this.#noteInvalid(event), this.signal);
    const root = rootOf(target);
    if (root !== document) capture(["invalid"], (event) => this.#noteInvalid(event), this.signal, root);
  }

  /** @param {Event} event */
  #noteInvalid({ target }) {
    // A page that checks its fields as they are edited has not stopped a submit.
    if (target instanceof Element && this.#gesture !== "edit")
      this.#invalid.set(target, this.#gesture === "submit" || this.#invalid.get(target) === true);
  }

  /** The fields that stopped a submit. A script's submit shows in the focus going to one of them. */
  refusedFields() {
    const fields = [...this.#invalid.keys()].filter((field) => is(field, ":invalid"));
    return fields.some((field) => this.#invalid.get(field) || field === focusedElement()) ? fields : [];
  }

  /** @param {Verify} verify */
  expect(verify) {
    this.verify = verify;
  }

  linger() {
    if (this.signal.aborted) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.end();
      stopOverhearing();
    }, LINGER_MS);
  }

  end() {
    clearTimeout(this.#timer);
    this.pointer?.disarm();
    // Without a reason, aborting spends its time on making an exception.
    this.#ended.abort("ended");
  }

  /** @returns {PageFailure | undefined} */
  failure() {
    if (this.pointer?.strayed) {
      const message =
        "the target moved away under the pointer, so the click went elsewhere — check the page, then click again";
      return new Failure("no_effect", message, [this.pointer.target]).report();
    }
    try {
      this.verify?.();
      this.verify = null;
      return undefined;
    } catch (error) {
      if (error instanceof Failure) return error.report();
      throw error;
    }
  }
}

/** @param {Event} event */
function gestureOf(event) {
  if (event instanceof KeyboardEvent && event.key === "Enter") return "submit";
  if (event.type !== "click") return "edit";
  /** @param {EventTarget} part */
  const submits = (part) =>
    (part instanceof HTMLButtonElement || part instanceof HTMLInputElement) &&
    part.form &&
    /^(submit|image)$/.test(part.type);
  return event.composedPath().some(submits) ? "submit" : "click";
}

/** @type {Attempt | null} */
let currentAttempt = null;

/** @param {Node} target @param {Action["kind"]} kind @param {boolean} watched */
function beginAttempt(target, kind, watched) {
  const last = currentAttempt;
  // On a page that has lain still, the last action's final walk serves as this one's first.
  const known = last && !last.signal.aborted && !last.activity.isStirred ? last.watch?.whole : null;
  last?.end();
  currentAttempt = new Attempt(target, kind, watched, known ?? null);
  return currentAttempt;
}

/** @param {Item} item */
const showsWork = ({ role, name, state }) =>
  (role === "progressbar" && !state?.value) || BUSY_TEXT.test(name);

/** @param {Element} field @returns {[Line, string]} */
function validationOf(field) {
  const message = /** @type {HTMLInputElement} */ (field).validationMessage ?? "";
  // The browser's message may quote the value, or give its length.
  return [
    describe(field),
    isField(field) && field.value && isSecret(field) ? "The value is not accepted." : message,
  ];
}

/** @param {{ patience: number }} args @returns {Promise<Settled>} */
async function settle({ patience }) {
  const attempt = currentAttempt;
  if (!attempt) return { before: [], after: [] };
  attempt.pointer?.disarm();
  // After the attempt has lapsed a press may have landed unseen, and must not be sent again.
  if (attempt.pointer && !attempt.signal.aborted && (await attempt.pointer.missed()))
    return { before: [], after: [], missed: true };
  const deadline = performance.now() + patience;
  // A form is sent, and a new address announced, in a later task.
  const expectsTask = attempt.submit?.defaultPrevented === false || location.href !== attempt.url;

  let changes, failure, isQuiet;
  for (;;) {
    isQuiet = await attempt.activity.quiet(deadline, expectsTask, () => attempt.leaving);
    changes = attempt.watch?.changes();
    attempt.activity.isStirred = false;
    failure = attempt.leaving ? undefined : attempt.failure();
    const left = deadline - performance.now();
    // A page may toggle a box, or finish loading, a moment later.
    const pending = failure || changes?.after.some(showsWork);
    if (!pending || left <= 0 || attempt.leaving || attempt.signal.aborted || document.hidden) break;
    await nextChange(Math.min(left, BACKSTOP_MS), attempt.signal);
  }

  attempt.linger();
  /** @type {Settled} */
  const settled = {
    before: changes?.before.map(toLine) ?? [],
    after: changes?.after.map(toLine) ?? [],
    failure,
  };
  const refused = attempt.refusedFields();
  if (refused.length) settled.invalid = refused.slice(0, LISTED_MATCHES).map(validationOf);
  if (!isQuiet) settled.busy = true;
  if (attempt.leaving) settled.leaving = true;
  // If it is asked again, the document stayed after all.
  attempt.leaving = false;
  if (location.href !== attempt.url) settled.url = location.href;
  return settled;
}
