// The `outline` op: the page's content with just enough structure for Markdown.

const OUTLINE_TAGS =
  wordMap(`h1:h1 h2:h2 h3:h3 h4:h4 h5:h5 h6:h6 br:br hr:hr ul:ul menu:ul ol:ol li:li pre:pre
  code:code kbd:code samp:code strong:strong b:strong em:em i:em blockquote:blockquote table:table tr:tr td:td th:td`);

/** @param {Element} element @param {string} display @returns {[tag: string, detail?: string] | null} */
function outlineTag(element, display) {
  if (element instanceof HTMLAnchorElement && element.href) return ["a", element.href];
  if (element instanceof HTMLImageElement) return ["img", element.alt];
  const tag = OUTLINE_TAGS.get(tagOf(element));
  if (tag) return [tag];
  return /^(inline|contents|ruby|table-.*group)/.test(display) ? null : ["p"];
}

/** @type {Op<"outline">} */
function outline({ root }) {
  const element = rootElement(root);
  /** @type {ReturnType<Ops["outline"]>} */
  const parts = [];
  if (!element || (element !== pageElement() && !isRendered(element))) return parts;
  traverse(
    element,
    { opened: false, visible: true, verbatim: false },
    {
      enter(child, outer) {
        const style = getComputedStyle(child);
        const { display } = style;
        if (display === "none") return null;
        const visible = style.visibility === "visible";
        if (isFrame(child)) {
          if (visible) parts.push(idOf(child));
          return null;
        }
        const tag = outlineTag(child, display);
        if (OPAQUE_TAGS.has(tagOf(child)) || style.contentVisibility === "hidden") {
          if (visible && tag?.[0] === "img") parts.push(tag, null);
          return null;
        }
        if (tag) parts.push(tag);
        return { opened: tag !== null, visible, verbatim: outer.verbatim || tag?.[0] === "pre" };
      },
      text({ data }, { visible, verbatim }) {
        if (!visible) return;
        const last = parts.at(-1);
        const text = (typeof last === "string" ? parts.pop() : "") + data;
        parts.push(verbatim ? text : text.replace(/\s+/g, " "));
      },
      leave({ opened }) {
        if (opened) parts.push(null);
      },
    },
  );
  return parts;
}
