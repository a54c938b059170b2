// The walk that turns the rendered page into lines.

/**
 * What an element passes down to its children.
 * @typedef {object} Scope
 * @property {Element | null} element
 * @property {number} depth
 * @property {string} cursor
 * @property {Clip} clip
 * @property {boolean} visible
 * @property {boolean} block It ends a run of text.
 * @property {boolean} muted Its text is already in a line.
 * @property {boolean} inControl
 * @property {boolean} code
 * @property {boolean} decorative
 * @property {boolean} inert
 * @property {boolean} behind A modal covers it.
 * @property {string} overflow Its own, where that matters.
 * @property {Element | null} scroller The nearest scrolling box. Only an admission needs it.
 * @property {number[] | null} cellStarts Those of the nearest row.
 * @property {number} line The index of its own line, or -1.
 */

/**
 * Chooses the part of the page to walk.
 * @typedef {(node: Element | Text, scope: Scope, siblings: Children, lines: Lines) => boolean} Admission
 */

const PHRASE_TAGS = wordSet("code kbd samp var em strong b i sub sup abbr time mark");

/** @implements {Visitor<Scope>} */
class Walk {
  lines = new Lines();
  focused = focusedElement();
  done = false;
  /** @type {{ node: Node, offset: number } | null} Where the budget ran out. */
  next = null;
  /** @type {Set<Element>} Elements around the starting point, which are entered without a line. */
  #around = new Set();
  /** @type {{ node: Node, offset: number } | null} */
  #start = null;

  /**
   * @param {object} options
   * @param {Modal} [options.modal]
   * @param {number} [options.budget]
   * @param {number} [options.textLimit] How much of one text node to read.
   * @param {boolean} [options.all]
   * @param {boolean} [options.interactive]
   * @param {Admission} [options.admission]
   */
  constructor({
    modal = new Modal(),
    budget = Infinity,
    textLimit = Infinity,
    all = false,
    interactive = false,
    admission,
  }) {
    this.modal = modal;
    this.budget = budget;
    this.textLimit = textLimit;
    this.all = all;
    this.interactive = interactive;
    /** @type {Visitor<Scope>["admits"]} */
    this.admits = admission && ((node, scope, siblings) => admission(node, scope, siblings, this.lines));
  }

  /** @param {Element | null} root @param {{ node: Node, offset: number } | null} start */
  run(root, start = null) {
    if (!root) return this;
    /** @type {Scope | null} */
    let scope = {
      element: null,
      depth: 0,
      cursor: "auto",
      clip: new Clip(),
      visible: true,
      block: true,
      muted: false,
      inControl: false,
      code: false,
      decorative: false,
      inert: false,
      behind: true,
      overflow: "visible",
      scroller: null,
      cellStarts: null,
      line: -1,
    };
    for (const element of [...lineage(parentOf(root))].reverse()) {
      scope = this.#scopeOf(element, getComputedStyle(element), scope);
      if (!scope) return this;
    }
    if (root !== pageElement() && !bare(root).checkVisibility() && !isRendered(root)) return this;
    this.#start = start;
    /** @type {Node[]} */
    let path = [];
    if (start && start.node !== root) {
      const above = [...lineage(parentOf(start.node))].reverse();
      this.#around = new Set(above);
      path = [...above.slice(above.indexOf(root) + 1), start.node];
    }
    traverse(root, scope, this, path);
    this.lines.endRun();
    return this;
  }

  result() {
    return { items: this.lines.items, next: this.next };
  }

