// Small operations on page text.

/** @param {string} text */
const squash = (text) => text.trim().replace(/\s{2,}|[^\S ]/g, " ");
/** @param {string} text */
const isBlank = (text) => !/\S/.test(text);
/** @param {string} text */
const fold = (text) => squash(text).toLowerCase();
/**
 * For comparing. The spaces in names and between lines are not all the page's own, and nobody types
 * curly quotes.
 * @param {string} text
 */
const dense = (text) =>
  text.normalize().toLowerCase().replace(/\s+/g, "").replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
/** @param {string} text @param {number} limit */
const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1).trimEnd()}…` : text);
/** @param {string} text */
const quote = (text) => JSON.stringify(shorten(text, 80));

/**
 * Where to end a piece of `text` that begins at `start`: at a space if there is one near the limit,
 * and never inside a surrogate pair.
 * @param {string} text @param {number} start @param {number} limit
 */
function pieceEnd(text, start, limit) {
  const end = start + limit;
  if (end >= text.length) return text.length;
  for (let at = end; at > end - limit / 4; at--) if (text.charCodeAt(at) <= 32) return at;
  return (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end;
}

/** How alike two short texts are, from 0 to 1, by the letter pairs they share. @param {string} a @param {string} b */
function likeness(a, b) {
  /** @param {string} text */
  const pairs = (text) => new Set([...` ${text}`].map((_, at) => ` ${text} `.slice(at, at + 2)));
  const [left, right] = [pairs(fold(a)), pairs(fold(b))];
  return (2 * left.intersection(right).size) / (left.size + right.size);
}

/** JSON that a strict parser accepts: lone surrogates become U+FFFD. @param {unknown} value */
function toJson(value) {
  const json = JSON.stringify(value);
  if (!json.includes("\\ud")) return json;
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
}

// Other files build their tables with these as they load, so both must be hoisted functions.

/** @param {string} list */
function wordSet(list) {
  return new Set(list.trim().split(/\s+/));
}

/** @param {string} pairs Words of the form `key:value`. */
function wordMap(pairs) {
  return new Map([...wordSet(pairs)].map((pair) => /** @type {[string, string]} */ (pair.split(":"))));
}
