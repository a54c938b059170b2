// The `scroll` action.

/** The box that a wheel over `node` would move. @param {Node} node */
function scrollBoxOf(node) {
  const page = document.scrollingElement ?? document.documentElement;
  /** @param {Node | null} start */
  const around = (start) =>
    lineage(start).find((element) => element !== page && isScrollable(element) && hasOwnScroll(element));
  if (node !== pageElement()) return around(node) ?? page;
  const middle = around(elementAt(centreOf(viewArea())));
  const pageMoves = page.scrollHeight > page.clientHeight + 1 || page.scrollWidth > page.clientWidth + 1;
  if (pageMoves && !(middle && new Modal().cover)) return page;
  /** @param {Element} box */
  const sizeOf = (box) => bare(box).clientWidth * bare(box).clientHeight;
  return (
    middle ??
    queryDeep("body *")
      .filter((box) => isScrollable(box))
      .sort((a, b) => sizeOf(b) - sizeOf(a))[0] ??
    page
  );
}

/** The body's overflow belongs to the page, unless the root element sets its own. @param {Element} element */
const hasOwnScroll = (element) =>
  element !== document.body || getComputedStyle(document.documentElement).overflow !== "visible";

/** @param {Node} node @param {Point | null} by @param {"top" | "bottom" | null} to @returns {string} Where it ended. */
function scrollTarget(node, by, to) {
  if (!by && !to) {
    return bringIntoView(node, "center") ? "scrolled into view" : "already in view";
  }
  const box = bare(scrollBoxOf(node));
  const [left, top] = [box.scrollLeft, box.scrollTop];
  if (by) box.scrollBy({ left: by[0], top: by[1], behavior: "instant" });
  else box.scrollTo({ top: to === "top" ? -box.scrollHeight : box.scrollHeight, behavior: "instant" });
  const moved = left !== box.scrollLeft || top !== box.scrollTop;

  const sideways = by !== null && by[0] !== 0 && by[1] === 0;
  const at = Math.round(Math.abs(sideways ? box.scrollLeft : box.scrollTop));
  const end = sideways ? box.scrollWidth - box.clientWidth : box.scrollHeight - box.clientHeight;
  if (end <= 0) return "nothing to scroll";
  const [first, last] = sideways ? ["start", "end"] : ["top", "bottom"];
  const place =
    at === 0
      ? `at the ${first} (0 of ${end})`
      : at >= end - 1
        ? `at the ${last} (${at} of ${end})`
        : `at ${at} of ${end}`;
  return moved ? place : `already ${place}`;
}