  /** Null if nothing in it is rendered. @param {Element} element @param {CSSStyleDeclaration} style @param {Scope} outer @returns {Scope | null} */
  #scopeOf(element, style, outer) {
    const { display } = style;
    if (display === "none") return null;
    const scope = { ...outer };
    scope.element = element;
    scope.line = -1;
    scope.visible = style.visibility === "visible";
    if (!outer.inControl) scope.cursor = style.cursor;
    scope.block = isBoxed(display) || element instanceof SVGTextElement;
    if (is(element, "[aria-hidden=true], [inert]")) {
      scope.decorative ||= attr(element, "aria-hidden") === "true";
      scope.inert ||= attr(element, "inert") !== null;
    }
    if (element === this.modal.cover && tagOf(element) === "dialog") scope.inert = false;
    const position = scope.block ? style.position : "static";
    // A control's own overflow hides nothing that has a line.
    const overflow = scope.block && !LABELABLE_TAGS.has(tagOf(element)) ? style.overflow : "visible";
    scope.clip = outer.clip.at(element, style, position, overflow);
    scope.behind = this.modal.cover ? this.modal.hides(element, position, outer.behind) : false;
    if (position === "fixed") scope.scroller = null;
    scope.overflow = overflow === "visible" || isPageBox(element) ? "visible" : overflow;
    if (this.admits && isScrollable(element, scope.overflow)) scope.scroller = element;
    return scope;
  }

  /** @param {Element} element @param {Scope} outer */
  enter(element, outer) {
    const style = getComputedStyle(element);
    const tag = tagOf(element);
    if (outer.code && tag === "span" && isToken(element))
      return style.display === "none" ? null : this.#token(element, outer);
    const scope = this.#scopeOf(element, style, outer);
    if (!scope) return null;
    scope.code ||= tag === "pre";
    const boxed = scope.block;
    // Inline code is often an inline block, but is still part of its sentence.
    if (boxed && PHRASE_TAGS.has(tag) && style.display.startsWith("inline")) scope.block = false;
    if (scope.block || tag === "br") this.lines.endRun();
    const role = roleOf(element);
    if (CELL_ROLES.has(role)) outer.cellStarts?.push(this.lines.items.length);

    const description = scope.visible ? this.#describe(element, role, style, scope, outer) : null;
    if (description) {
      this.#addLine(element, description, scope);
      scope.muted = description.saysAll;
      scope.inControl ||=
        description.role === "link" || description.role === "button" || description.isIcon === true;
    } else if (element instanceof HTMLLabelElement && namesItsControl(element)) {
      scope.muted = true;
    }

    const sealed =
      OPAQUE_TAGS.has(tag) ||
      role === "iframe" ||
      (description?.saysAll &&
        (element instanceof SVGSVGElement || (!bare(element).firstElementChild && !shadowOf(element)))) ||
      (boxed && style.contentVisibility === "hidden");
    if (!sealed) return scope;
    this.leave(scope);
    return null;
  }

  /** @param {Element} token @param {Scope} outer */
  #token(token, outer) {
    this.text(/** @type {Text} */ (token.firstChild), outer);
    return null;
  }

  /** @param {Element} element @param {string} role @param {CSSStyleDeclaration} style @param {Scope} scope @param {Scope} outer @returns {Description | null} */
  #describe(element, role, style, scope, outer) {
    if (this.all && outer.muted && role === "heading")
      return { ...describeByRole(element, role), saysAll: true };
    const context = scope.decorative === outer.decorative ? outer : { ...outer, decorative: true };
    const description = descriptionOf(element, role, style, scope.cursor, context);
    // A box needs a ref to be scrolled by, unless it is only a wide line of code.
    if ((description && description.role !== "clickable") || !scrollsDown(element, scope.overflow))
      return description;
    return { role: "group", name: nameOf(element, "group"), subject: element, saysAll: outer.muted };
  }

  /** @param {Element} element @param {Description} description @param {Scope} scope */
  #addLine(element, { role, name, subject }, scope) {
    const isControl = CONTROL_ROLES.has(role) || role === "iframe";
    if (this.interactive && !isControl) {
      if (role === "row") scope.cellStarts = [];
      return;
    }
    const clipped =
      (isClippedBy(element, scope.clip.own) &&
        !(isStyledByLabel(element) && isVisible(element)) &&
        !isStandIn(element)) ||
      (role === "iframe" && isSpeck(rectOf(element)));
    const mark = markOf(scope, clipped);
    if (mark && !this.all) return;
    const depth = scope.depth++;
    if (this.#around.has(element) || this.#stopsAt(element, 0, scope)) return;
    let state = stateOf(subject, role, this.focused);
    if (isScrollable(element, scope.overflow)) state = withFlag(state, "scrollable");
    if (mark) state = withFlag(state, mark);
    this.lines.add({ node: element, offset: 0, depth, role, name, state, inRow: scope.cellStarts !== null });
    scope.line = this.lines.items.length - 1;
    if (role === "row") scope.cellStarts = [];
  }

  /** Ends the walk before a new line once the budget is spent, but not inside a short row. @param {Node} node @param {number} offset @param {Scope} scope */
  #stopsAt(node, offset, scope) {
    this.lines.endRun();
    if (this.lines.spent <= this.budget + (scope.cellStarts ? ROW_LIMIT : 0)) return false;
    this.next ??= { node, offset };
    this.done = true;
    return true;
  }

  /** @param {Scope} scope */
  leave(scope) {
    if (scope.line >= 0 && !this.done) this.lines.close(scope.line, scope.cellStarts ?? []);
    else if (scope.block) this.lines.endRun();
  }

  /** @param {Text} node @param {Scope} scope */
  text(node, scope) {
    if (scope.muted || !scope.visible || this.interactive) return;
    const { lines } = this;
    const { data } = node;
    if (isBlank(data)) {
      if (lines.run) lines.run.name += scope.code ? data : " ";
      return;
    }
    const mark = markOf(scope, isClippedBy(node, scope.clip.flow));
    if (mark && !this.all) return;
    if (
      lines.run &&
      lines.run.name.length + data.length <= RUN_LIMIT &&
      (lines.run.state?.flags?.[0] ?? "") === mark
    ) {
      lines.run.name += data;
      return;
    }
    let offset = this.#start?.node === node ? this.#start.offset : 0;
    while (offset < Math.min(data.length, this.textLimit)) {
      const end = pieceEnd(data, offset, RUN_LIMIT);
      const name = data.slice(offset, end);
      if (!isBlank(name)) {
        if (this.#stopsAt(node, offset, scope)) return;
        lines.run = {
          node,
          offset,
          depth: scope.depth,
          role: "text",
          name,
          state: mark ? { flags: [mark] } : undefined,
          isCode: scope.code,
        };
      }
      offset = end;
    }
  }
}

/** Highlighted code has thousands of spans that only colour a word. @param {Element} span */
function isToken(span) {
  const child = span.firstChild;
  return (
    child instanceof Text &&
    !child.nextSibling &&
    span.matches("[class]:not([role], [tabindex], [onclick], [id], [style])")
  );
}

/** Why a line is out of reach, or "". @param {Scope} scope @param {boolean} clipped */
function markOf(scope, clipped) {
  if (scope.behind || scope.inert) return "covered";
  return clipped ? "clipped" : "";
}

/** Whether a label's text is already in its control's line. @param {HTMLLabelElement} label */
function namesItsControl(label) {
  const { control } = label;
  if (!control || !isRendered(control) || is(control, "[aria-label], [aria-labelledby], [aria-hidden=true]"))
    return false;
  return (label.textContent ?? "").length <= NAME_LIMIT || wordsOf(label).length < NAME_LIMIT;
}
