// The state of a control, as a line reports it.

const VALUE_LIMIT = 1000;
const LISTED_OPTIONS = 25;
const TEXT_INPUT_TYPES = wordSet("text search url tel email password number textarea");
/** Input types that take a value in a fixed form, each with an example. */
const VALUE_FORMS = new Map([
  ["date", "2025-12-31"],
  ["time", "23:59"],
  ["datetime-local", "2025-12-31T23:59"],
  ["month", "2025-12"],
  ["week", "2025-W52"],
  ["color", "#ff8800"],
  ["range", "50"],
]);

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
const takesText = (field) => TEXT_INPUT_TYPES.has(field.type);

/** The caller must hold back the value of a secret field. @param {Element} element @param {string} role */
function shownValue(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map(({ label }) => label).join(", ");
  if (element instanceof HTMLInputElement && element.files)
    return [...element.files].map(({ name }) => name).join(", ");
  if (isField(element)) return takesText(element) || VALUE_FORMS.has(element.type) ? element.value : "";
  if (RANGE_ROLES.has(role)) {
    return attr(element, "aria-valuetext") ?? attr(element, "aria-valuenow") ?? attr(element, "value") ?? "";
  }
  return role === "textbox" && element instanceof HTMLElement ? bare(element).innerText.trim() : "";
}

/** @param {Element} element @param {string} name */
function tristate(element, name) {
  const value = attr(element, name);
  if (value === "mixed") return value;
  return value === "true" || value === "false" ? value === "true" : undefined;
}

/** Undefined for what cannot be checked. @param {Element} element @returns {boolean | "mixed" | undefined} */
function checkedOf(element, role = roleOf(element)) {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    return element.type === "checkbox" && element.indeterminate ? "mixed" : element.checked;
  }
  return tristate(element, "aria-checked") ?? (CHECKABLE_ROLES.has(role) ? false : undefined);
}

/** @param {Element} element */
const isDisabled = (element) => is(element, ":disabled, [aria-disabled=true], [aria-disabled=true] *");
/** @param {Element} element */
const isReadOnly = (element) => is(element, "input[readonly], textarea[readonly], [aria-readonly=true]");

/** @type {[flag: string, selector: string][]} */
const SELECTOR_FLAGS = [
  ["selected", "[aria-selected=true], option:checked"],
  ["current", "[aria-current]:not([aria-current=false], [aria-current=''])"],
  ["required", ":required, [aria-required=true]"],
  ["invalid", ":user-invalid, [aria-invalid=true]"],
];
/** Most links and headings have no state, which one match can tell. */
const STATEFUL = `input, textarea, select, option, summary, :disabled, [role], [contenteditable], body, progress, meter,
  [aria-disabled], [aria-disabled] *, [aria-expanded], [aria-pressed], [aria-checked], [aria-selected], [aria-current]`;

/** @param {LineState | undefined} state @param {string} flag @returns {LineState} */
const withFlag = (state, flag) => ({ ...state, flags: [...(state?.flags ?? []), flag] });

/** @param {Element} element @param {string} role @param {Element | null} focused */
function stateOf(element, role, focused) {
  /** @type {LineState | undefined} */
  let state;
  if (role === "heading") {
    state = {
      level: Number(
        attr(element, "aria-level")?.match(/^[1-9]$/)?.[0] ?? tagOf(element).match(/^h(\d)$/)?.[1] ?? 2,
      ),
    };
  } else if (is(element, STATEFUL)) {
    state = controlState(element, role);
  }
  return element === focused && role !== "iframe" ? withFlag(state, "focused") : state;
}

/** @param {Element} element @param {string} role */
function controlState(element, role) {
  /** @type {LineState} */
  const state = { checked: checkedOf(element, role), pressed: tristate(element, "aria-pressed") };
  const value = role === "textbox" && isStandIn(element) ? "" : shownValue(element, role);
  if (value && isSecret(element)) state.masked = true;
  else if (value) state.value = shorten(value, VALUE_LIMIT);

  const details = tagOf(element) === "summary" && element.parentElement;
  const expanded = details instanceof HTMLDetailsElement ? details.open : tristate(element, "aria-expanded");
  if (expanded !== "mixed") state.expanded = expanded;

  if (element instanceof HTMLSelectElement) {
    state.options = [...element.options].slice(0, LISTED_OPTIONS).map(({ label }) => shorten(label, 80));
    state.optionCount = element.length;
  }

  const flags = SELECTOR_FLAGS.filter(([, selector]) => is(element, selector)).map(([flag]) => flag);
  if (isReadOnly(element)) flags.unshift("readonly");
  if (isDisabled(element)) flags.unshift("disabled");
  if (element instanceof HTMLInputElement) {
    if (element.type === "password") pastPasswords.add(element);
    const hidesType =
      ["file", "password"].includes(element.type) || (VALUE_FORMS.has(element.type) && role !== "slider");
    if (hidesType) flags.push(element.type);
  }
  if (flags.length) state.flags = flags;
  return Object.values(state).some((part) => part !== undefined) ? state : undefined;
}
