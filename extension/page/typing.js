// Readies a target for real keys, and checks that they arrived.

/** Refuses what the field is sure to drop. @param {HTMLElement} element @param {string} text */
function requireTypable(element, text) {
  if (!isField(element)) return;
  const [typed] = element instanceof HTMLTextAreaElement ? text.split("\t") : text.split(/[\t\r\n]/);
  if (element.type === "number" && /[^\d.,eE+-]/.test(typed))
    throw invalidValue("this number field takes no letters — type a number", element);
  // A row of one-character boxes passes the focus along as it fills.
  if (element.maxLength === 1 || !takesText(element)) return;
  const focused = focusedElement() === element;
  const selected =
    element.selectionStart === null
      ? String(getSelection()).length
      : (element.selectionEnd ?? 0) - element.selectionStart;
  requireRoom(element, element.value.length - (focused ? selected : 0) + typed.length);
}

/** @param {HTMLElement} element @param {string} text @param {AbortSignal} signal @returns {Verify} */
function prepareTyping(element, text, signal) {
  const standsIn = isStandIn(element);
  const goesToEnd = focusedElement() !== element && !standsIn;
  takeFocus(element);
  if (goesToEnd && isField(element)) {
    // Unlike `setSelectionRange`, this also works in email and number fields.
    if (takesText(element)) getSelection()?.modify("move", "forward", "documentboundary");
  } else if (goesToEnd) {
    getSelection()?.selectAllChildren(element);
    getSelection()?.collapseToEnd();
  }

  const content = () => (isField(element) ? element.value : bare(element).textContent);
  const before = content();
  const characters = [...text.replace(/[\t\r\n]/g, "")].length;
  let [keys, inputs] = [0, 0];
  overhear(["keydown", "beforeinput"], () => keys++, signal);
  overhear(
    ["input"],
    (event) =>
      (inputs += event instanceof InputEvent && event.isTrusted ? [...(event.data ?? "")].length || 1 : 1),
    signal,
  );
  return () => {
    if (!characters) return;
    if (!keys)
      throw new Failure("no_effect", "the keys did not reach the page — click the field, then try again", [
        element,
      ]);
    if (
      standsIn ||
      !bare(element).isConnected ||
      !isShown(element) ||
      (isField(element) && !takesText(element))
    )
      return;
    if (!inputs && content() === before) {
      throw new Failure(
        "no_effect",
        "the page refused the keys, and the field is unchanged — check what it accepts",
        [element],
      );
    }
    const last = focusedElement();
    if (inputs < characters && isField(last) && last.value.length === last.maxLength) {
      throw invalidValue(
        `the field is full at ${last.maxLength} characters, so the rest was dropped — shorten the text`,
        last,
      );
    }
  };
}
