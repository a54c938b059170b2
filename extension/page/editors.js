// Code editors and terminals, which take keys through an unseen field and keep their text elsewhere.

/** Whether its value and caret are the editor's business, and not the text itself. @param {Element} element */
function isStandIn(element) {
  if (hasEditContext(element)) return true;
  if (!(element instanceof HTMLTextAreaElement) || !isRendered(element)) return false;
  const { opacity, zIndex } = getComputedStyle(element);
  if (opacity === "0" || Number(zIndex) < 0 || isSpeck(rectOf(element))) return true;
  const box = element.parentElement;
  return box !== null && isSpeck(rectOf(box)) && isClippedAway(element);
}

/** @param {Element} element */
const hasEditContext = (element) => Boolean(Reflect.get(bare(element), "editContext"));

/**
 * Selects all and pastes, as typing would be indented and completed on the way.
 * @param {HTMLElement} standIn @param {string} value
 * @returns {boolean} False, with nothing changed, if no editor answers.
 */
function pasteOver(standIn, value) {
  const isMac = navigator.userAgent.includes("Macintosh");
  const reach = { bubbles: true, cancelable: true, composed: true };
  /** Whether the page took the key for itself. @param {KeyboardEventInit} key */
  const press = (key) => {
    const isTaken = !standIn.dispatchEvent(new KeyboardEvent("keydown", { ...reach, ...key }));
    standIn.dispatchEvent(new KeyboardEvent("keyup", { ...reach, ...key }));
    return isTaken;
  };
  if (!press({ key: "a", code: "KeyA", keyCode: 65, ctrlKey: !isMac, metaKey: isMac })) return false;
  if (value) {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", value);
    standIn.dispatchEvent(new ClipboardEvent("paste", { ...reach, clipboardData }));
  } else {
    press({ key: "Backspace", code: "Backspace", keyCode: 8 });
  }
  return true;
}

/** @param {HTMLElement} standIn @param {string} value */
function prepareEditorFill(standIn, value) {
  return () => {
    takeFocus(standIn);
    if (pasteOver(standIn, value)) return "pasted over all; the editor's text cannot be read back";
    if (isField(standIn)) return prepareFill(standIn, value)();
    throw new Failure("no_effect", "the editor did not select its text — use press and type", [standIn]);
  };
}
