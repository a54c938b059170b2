// The `act` op: waits until the target is ready, then performs the action or readies it for real input.

/** How long an action that the page script completes by itself may wait for its effects. */
const OWN_SETTLE_MS = 500;

/**
 * An action that has passed its checks. Nothing has changed yet, except for scrolling.
 * @typedef {object} Plan
 * @property {Node} target
 * @property {Acted["next"]} next
 * @property {Point} [point]
 * @property {(attempt: Attempt) => string | void | Promise<string | void>} [perform] Returns a note.
 */

/** @type {AsyncOp<"act">} */
async function act({ locator, action, patience, watch }, signal) {
  const plan = await persist(() => planFor(locator, action), patience, signal).catch((error) => {
    if (error instanceof Failure && error.code === "not_found") error.related = nearestTo(locator);
    throw error;
  });
  if (signal.aborted) throw new Failure("timeout", "the action was cancelled before it began");
  const { target, next, point, perform } = plan;
  const line = describe(target);
  if (next === "frame" || action.kind === "drop") return { target: line, next, point };

  const attempt = beginAttempt(target, action.kind, watch);
  const note = (await perform?.(attempt)) ?? undefined;
  if (next !== "done") return { target: line, next, point, note };
  const settled = await settle({ patience: watch ? OWN_SETTLE_MS : 0 });
  return { target: line, next, note, settled };
}

/** @param {Locator} locator @param {Action} action @returns {Plan | Promise<Plan>} */
function planFor(locator, action) {
  const node = locateOne(locator);
  const point = typeof locator === "object" && "point" in locator ? locator.point : null;
  const entersFrame =
    point ||
    ["type", "press", "fill"].includes(action.kind) ||
    (action.kind === "scroll" && (action.by || action.to));
  if (isFrame(node) && entersFrame)
    return { target: node, next: "frame", point: point ? pointInFrame(node, point) : undefined };

  switch (action.kind) {
    case "check":
      return planCheck(node, action.checked);
    case "fill":
      return planFill(editableOf(node), action.value);
    case "type": {
      const target = editableOf(node);
      requireTypable(target, action.text);
      return {
        target,
        next: "keys",
        perform: (attempt) => attempt.expect(prepareTyping(target, action.text, attempt.signal)),
      };
    }
    case "press": {
      if (typeof locator === "string") return { target: node, next: "keys" };
      const target = controlOf(node);
      requireUsable(target);
      return { target, next: "keys", perform: () => takeFocus(target) };
    }
    case "select": {
      const target = selectOf(node);
      return { target, next: "done", perform: prepareSelect(target, action.values) };
    }
    case "upload": {
      const target = fileInputOf(node);
      return { target, next: "done", perform: prepareUpload(target, action.files) };
    }
    case "scroll":
      if (node !== pageElement()) requireShown(node);
      return { target: node, next: "done", perform: () => scrollTarget(node, action.by, action.to) };
    default:
      return planPointer(node, action.kind, point);
  }
}

/** @param {HTMLElement} target @param {string} value @returns {Plan} */
function planFill(target, value) {
  if (isStandIn(target)) return { target, next: "done", perform: prepareEditorFill(target, value) };
  if (isField(target)) return { target, next: "done", perform: prepareFill(target, value) };
  return { target, next: "insert", perform: (attempt) => attempt.expect(prepareInsert(target, value)) };
}

/** @param {Node} node @param {boolean} checked @returns {Promise<Plan>} */
async function planCheck(node, checked) {
  const target = toggleOf(node, checked);
  if (toggleState(target) === checked)
    return { target, next: "done", perform: () => `already ${checked ? "checked" : "unchecked"}` };
  const plan = await planPointer(target, "click", null);
  /** @param {Attempt} attempt */
  const perform = (attempt) => {
    attempt.expect(() => verifyToggled(target, checked));
    return plan.perform?.(attempt);
  };
  return { ...plan, perform };
}

/** @param {Node} target @param {"click" | "hover" | "drag" | "drop"} gesture @param {Point | null} given @returns {Promise<Plan>} */
async function planPointer(target, gesture, given) {
  if (target instanceof HTMLOptionElement && !isShown(target)) {
    throw new Failure("not_visible", "an option of a closed <select> cannot be pointed at — use select", [
      target.closest("select") ?? target,
    ]);
  }
  if (gesture === "click" || gesture === "drag") {
    if (!given) requireShown(target);
    requireEnabled(target);
  }
  const last = currentAttempt?.pointer;
  // What is being dragged follows the pointer, and so may lie over the place where it is dropped.
  /** @param {Element} hit */
  const isDragged = (hit) =>
    gesture === "drop" && last?.gesture === "drag" && last.outcome === "hit" && holds(last.target, hit);
  const wary = last?.target === target && last.outcome !== "hit";
  const { point, hit } = given ? { point: given, hit: target } : await aim(target, wary, isDragged);
  if (isFrame(hit)) return { target: hit, next: "frame", point: pointInFrame(hit, point) };
  /** @param {Attempt} attempt */
  const perform = (attempt) => {
    if (gesture !== "drop") attempt.pointer = new PointerCheck(target, gesture);
  };
  return { target, next: "pointer", point, perform };
}
