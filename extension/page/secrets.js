// Fields whose content must never leave the page.

const SECRET_AUTOCOMPLETE = /\b(cc-number|cc-csc|current-password|new-password)\b/i;
const SECRET_WORDS =
  /pass ?(word|wd|code|phrase)|\b(pass|pwd?|pin|cvv2?|cvc2?|csc|ccv|cvn|cc)\b(?! ?(name|exp|type|e?mail|address))(?<!^cc)|card ?(num|no\b|code|verification|security)|\bcc ?(num|no\b)|(credit|debit) ?card(?! ?(name|holder|exp|type))|security code|^card$/;

/** @type {WeakSet<Node>} Fields that have been seen as passwords, whatever their type is now. */
const pastPasswords = new WeakSet();

/** @type {WeakSet<Node>} */
const guardedRoots = new WeakSet();
const typeChanges = new MutationObserver((records) => {
  for (const { target, oldValue } of records) {
    if (oldValue?.toLowerCase() === "password") pastPasswords.add(target);
  }
});

/** Notices a "show password" switch. It runs only when a `type` attribute changes. @param {Node} root */
function rememberPasswords(root) {
  if (guardedRoots.has(root)) return;
  guardedRoots.add(root);
  typeChanges.observe(root, { subtree: true, attributeFilter: ["type"], attributeOldValue: true });
}

/** @param {Element} element */
function isSecret(element) {
  if (!isField(element) || !takesText(element)) return false;
  if (element.type === "password") pastPasswords.add(element);
  if (pastPasswords.has(element) || SECRET_AUTOCOMPLETE.test(attr(element, "autocomplete") ?? ""))
    return true;
  if (isDrawnAsDots(element)) return true;
  const hints = ["name", "id", "placeholder", "aria-label"].map((name) => attr(element, name));
  const captions = [...labelsOf(element), ...(element.ariaLabelledByElements ?? [])];
  return [...hints, ...captions.map((caption) => bare(caption).textContent)].some(
    (hint) => hint && SECRET_WORDS.test(identifierWords(hint.slice(0, 200))),
  );
}

/** @param {Element} element */
const isDrawnAsDots = (element) =>
  /disc|circle|square/.test(getComputedStyle(element).getPropertyValue("-webkit-text-security"));

/** `user[cardNumber]` reads as `user card number`. @param {string} identifier */
const identifierWords = (identifier) =>
  fold(identifier.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2").replace(/[^\p{L}\p{N}]+/gu, " "));
