// ARIA roles, as Chromium assigns them.

const CONTROL_ROLES =
  wordSet(`button link checkbox radio switch textbox searchbox combobox listbox option slider
  spinbutton tab menuitem menuitemcheckbox menuitemradio treeitem clickable draggable
  doc-backlink doc-biblioref doc-glossref doc-noteref`);
const NAMED_BY_CONTENT = wordSet(`button link checkbox radio switch option tab menuitem menuitemcheckbox
  menuitemradio treeitem heading tooltip cell gridcell columnheader rowheader
  doc-backlink doc-biblioref doc-glossref doc-noteref`);
const CHECKABLE_ROLES = wordSet("checkbox radio switch menuitemcheckbox menuitemradio");
const RANGE_ROLES = wordSet("slider spinbutton progressbar meter scrollbar");
const CELL_ROLES = wordSet("cell gridcell columnheader rowheader");
/** Roles that get a line for the sake of what they hold. */
const GROUPING_ROLES = wordSet(`banner navigation main complementary contentinfo search form region dialog
  alertdialog alert status log table grid treegrid row listitem tablist tabpanel menu menubar tree
  radiogroup group toolbar article application feed`);
const CONTENT_ROLES = wordSet("heading img progressbar meter tooltip");
const SILENT_ROLES = wordSet(`generic none list paragraph blockquote caption code definition deletion document
  emphasis figure insertion mark marquee math note rowgroup scrollbar separator strong subscript
  superscript term time timer`);
const KNOWN_ROLES = [CONTROL_ROLES, CELL_ROLES, GROUPING_ROLES, CONTENT_ROLES, SILENT_ROLES]
  .reduce((all, roles) => all.union(roles))
  .difference(wordSet("clickable draggable"));

const ROLE_SYNONYMS = wordMap("presentation:none image:img directory:list");
const ROLE_BY_TAG = wordMap(`button:button textarea:textbox option:option h1:heading h2:heading h3:heading
  h4:heading h5:heading h6:heading nav:navigation main:main aside:complementary search:search form:form
  section:region dialog:dialog output:status table:table tr:row td:cell th:columnheader li:listitem ul:list
  ol:list menu:list fieldset:group article:article progress:progressbar meter:meter p:paragraph hr:separator`);
const ROLE_BY_INPUT_TYPE = wordMap(`button:button submit:button reset:button image:button file:button
  checkbox:checkbox radio:radio range:slider number:spinbutton search:searchbox`);

/** @param {Element} element */
function declaredRole(element) {
  const declared = attr(element, "role");
  if (!declared) return "";
  const roles = fold(declared)
    .split(" ")
    .map((role) => ROLE_SYNONYMS.get(role) ?? role);
  return roles.find((role) => KNOWN_ROLES.has(role)) ?? "";
}

/** The role, or "" for an element that has none. @param {Element} element */
function roleOf(element) {
  if (isFrame(element)) return "iframe";
  const declared = declaredRole(element);
  if (declared && declared !== "none" && declared !== "generic") return declared;
  const native = nativeRole(element);
  // What takes the focus cannot be presentational.
  return declared && !CONTROL_ROLES.has(native) ? "" : native;
}

/** @param {Element} element */
function nativeRole(element) {
  const tag = tagOf(element);
  if (tag === "a" || tag === "area") {
    // Chromium counts an anchor with a click listener, of which the cursor is the only visible sign.
    return is(element, ":any-link, [onclick]") || getComputedStyle(element).cursor === "pointer"
      ? "link"
      : "";
  }
  if (element instanceof HTMLInputElement) {
    const role = ROLE_BY_INPUT_TYPE.get(element.type) ?? "textbox";
    return element.list && role !== "slider" ? "combobox" : role;
  }
  if (element instanceof HTMLSelectElement)
    return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (isEditingHost(element)) return "textbox";
  switch (tag) {
    case "summary":
      return is(element, "details > summary:first-of-type") ? "button" : "";
    case "img":
      return attr(element, "alt") === "" && !attr(element, "title") ? "" : "img";
    case "header":
    case "footer":
      if (is(element, ":is(article, aside, main, nav, section, [role=main]) *")) return "";
      return tag === "header" ? "banner" : "contentinfo";
    default:
      return ROLE_BY_TAG.get(tag) ?? "";
  }
}

/** @param {Element} element */
function isEditingHost(element) {
  if (attr(element, "contenteditable") === null && tagOf(element) !== "body") return false;
  return isRichText(element) && !isRichText(bare(element).parentElement, document.documentElement);
}

/** @param {Element | null} element @param {Element | null} except @returns {boolean} */
function isRichText(element, except = null) {
  return element instanceof HTMLElement && element !== except && bare(element).isContentEditable;
}

/** @param {Node | null} node @returns {node is HTMLInputElement | HTMLTextAreaElement} */
const isField = (node) => node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement;

const LABELABLE_TAGS = wordSet("input textarea select button meter progress output");
/** @type {TurnCache<Node, Map<Element | null, HTMLLabelElement[]>>} */
const labelIndex = new TurnCache();

/** The `labels` property searches the whole page for each control. @param {Element} element */
function labelsOf(element) {
  const tag = tagOf(element);
  if (!LABELABLE_TAGS.has(tag) && !tag.includes("-")) return [];
  const root = rootOf(element);
  let index = labelIndex.get(root);
  if (!index) {
    const labels =
      root instanceof Document ? root.getElementsByTagName("label") : root.querySelectorAll("label");
    index = labelIndex.keep(
      root,
      Map.groupBy(labels, (label) => label.control ?? null),
    );
  }
  return index.get(element) ?? [];
}

/** Pages hide these inputs and style their labels instead. @param {Node | null} node */
function isStyledByLabel(node) {
  return node instanceof HTMLInputElement && ["checkbox", "radio", "file"].includes(node.type);
}

/** The control that a label, or text in one, stands for; otherwise the element itself. @param {Node} node */
function controlOf(node) {
  for (const element of lineage(node)) {
    if (element instanceof HTMLLabelElement && element.control) return element.control;
    if (CONTROL_ROLES.has(roleOf(element))) return element;
  }
  return /** @type {Element} */ (elementOf(node));
}
