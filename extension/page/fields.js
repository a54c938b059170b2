// Filling fields, and readying them for real keys.

/** The editor inserts line by line, which is slow for a long value. */
const TYPED_FILL_LIMIT = 2000;

/** @typedef {HTMLInputElement | HTMLTextAreaElement} Field */

/** The field or editable element that a target stands for. @param {Node} node */
function editableOf(node) {
  const control = controlOf(node);
  const inner = [...(shadowOf(control)?.querySelectorAll("input, textarea") ?? [])];
  const element = inner.length === 1 ? inner[0] : control;
  const editable = isField(element)
    ? takesText(element) || VALUE_FORMS.has(element.type)
    : isRichText(element) || hasEditContext(element);
  if (!editable) {
    const advice =
      element instanceof HTMLSelectElement
        ? "use select"
        : checkedOf(element) !== undefined
          ? "use check"
          : is(element, "input[type=file]")
            ? "use upload"
            : "pick a text field";
    const fields = queryDeep("input, textarea, [contenteditable]", element)
      .filter(isShown)
      .slice(0, LISTED_NEAREST);
    throw new Failure("not_editable", `the target does not take text — ${advice}`, [element, ...fields]);
  }
  requireUsable(element);
  if (isReadOnly(element))
    throw new NotYet("not_editable", "the field is read-only — use the control that sets it", [element]);
  return /** @type {HTMLElement} */ (element);
}

/** What the keyboard needs: a banner may overlap the target, but a modal may not. @param {Element} element */
function requireUsable(element) {
  // Editors and terminals keep the focus in a field that has no size.
  if (element !== focusedElement() && !isStandIn(element)) requireShown(element);
  requireEnabled(element);
  const modal = new Modal();
  if (modal.cover && modal.blocks(element)) throw coveredBy(element, modal.cover);
}

/** @param {Element} element */
function takeFocus(element) {
  const host = (isRichText(element) && lineage(element).find(isEditingHost)) || element;
  if (host instanceof HTMLElement || host instanceof SVGElement) bare(host).focus();
  if (!holds(host, focusedElement())) {
    throw new Failure(
      "no_effect",
      "the target did not take the keyboard focus — click it first, or pick a control",
      [element],
    );
  }
}

/** @param {string} message @param {Element} field */
const invalidValue = (message, field) => new Failure("invalid_value", message, [field]);

/** @param {Field} field @param {number} length */
function requireRoom(field, length) {
  if (field.maxLength >= 0 && length > field.maxLength && field.type !== "number") {
    throw invalidValue(
      `the field takes at most ${field.maxLength} characters, not ${length} — shorten the text`,
      field,
    );
  }
}

/** The value as the field would keep it. Fails if that is not what was asked. @param {Field} field @param {string} value */
function acceptedValue(field, value) {
  if (field instanceof HTMLTextAreaElement) return value.replace(/\r\n?/g, "\n");
  if (/[\r\n]/.test(value))
    throw invalidValue("the field takes a single line — remove the line breaks", field);
  if (takesText(field) && field.type !== "number")
    return /^(email|url)$/.test(field.type) ? value.trim() : value;
  // The browser's own parser decides, on a copy that the page cannot see.
  const copy = /** @type {HTMLInputElement} */ (document.createElementNS(field.namespaceURI, "input"));
  for (const name of ["type", "min", "max", "step"]) {
    const setting = attr(field, name);
    if (setting !== null) copy.setAttribute(name, setting);
  }
  copy.value = value;
  if (field.type === "range") {
    if (value.trim() && Number(copy.value) === Number(value)) return copy.value;
    throw invalidValue(
      `the slider takes ${field.min || 0} to ${field.max || 100} in steps of ${field.step || 1} — pick such a number`,
      field,
    );
  }
  const kept = field.type === "color" ? copy.value === value.toLowerCase() : copy.value || !value;
  if (kept) return copy.value;
  throw invalidValue(
    `this ${field.type} field does not take that value — write it like ${VALUE_FORMS.get(field.type) ?? "12.5"}`,
    field,
  );
}

/** Checks the value, and returns the step that sets it. @param {Field} field @param {string} asked */
function prepareFill(field, asked) {
  const value = acceptedValue(field, asked);
  if (takesText(field)) requireRoom(field, value.length);
  return async () => {
    takeFocus(field);
    if (takesText(field) && value.length <= TYPED_FILL_LIMIT) {
      // The editor's own commands send trusted events, as typing would.
      field.select();
      if (value || field.value || field.validity.badInput)
        document.execCommand(value ? "insertText" : "delete", false, value);
    } else {
      field.value = value;
      field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
    }
    // Frameworks put a refused value back in a microtask.
    await Promise.resolve();
    const kept = field.value;
    field.dispatchEvent(new Event("change", { bubbles: true }));
    return compareFilled(field, value, kept);
  };
}

/** A note if the page only reformatted the value. @param {Element} field @param {string} value @param {string} kept */
function compareFilled(field, value, kept) {
  if (kept === value) return undefined;
  const shown = isSecret(field) ? "something else" : quote(kept);
  /** @param {string} text */
  const essence = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  if (essence(value) ? essence(kept).includes(essence(value)) : !value && !essence(kept))
    return isSecret(field) ? "reformatted by the page" : `reformatted by the page as ${shown}`;
  throw new Failure(
    "no_effect",
    `the page did not keep the value: the field holds ${shown} — try type, which sends keys`,
    [field],
  );
}

/** Selects an editable element's content, to be replaced by real input. @param {HTMLElement} element @param {string} value @returns {Verify} */
function prepareInsert(element, value) {
  takeFocus(element);
  getSelection()?.selectAllChildren(element);
  // An editor may swap the element for another inside its host.
  const host = /** @type {HTMLElement} */ (lineage(element).find(isEditingHost) ?? element);
  return () => {
    // After inserting several lines, the browser leaves the caret short of the end.
    if (value.includes("\n") && focusedElement() === host)
      getSelection()?.modify("move", "forward", "documentboundary");
    if (bare(element).isConnected) compareFilled(element, squash(value), squash(bare(element).innerText));
    else if (bare(host).isConnected && !squash(bare(host).innerText).includes(squash(value)))
      compareFilled(host, value, bare(host).innerText);
  };
}
