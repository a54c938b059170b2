// Accessible names, as Chromium computes them.

/** A longer name is cut, and the content is shown in lines of its own. */
const NAME_LIMIT = 300;
const NAME_DEPTH_LIMIT = 100;
const BUTTON_DEFAULTS = wordMap("submit:Submit reset:Reset image:Submit");
const CAPTION_TAGS = wordMap("fieldset:legend table:caption svg:title");

/** @type {TurnCache<Element, string>} Headings already read as part of a longer name. */
const headingContent = new TurnCache();

/** One computation, which must not visit an element twice. */
class Naming {
  /** @param {Element} subject */
  constructor(subject) {
    this.subject = subject;
    this.depth = 0;
    this.length = 0;
    this.followsReference = false;
    this.includesHidden = false;
    /** Whether the name is the subject's own content. */
    this.fromContent = false;
    this.leftOutGroup = false;
  }

  /** @param {string} role */
  name(role) {
    const element = this.subject;
    const given = this.#given(element) || this.#labels(element) || this.#native(element);
    if (given) return given;
    if (NAMED_BY_CONTENT.has(role)) {
      const content = headingContent.get(element) ?? this.content(element);
      this.fromContent = !isBlank(content);
      if (this.fromContent) return content;
    }
    return attr(element, "title") || attr(element, "placeholder") || attr(element, "aria-placeholder") || "";
  }

  /** @param {Element} element */
  #given(element) {
    if (!this.followsReference && attr(element, "aria-labelledby") !== null) {
      this.followsReference = true;
      const text = this.#join(bare(element).ariaLabelledByElements ?? []);
      this.followsReference = false;
      if (text) return text;
    }
    return attr(element, "aria-label")?.trim() ?? "";
  }

  /** @param {Element} element */
  #labels(element) {
    return this.#join(labelsOf(element).filter((label) => isRendered(label)));
  }

  /** @param {readonly Element[]} sources */
  #join(sources) {
    const outer = this.includesHidden;
    const parts = sources.map((source) => {
      this.includesHidden = !isRendered(source) || attr(source, "aria-hidden") === "true";
      return this.#part(source);
    });
    this.includesHidden = outer;
    return parts.join(" ").trim();
  }

  /** @param {Element} element */
  #native(element) {
    if (element instanceof HTMLInputElement) {
      if (element.type === "file") return element.multiple ? "Choose Files" : "Choose File";
      if (ROLE_BY_INPUT_TYPE.get(element.type) !== "button") return "";
      if (element.type === "image") return element.alt || element.value || element.title || "Submit";
      return attr(element, "value") ?? BUTTON_DEFAULTS.get(element.type) ?? "";
    }
    if (element instanceof HTMLOptionElement) return element.label;
    const tag = tagOf(element);
    if (tag === "img" || tag === "area") return attr(element, "alt") ?? "";
    const captionTag = element instanceof SVGElement ? "title" : CAPTION_TAGS.get(tag);
    const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
    if (!caption) return "";
    return caption instanceof SVGElement ? (caption.textContent ?? "") : this.content(caption);
  }

  /** What an element inside a name adds to it. @param {Element} element @returns {string} */
  #part(element) {
    if (element === this.subject && !this.followsReference) return " ";
    const style = getComputedStyle(element);
    const { display } = style;
    if (!this.includesHidden && (display === "none" || attr(element, "aria-hidden") === "true")) return "";
    const tag = tagOf(element);
    if (tag === "br" || tag === "wbr") return " ";
    const shown = this.includesHidden || style.visibility === "visible";
    const own = shown && (this.#value(element) || this.#given(element) || this.#native(element));
    if (own) return ` ${own} `;
    const content = this.content(element, shown);
    if (/^h\d$/.test(tag) && this.length <= NAME_LIMIT && !this.includesHidden)
      headingContent.keep(element, content);
    if (shown && isBlank(content) && roleOf(element) && attr(element, "title"))
      return ` ${attr(element, "title")} `;
    return display === "inline" || display === "contents" ? content : ` ${content} `;
  }

  /** A field inside a label contributes its value. @param {Element} element */
  #value(element) {
    const embedded = element !== this.subject && (isField(element) || element instanceof HTMLSelectElement);
    return embedded && !isSecret(element) ? shownValue(element, roleOf(element)) : "";
  }

  /** @param {Element} element @returns {string} */
  content(element, shown = true) {
    if (this.depth > NAME_DEPTH_LIMIT || OPAQUE_TAGS.has(tagOf(element)) || isFrame(element)) return "";
    this.depth++;
    let text = "";
    const children = new Children(element);
    for (let node; this.length <= NAME_LIMIT && (node = children.take());) {
      if (node instanceof Element) {
        if (isNestedGroup(node)) this.leftOutGroup = true;
        else text += this.#part(node);
      } else if (shown && node instanceof Text) {
        const data = node.data.slice(0, NAME_LIMIT * 20);
        text += data;
        this.length += data.length > 20 ? squash(data).length : data.trim().length;
      }
    }
    this.depth--;
    // Asking for generated content is slow, and in running text it is only ornament.
    const running = (this.depth > 0 || tagOf(element) === "a") && !isBlank(text);
    return shown && !running ? generated(element, "::before") + text + generated(element, "::after") : text;
  }
}

/** A submenu or subtree is no part of its item's name. @param {Element} element */
const isNestedGroup = (element) => ["group", "menu", "listbox", "tree"].includes(declaredRole(element));

/** The text that a style sheet puts before or after an element. @param {Element} element @param {string} pseudo */
function generated(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === "none" || style.visibility !== "visible") return "";
  let text = "";
  for (const [token, string] of content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    // What follows a slash is the alternative text.
    text = token === "/" ? "" : text + (string ?? "");
  }
  text = text.replace(/\\([\da-f]{1,6}) ?|\\(.)/g, (_, control, literal) => (control ? " " : literal));
  return style.display === "inline" ? text : ` ${text} `;
}

/** @param {Element} element @param {string} role */
const nameOf = (element, role) => shorten(squash(new Naming(element).name(role)), NAME_LIMIT);

/** A node's visible words, cut soon after `NAME_LIMIT`. @param {Node} node */
function wordsOf(node) {
  if (node instanceof Element) return squash(new Naming(node).content(node));
  return squash(node instanceof Text ? node.data.slice(0, NAME_LIMIT * 20) : "");
}
