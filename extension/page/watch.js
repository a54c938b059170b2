// Notes the lines around an action, and finds out later which of them changed.

/** A page with more elements is watched only where it is in view. */
const SMALL_PAGE_ELEMENTS = 600;
const WATCH_BUDGET = 12_000;
const WATCHED_TEXT_LIMIT = 3000;
const WATCHED_ADDITIONS = 30;
/** So many changed lines are reported in the page's order. */
const FEW_CHANGES = 15;

/** @param {Item} item */
const contentOf = ({ role, name, state }) => `${role} ${name} ${state ? JSON.stringify(state) : ""}`;

class Watch {
  /** @type {Set<Node>} What the first walk looked at. */
  #seen = new Set();
  /** @type {Set<Element | null>} Parents of which it left children out. */
  #partial = new Set();

  /** @type {Item[] | null} The last walk, if that was of the whole page and no shadow root is in it. */
  whole = null;

  /** @param {Node} target @param {Activity} activity @param {Item[] | null} known A walk that still holds. */
  constructor(target, activity, known) {
    this.added = activity.added;
    if (known) {
      this.before = known;
      return;
    }
    const modal = new Modal();
    const large = hasMoreElementsThan(SMALL_PAGE_ELEMENTS);
    const view = new View([target, ...modal.probes], 0);
    const path = new Set(lineage(target));
    /** @type {Admission} */
    const admission = (node, scope, siblings, lines) => {
      if (siblings.shadow && !this.#seen.has(siblings.shadow)) {
        this.#seen.add(siblings.shadow);
        activity.observe(siblings.shadow);
      }
      const inView = (!large && lines.spent < WATCH_BUDGET / 2) || view.admits(node, scope, siblings, lines);
      const admitted = (inView && lines.spent < WATCH_BUDGET) || (node instanceof Element && path.has(node));
      if (admitted) this.#seen.add(node);
      else this.#partial.add(scope.element);
      return admitted;
    };
    this.before = Watch.#walk(modal, admission, pageElement());
  }

  /** @param {Modal} modal @param {Admission} admission @param {Element | null} root */
  static #walk(modal, admission, root) {
    return new Walk({ modal, admission, textLimit: WATCHED_TEXT_LIMIT }).run(root).lines.items;
  }

  /** Walks the same part of the page again, and whatever is new. */
  #after() {
    const modal = new Modal();
    const unvisited = new Set(this.added);
    let isWhole = !this.#partial.size && !hasMoreElementsThan(SMALL_PAGE_ELEMENTS);
    /** @type {Admission} */
    const admission = (node, scope, siblings, lines) => {
      isWhole &&= !siblings.shadow && lines.spent < WATCH_BUDGET / 2;
      if (this.added.size) unvisited.delete(node);
      if (this.#seen.has(node)) return true;
      return lines.spent < WATCH_BUDGET * 2 && (!this.#partial.has(scope.element) || this.added.has(node));
    };
    const items = Watch.#walk(modal, admission, pageElement());
    // Copied, since the lines of a report are added to.
    this.whole = isWhole ? items.map((item) => ({ ...item, state: item.state && { ...item.state } })) : null;
    if (!this.#partial.size) return items;
    const listed = new Set(items.map(({ node }) => node));
    for (const node of unvisited
      .values()
      .filter((late) => bare(late).isConnected)
      .take(WATCHED_ADDITIONS)) {
      const root = elementOf(node);
      if (!root || this.#seen.has(root)) continue;
      const fresh = new Walk({ modal, budget: WATCH_BUDGET / WATCHED_ADDITIONS }).run(root).lines.items;
      for (const item of fresh)
        if (!listed.has(item.node) && (node === root || item.role === "text")) items.push(item);
      for (const item of fresh) listed.add(item.node);
    }
    return items;
  }

  /** The lines that differ. */
  changes() {
    const all = this.#after();
    /** @param {Item[]} items @param {Item[]} others */
    const missingFrom = (items, others) => {
      const byNode = Map.groupBy(others, ({ node }) => node);
      return items.filter(
        (item) =>
          !byNode
            .get(item.node)
            ?.some((other) => other.offset === item.offset && contentOf(other) === contentOf(item)),
      );
    };
    const [before, after] = [missingFrom(this.before, all), missingFrom(all, this.before)];
    const known = new Set(before.map(({ node }) => node));
    addNear(
      after.filter(({ node }) => !known.has(node)),
      all,
    );
    if (after.length <= FEW_CHANGES) return { before, after };
    // A closing dialog uncovers the whole page, and a capped report must still have what is news.
    const isNews = (/** @type {Item} */ { node }) =>
      this.added.has(node) || lineage(node).some((outer) => this.added.has(outer));
    const { news = [], rest = [] } = Object.groupBy(after, (item) => (isNews(item) ? "news" : "rest"));
    return { before, after: [...news, ...rest] };
  }
}
