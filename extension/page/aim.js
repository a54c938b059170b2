// Finds a point at which the pointer really hits a target.

/** Places to try in a box, as fractions of its size. @type {Point[]} */
const AIM_SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.04, 0.15],
  [0.96, 0.15],
  [0.04, 0.85],
  [0.96, 0.85],
];
const AIMED_RECTS = 4;
const MOVING_STYLES =
  /^(transform|translate|scale|rotate|left|right|top|bottom|inset|margin|padding|grid|flex|visibility|display|(max|min)?(width|height))/i;
/** @type {ScrollLogicalPosition[]} A sticky bar may cover the target at one place and not at another. */
const ALIGNMENTS = ["center", "end", "start"];

/** @param {Node} node */
function requireShown(node) {
  if (isShown(node)) return;
  const around = lineage(parentOf(node)).find((element) => !isPageBox(element) && isShown(element));
  const advice = around
    ? "hover over or open what holds it, listed below"
    : "take a snapshot to see what is there";
  throw new NotYet("not_visible", `the target is not visible — ${advice}`, around ? [around] : []);
}

/** @param {Node} node */
function requireEnabled(node) {
  const control = controlOf(node);
  if (isDisabled(control))
    throw new NotYet("not_enabled", "the target is disabled — do what enables it first", [control]);
}

/** The failure for a target under `hit`, naming the whole banner or dialog. @param {Node} target @param {Element} hit */
function coveredBy(target, hit) {
  const apart = [...lineage(hit)].filter((element) => !holds(element, target));
  const cover =
    apart.findLast((element) => getComputedStyle(element).position !== "static") ?? apart[0] ?? hit;
  // A backdrop says nothing, but all that is still within reach is the dialog on it.
  const backdrop = !wordsOf(cover) && new Modal().blocks(target);
  const { items } = new Walk({ budget: 300 }).run(backdrop ? pageElement() : cover).lines;
  const whole =
    (backdrop && items.find(({ role }) => role.endsWith("dialog"))) ||
    (backdrop && items[0]) ||
    itemOf(cover);
  const id = attr(cover, "id");
  const kind = whole.role === "generic" ? tagOf(cover) + (id ? `#${shorten(id, 40)}` : "") : whole.role;
  const called = `${kind} ${quote(whole.name || wordsOf(whole.node))}`;
  const related = new Set([whole.node, ...items.filter(isInteractive).map(({ node }) => node)]);
  return new NotYet(
    "covered",
    `the target is covered by ${called} — close or move that first`,
    [...related].slice(0, 6),
  );
}

/** Whether input that lands on `hit` goes to `target`. @param {Node} target @param {Element | null} hit */
function reaches(target, hit) {
  const element = /** @type {Element} */ (elementOf(target));
  // Text that is slotted straight into a shadow root is hit as its host.
  if (hit && (holds(element, hit) || (target instanceof Text && hit === target.parentNode))) return true;
  if (hit && hit === bare(element).parentNode && element instanceof HTMLSlotElement) return true;
  const control = hit && controlOf(hit);
  return (
    control === element ||
    (control !== null && element instanceof HTMLLabelElement && element.control === control)
  );
}

/**
 * Looks for a point without scrolling. A point on a control inside the target is the last resort.
 * @param {Node} target
 * @param {(hit: Element) => boolean} seesThrough
 * @returns {{ point?: Point, hit?: Element }}
 */
function probe(target, seesThrough) {
  /** @type {{ point?: Point, hit?: Element }} */
  let best = {};
  const own = controlOf(target);
  for (const rect of surfacesOf(target).flatMap((surface) => rectsOf(surface).slice(0, AIMED_RECTS))) {
    const area = intersect(rect, viewArea());
    if (isSpeck(area)) continue;
    for (const [across, down] of AIM_SPOTS) {
      /** @type {Point} */
      const point = [
        area.left + (area.right - area.left) * across,
        area.top + (area.bottom - area.top) * down,
      ];
      const hit = elementAt(point);
      if (!hit) continue;
      if (!reaches(target, hit) && !seesThrough(hit)) {
        best.hit ??= hit;
        continue;
      }
      const control = controlOf(hit);
      if (control === own || !CONTROL_ROLES.has(roleOf(control))) return { point, hit };
      if (!best.point) best = { point, hit };
    }
  }
  return best;
}

