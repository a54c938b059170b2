// Collects the lines of a walk: merges text into runs, and drops lines that add nothing.

/**
 * A line before it is given an Id.
 * @typedef {object} Item
 * @property {Node} node
 * @property {number} offset Where it starts in a long text node.
 * @property {number} depth
 * @property {string} role
 * @property {string} name
 * @property {LineState} [state]
 * @property {boolean} [inRow]
 * @property {boolean} [isCode] Its line breaks and spaces have a meaning.
 */

/** Longer text is split, so that a snapshot can stop and go on anywhere. */
const RUN_LIMIT = 600;
const ROW_LIMIT = 1000;

/** @param {Item} item @returns {Line} */
function toLine({ node, offset, depth, role, name, state }) {
  const id = idOf(node, offset);
  return state ? [id, depth, role, name, state] : [id, depth, role, name];
}

/** About how many characters it takes to print. @param {Item} item */
const costOf = ({ depth, role, name, state }) =>
  depth * 2 + role.length + name.length + (state?.value?.length ?? 0) + (state?.level ? 20 : 10);

class Lines {
  /** @type {Item[]} */
  items = [];
  /** Characters so far. */
  spent = 0;
  /** @type {Item | null} The text run that is still open. */
  run = null;

  /** @param {Item} item */
  add(item) {
    this.endRun();
    const last = this.items.at(-1);
    // A caption that names the next line says nothing more.
    if (last?.role === "text" && last.name === item.name && item.role !== "text")
      this.#truncate(this.items.length - 1);
    this.#push(item);
  }

  /** @param {Item} item */
  #push(item) {
    this.items.push(item);
    this.spent += costOf(item);
  }

  /** @param {number} length */
  #truncate(length) {
    for (const item of this.items.splice(length)) this.spent -= costOf(item);
  }

  endRun() {
    const { run } = this;
    if (!run) return;
    this.run = null;
    if (!run.isCode) run.name = squash(run.name);
    // A later piece begins with the space at which it was split off.
    else run.name = run.name.replace(run.offset ? /^\s*\n|^ / : /^\s*\n/, "").trimEnd();
    const last = this.items.at(-1);
    const repeats = last && last.role !== "text" && last.name === run.name && last.depth < run.depth;
    if (!repeats) this.#push(run);
  }

  /** Marks a place where lines are left out. @param {Node} node @param {number} depth */
  addMore(node, depth) {
    this.endRun();
    if (this.items.at(-1)?.role !== "more") this.#push({ node, offset: 0, depth, role: "more", name: "" });
  }

  /**
   * Ends the element whose line is at `index`.
   * @param {number} index
   * @param {number[]} cellStarts For a row, the index at which each cell's lines begin.
   */
  close(index, cellStarts) {
    this.endRun();
    const item = this.items[index];
    const count = this.items.length - index - 1;
    if (item.role === "row" && this.#mergeRow(index, cellStarts)) return;
    const outer = this.items[index - 1];
    const repeats = outer?.name === item.name && outer.depth < item.depth && CONTROL_ROLES.has(outer.role);
    const wraps = item.role === "clickable" && (repeats || this.#onlyWraps(index));
    const isIdle =
      GROUPING_ROLES.has(item.role) &&
      !item.name &&
      !item.state &&
      count < (/^(row|listitem)$/.test(item.role) ? 2 : 1);
    if (!wraps && !isIdle) return;
    this.spent -= costOf(this.items.splice(index, 1)[0]);
    for (const inner of this.items.slice(index)) inner.depth--;
  }

  /** Whether a line says just what the controls inside it say. @param {number} index */
  #onlyWraps(index) {
    const { name, depth } = this.items[index];
    const inner = this.items.slice(index + 1).filter((item) => item.depth === depth + 1);
    const names = dense(inner.map((item) => item.name).join(""));
    const same = name.endsWith("…") ? names.startsWith(dense(name.slice(0, -1))) : names === dense(name);
    // A card of several links may lead somewhere itself, which only its cursor shows.
    const idle =
      inner.length === 1 ||
      getComputedStyle(/** @type {Element} */ (this.items[index].node)).cursor !== "pointer";
    return same && idle && inner.every(({ role }) => CONTROL_ROLES.has(role));
  }

  /** Makes one line of a row of plain text. @param {number} index @param {number[]} cellStarts */
  #mergeRow(index, cellStarts) {
    const row = this.items[index];
    const inner = this.items.slice(index + 1);
    const plain = inner.every(
      (item) => item.role === "text" && String(item.state?.flags) === String(row.state?.flags),
    );
    if (row.name || !inner.length || !plain) return false;
    const starts = [index + 1, ...cellStarts.slice(1)];
    const cells = starts.map((start, at) =>
      this.items
        .slice(start, starts[at + 1])
        .map(({ name }) => name)
        .join(" "),
    );
    const name = cells.join(" | ").trim();
    if (name.length > ROW_LIMIT) return false;
    this.#truncate(index);
    this.#push({ ...row, name });
    return true;
  }
}
