// Fields whose content must never leave the page.

const SECRET_AUTOCOMPLETE = /\b(cc-number|cc-csc|current-password|new-password)\b/i;
const SECRET_WORDS = new RegExp(
  [
    /pass ?(word|wd|code|phrase)|\b(pass|pwd?|pin)\b/,
    /\b(cvv2?|cvc2?|csc|ccv|cvn)\b|security code|card ?(code|verification|security)/,
    /(card|\bcc) ?(num|no\b)|(credit|debit) ?card(?! ?(name|holder|exp|type))|^card$/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** The lengths and first digits of the large card networks. */
const CARD_NUMBER = /^(3[47]\d{13}|[2456]\d{15})$/;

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
  if (isDrawnAsDots(element) || isCardNumber(element.value)) return true;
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

/** Catches a card number in a field that does not say what it is for. @param {string} value */
function isCardNumber(value) {
  const digits = value.length < 24 ? value.replace(/[ -]/g, "") : "";
  if (!CARD_NUMBER.test(digits)) return false;
  const luhn = [...digits].reverse().map((digit, at) => Number(digit) * ((at % 2) + 1));
  return luhn.reduce((sum, part) => sum + (part > 9 ? part - 9 : part), 0) % 10 === 0;
}