/** @param {Node} node @param {ScrollLogicalPosition} block @returns {boolean} Whether it moved. */
function bringIntoView(node, block) {
  const before = rectOf(node);
  const boxed = lineage(node).find((element) => bare(element).getClientRects().length);
  if (boxed) bare(boxed).scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  // Text may be anywhere in a tall parent.
  if (node instanceof Text && !overlaps(rectOf(node), viewArea()))
    centrePoint(node, () => centreOf(rectsOf(node)[0] ?? before));
  const after = rectOf(node);
  return after.top !== before.top || after.left !== before.left;
}

/** Scrolls each box around `node` until a point on it is in the middle. @param {Node} node @param {() => Point} where */
function centrePoint(node, where) {
  /** @param {Element | Window} box @param {Area} area */
  const centre = (box, area) => {
    const [[x, y], [midX, midY]] = [where(), centreOf(area)];
    box.scrollBy({
      left: x < area.left || x >= area.right ? x - midX : 0,
      top: y - midY,
      behavior: "instant",
    });
  };
  for (const box of lineage(parentOf(node))) {
    if (box !== document.scrollingElement && isScrollable(box)) centre(bare(box), rectOf(box));
  }
  centre(window, viewArea());
}

/** The browser routes input between frames by what it last drew. */
async function awaitHitTestData() {
  if (window !== top || window.length || frameElements(shadowRootsIn(document)).length) await twoFrames();
}

/** @param {Node} node */
function isAnimated(node) {
  const running = document
    .getAnimations()
    .concat(rootOf(node) === document ? [] : rootOf(node).getAnimations());
  return running.some((animation) => {
    const subject = subjectOf(animation, MOVING_STYLES);
    return subject && holds(subject, node);
  });
}

/** The element on which a running animation changes such a style. @param {Animation} animation @param {RegExp} styles */
function subjectOf({ effect, playState }, styles) {
  if (playState !== "running" || !(effect instanceof KeyframeEffect) || effect.pseudoElement) return null;
  const keys = effect.getKeyframes().flatMap(Object.keys);
  return keys.some((key) => styles.test(key)) ? effect.target : null;
}

/** @param {Node} node */
async function requireStill(node) {
  const [x, y] = centreOf(rectOf(node));
  await twoFrames();
  const [laterX, laterY] = centreOf(rectOf(node));
  if (Math.hypot(laterX - x, laterY - y) > 0.5)
    throw new NotYet("not_stable", "the target keeps moving — wait for it to stop", [node]);
}

/**
 * @param {Node} target
 * @param {boolean} wary Whether the last aim missed, which is the only sign of movement by script.
 * @param {(hit: Element) => boolean} seesThrough
 * @returns {Promise<{ point: Point, hit: Element }>}
 */
async function aim(target, wary, seesThrough) {
  requireShown(target);
  if (wary || isAnimated(target)) await requireStill(target);
  let found = probe(target, seesThrough);
  const cover = found.hit;
  for (const alignment of ALIGNMENTS) {
    if (found.point) break;
    const surface = surfacesOf(target).at(-1) ?? target;
    if (bringIntoView(surface, alignment)) await awaitHitTestData();
    found = probe(target, seesThrough);
    if (!found.point && new Modal().blocks(target)) break;
  }
  const { point, hit = cover } = found;
  if (point && hit) return { point, hit };
  if (hit && !holds(hit, target) && isVisible(target)) throw coveredBy(target, hit);
  const cause = hit
    ? "is clipped away, inert or ignores the pointer"
    : "lies outside the page's view and cannot be scrolled to";
  throw new NotYet("not_visible", `the target ${cause} — open what holds it first`, [target]);
}
