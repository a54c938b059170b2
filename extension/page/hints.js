// Elements that have no role, but that a person would see as something to use.

const ICON_SIZE_LIMIT = 64;
/** A drawing with more parts than this is a picture, and its shapes are not listed. */
const DRAWING_PARTS_LIMIT = 60;
const SHAPE_TAGS = wordSet("circle ellipse rect polygon polyline path image");
const DRAGGABLE = "[draggable=true], .draggable, .ui-draggable, .ui-sortable-handle";
/** An anchor that leads nowhere and marks no place is there for a script. */
const HANDLERS = "[onclick], [ondblclick], [onmousedown], a:not([id], [name], :empty)";
const REACTIVE = `${DRAGGABLE}, ${HANDLERS}, [tabindex]`;
const DRAG_CURSORS = wordSet("move grab grabbing all-scroll");

/**
 * `clickable`, `draggable`, or "".
 * @param {Element} element @param {string} cursor @param {string} outerCursor
 */
function reactiveRole(element, cursor, outerCursor) {
  if (isPageBox(element)) return "";
  // The cursor is inherited, so only the element that changes it counts.
  const own = cursor === outerCursor ? "" : cursor;
  if (DRAG_CURSORS.has(own)) return "draggable";
  if (!is(element, REACTIVE)) return own === "pointer" ? "clickable" : "";
  if (is(element, DRAGGABLE)) return "draggable";
  return own === "pointer" || is(element, `${HANDLERS}, :not([tabindex^="-"])`) ? "clickable" : "";
}

/** A small picture, or a shape in a simple drawing. @param {Element} element @param {CSSStyleDeclaration} style */
function isGraphic(element, style) {
  if (element instanceof SVGElement) {
    if (SHAPE_TAGS.has(element.localName))
      return !element.ownerSVGElement?.getElementsByTagName("*")[DRAWING_PARTS_LIMIT];
    return element instanceof SVGSVGElement && isIconSized(element) && !element.querySelector("text");
  }
  if (element instanceof HTMLCanvasElement || element instanceof HTMLMediaElement) return true;
  if (
    bare(element).firstChild ||
    OPAQUE_TAGS.has(tagOf(element)) ||
    !isIconSized(element) ||
    shadowOf(element)
  )
    return false;
  return Boolean(
    attr(element, "id") ||
    pictureOf(style) ||
    pictureOf(getComputedStyle(element, "::before")) ||
    generated(element, "::before").trim() ||
    colourOf(style.backgroundColor),
  );
}

/** @param {Element} element */
function isIconSized(element) {
  const { width, height } = rectOf(element);
  return Math.min(width, height) >= 6 && Math.max(width, height) <= ICON_SIZE_LIMIT;
}

/** The address of the picture that a style draws. @param {CSSStyleDeclaration} style */
function pictureOf(style) {
  return `${style.content} ${style.backgroundImage} ${style.maskImage}`.match(/url\("(.*?)"\)/)?.[1] ?? "";
}

/** `#rrggbb` for a computed colour, or "" for none. @param {string} computed */
function colourOf(computed) {
  const channels = computed.match(/^rgb\((\d+), (\d+), (\d+)\)$/)?.slice(1);
  return channels
    ? `#${channels.map((channel) => Number(channel).toString(16).padStart(2, "0")).join("")}`
    : "";
}

/** @param {string} address */
const fileStem = (address) =>
  /^(data|blob):/.test(address) ? "" : (address.match(/([^/?#]+?)(\.\w+)?([?#].*)?$/)?.[1] ?? "");

/** A name for what has no words, from whatever the page's author called it. @param {Element} element */
function hintOf(element) {
  const style = getComputedStyle(element);
  const tag = tagOf(element);
  if (SHAPE_TAGS.has(tag)) {
    const { width, height } = rectOf(element);
    const fill = attr(element, "fill") ?? colourOf(style.fill);
    return squash(`${tag} ${fill} ${Math.round(width)}x${Math.round(height)} ${attr(element, "id") ?? ""}`);
  }
  const inner = bare(element).querySelector("img, use, svg, i");
  const own = [element, ...(inner ? [inner] : [])].map(
    (part) =>
      attr(part, "data-icon") ||
      attr(part, "data-testid") ||
      fileStem(attr(part, "src") ?? "") ||
      (tagOf(part) === "use" && attr(part, "href")?.split("#")[1]) ||
      attr(part, "class") ||
      attr(part, "id"),
  );
  const called = own.findLast(Boolean) || fileStem(pictureOf(style)) || tag;
  const swatch =
    !bare(element).firstChild && !pictureOf(style) && !/^(button|canvas)$/.test(tag)
      ? colourOf(style.backgroundColor)
      : "";
  return `${shorten(squash(called), 40)} ${swatch}`.trim();
}
