// Actions that choose: options, files and checked states.

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {Node} node */
function selectOf(node) {
  const control = controlOf(node);
  if (control instanceof HTMLSelectElement) {
    requireUsable(control);
    return control;
  }
  throw new Failure("not_editable", "the target is not a <select> — click it, then click the option", [
    control,
  ]);
}

/** @param {HTMLSelectElement} list @param {string} wanted */
function optionFor(list, wanted) {
  const options = [...list.options];
  let matches = options.filter(({ value, label }) => value === wanted || squash(label) === squash(wanted));
  if (!matches.length) matches = options.filter(({ label }) => fold(label) === fold(wanted));
  /** @param {HTMLOptionElement[]} some */
  const listed = (some) => {
    const names = some
      .slice(0, LISTED_OPTIONS)
      .map(({ label, value }) =>
        label === value ? quote(label) : `${quote(label)} (value ${quote(value)})`,
      );
    return (
      names.join(", ") + (some.length > LISTED_OPTIONS ? ` and ${some.length - LISTED_OPTIONS} more` : "")
    );
  };
  const enabled = options.filter((option) => !isDisabled(option));
  if (new Set(matches.map(({ value }) => value)).size > 1) {
    throw invalidValue(
      `${quote(wanted)} could mean ${listed(matches)} — give a value or label that only one has`,
      list,
    );
  }
  const option = matches.find((match) => enabled.includes(match));
  if (option) return option;
  if (enabled.length > LISTED_OPTIONS)
    enabled.sort((a, b) => likeness(b.label, wanted) - likeness(a.label, wanted));
  const cause = matches.length
    ? `the option ${quote(wanted)} is disabled`
    : `there is no option ${quote(wanted)}`;
  const advice =
    attr(list, "aria-hidden") === "true"
      ? "a widget stands for this select, so click that to search, or choose"
      : "choose";
  throw invalidValue(`${cause} — ${advice} from ${listed(enabled) || "none"}`, list);
}

/** Checks the values, and returns the step that selects them. @param {HTMLSelectElement} list @param {string[]} values */
function prepareSelect(list, values) {
  if (values.length !== 1 && !list.multiple)
    throw invalidValue("this select takes one option — give one value", list);
  const chosen = new Set(values.map((value) => optionFor(list, value)));
  return async () => {
    list.focus();
    for (const option of list.options) option.selected = chosen.has(option);
    announceChange(list);
    await Promise.resolve();
    const kept = [...chosen].every((option) => option.selected || !option.isConnected);
    if (!kept)
      throw new Failure(
        "no_effect",
        `the page took the choice, then set the select to ${quote(shownValue(list, ""))} — take a snapshot to see why`,
        [list],
      );
    return undefined;
  };
}

/** The file input that a target is, labels, holds or sits beside. @param {Node} node */
function fileInputOf(node) {
  const control = controlOf(node);
  const selector = "input[type=file]";
  const wrapper = roleOf(control) === "button" && !isField(control) ? parentOf(control) : null;
  let inputs = is(control, selector) ? [control] : queryDeep(selector, control);
  if (!inputs.length && wrapper && !isPageBox(wrapper))
    inputs = [...bare(wrapper).querySelectorAll(`:scope > ${selector}`)];
  if (inputs.length !== 1) {
    const others = (inputs.length ? inputs : queryDeep(selector)).slice(0, LISTED_MATCHES);
    throw new Failure(
      "not_editable",
      `the target is not a file input — ${others.length ? "use one of those listed" : "this page has none"}`,
      others,
    );
  }
  requireEnabled(inputs[0]);
  return /** @type {HTMLInputElement} */ (inputs[0]);
}

/** @param {HTMLInputElement} input @param {{ name: string, mime: string, base64: string }[]} files */
function prepareUpload(input, files) {
  if (files.length > 1 && !input.multiple)
    throw invalidValue("this input takes one file — upload them one at a time", input);
  const transfer = new DataTransfer();
  for (const { name, mime, base64 } of files) {
    const binary = atob(base64);
    const bytes = new Uint8Array(binary.length);
    for (let at = 0; at < binary.length; at++) bytes[at] = binary.charCodeAt(at);
    transfer.items.add(new File([bytes], name, { type: mime }));
  }
  return async () => {
    input.files = transfer.files;
    announceChange(input);
    return undefined;
  };
}

/** @param {Element} element */
const toggleState = (element) => checkedOf(element) ?? tristate(element, "aria-pressed");

/** @param {Node} node @param {boolean} checked */
function toggleOf(node, checked) {
  const control = controlOf(node);
  const state = toggleState(control);
  if (state === undefined) {
    const inner = queryDeep("input[type=checkbox], input[type=radio], [aria-checked]", control).slice(
      0,
      LISTED_NEAREST,
    );
    throw new Failure("not_editable", "the target is not a checkbox, radio button or switch — use click", [
      control,
      ...inner,
    ]);
  }
  if (state && !checked && /radio$/.test(roleOf(control))) {
    throw invalidValue("a radio button cannot be unchecked — check another in its group", control);
  }
  return control;
}

/** @param {Element} control @param {boolean} checked */
function verifyToggled(control, checked) {
  // A list that is drawn anew replaces its boxes, and the reply shows the new ones.
  if (!bare(control).isConnected || toggleState(control) === checked) return;
  throw new Failure(
    "no_effect",
    `the click did not ${checked ? "check" : "uncheck"} it — the page refused or undid the change`,
    [control],
  );
}
