// What the line of an element says.

const CLICKABLE_NAME_LIMIT = 100;

/**
 * @typedef {object} Description
 * @property {string} role
 * @property {string} name
 * @property {Element} subject Whose state the line shows.
 * @property {boolean} [isIcon] It is one small picture, whose parts need no lines.
 * @property {boolean} saysAll Whether the line already holds the element's text.
 */

/**
 * Null for an element that gets no line.
 * @param {Element} element
 * @param {string} role Its ARIA role.
 * @param {CSSStyleDeclaration} style
 * @param {string} cursor
 * @param {Pick<Scope, "cursor" | "muted" | "inControl" | "decorative">} outer
 * @returns {Description | null}
 */
function descriptionOf(element, role, style, cursor, outer) {
  if (role === "iframe") return { role, name: nameOf(element, role), subject: element, saysAll: true };
  if (CONTROL_ROLES.has(role)) {
    return outer.decorative && attr(element, "tabindex") === "-1" ? null : describeByRole(element, role);
  }
  if (element instanceof HTMLLabelElement && element.control) {
    const { control } = element;
    if (isRendered(control)) return null;
    if (isStyledByLabel(control)) return { ...describeByRole(control, roleOf(control)), saysAll: true };
  }
  if (outer.inControl || (element instanceof SVGGeometryElement && isSpeck(rectOf(element)))) return null;

  const structural =
    role === "heading" || (GROUPING_ROLES.has(role) && role !== "listitem" && role !== "article");
  const reactive = structural ? "" : reactiveRole(element, cursor, outer.cursor);
  if (reactive) return describeReactive(element, reactive);

  if (!outer.decorative && (role === "img" || (!role && isGraphic(element, style)))) {
    const name = nameOf(element, "img");
    if (name && outer.muted) return null;
    return {
      role: cursor === "pointer" ? "clickable" : "img",
      name: name || hintOf(element),
      subject: element,
      saysAll: true,
    };
  }
  if (outer.muted || !(CONTENT_ROLES.has(role) || GROUPING_ROLES.has(role)) || role === "img") return null;
  const description = describeByRole(element, role);
  return description.name || !/^(form|region|group|heading)$/.test(role) ? description : null;
}

/** @param {Element} element @param {string} role @returns {Description} */
function describeByRole(element, role) {
  const naming = new Naming(element);
  const whole = squash(naming.name(role));
  const wordless = !whole && (role === "button" || role === "link");
  const name = wordless ? hintOf(element) : shorten(whole, NAME_LIMIT);
  const saysAll = naming.fromContent
    ? whole.length <= NAME_LIMIT && !naming.leftOutGroup
    : role === "textbox" || (NAMED_BY_CONTENT.has(role) && name.includes(wordsOf(element)));
  return { role, name, subject: element, saysAll };
}

/** @param {Element} element @param {string} role @returns {Description} */
function describeReactive(element, role) {
  const words = wordsOf(element);
  const given = attr(element, "aria-label") || !words ? nameOf(element, "") : "";
  // Items inherit the cursor from their list, so each needs the ref of its own text.
  const whole = words.length <= CLICKABLE_NAME_LIMIT && !holdsItems(element);
  const name =
    given || shorten(words, whole ? CLICKABLE_NAME_LIMIT : CLICKABLE_NAME_LIMIT / 2) || hintOf(element);
  return {
    role,
    name,
    subject: element,
    saysAll: whole && name.includes(words),
    isIcon: !words && isIconSized(element),
  };
}

/** @param {Element} element */
function holdsItems(element) {
  const [first, second] = bare(element).children;
  const alike = second && attr(first, "class") && attr(first, "class") === attr(second, "class");
  return alike || bare(element).querySelector("li + li, tr + tr") !== null;
}

/** The line of any node, out of its context. @param {Node} node @returns {Item} */
function itemOf(node) {
  const item = { node, offset: 0, depth: 0, role: "text", name: "" };
  if (!(node instanceof Element)) return { ...item, name: shorten(wordsOf(node), CLICKABLE_NAME_LIMIT) };
  if (isPageBox(node) && !isEditingHost(node))
    return { ...item, role: "document", name: shorten(document.title, NAME_LIMIT) };
  const style = getComputedStyle(node);
  const ownRole = roleOf(node);
  const outer = { cursor: "auto", muted: false, inControl: false, decorative: false };
  const found = descriptionOf(node, ownRole, style, style.cursor, outer);
  const role = found?.role ?? (ownRole || "generic");
  const standIn = () =>
    CONTROL_ROLES.has(role) || role === "iframe" ? "" : describeReactive(node, role).name;
  const state = stateOf(found?.subject ?? node, role, focusedElement());
  const shown = isShown(node) || node instanceof HTMLOptionElement;
  return {
    ...item,
    role,
    name: found?.name || standIn(),
    state: shown ? state : withFlag(state, "hidden"),
    inRow: true,
  };
}

/** @param {Node[]} nodes */
function describeAll(nodes) {
  const items = nodes.map(itemOf);
  addNear(items);
  return items.map(toLine);
}

/** @param {Node} node */
const describe = (node) => describeAll([node])[0];

/** Whether it has a place on the page, itself or through a label that stands for it. @param {Node} node */
function isShown(node) {
  return surfacesOf(node).length > 0;
}

/** @param {Node} node */
const isVisible = (node) => surfacesOf(node).some((surface) => !isClippedAway(surface));

/** Where a person would point to use it. @param {Node} node */
function surfacesOf(node) {
  const labels = node instanceof Element && isStyledByLabel(node) ? labelsOf(node) : [];
  return [node, ...labels].filter((surface) => isRendered(surface) && rectsOf(surface).length > 0);
}
