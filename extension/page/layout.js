// The `layout` op: geometry for screenshots.

/** Whether its pixels may also be drawn outside its own box. @param {Element} element */
function isReflected(element) {
  return lineage(element).some((outer) => {
    const style = getComputedStyle(outer);
    return style.getPropertyValue("-webkit-box-reflect") !== "none" || style.filter.includes("url(");
  });
}

/** @param {"view" | "page"} extent @returns {[Line, Box][]} */
function controlMarks(extent) {
  const modal = new Modal();
  const admission = extent === "view" ? new View(modal.probes, 0).admits : undefined;
  const { items } = new Walk({ modal, interactive: true, admission }).run(pageElement()).lines;
  return items.flatMap((item) => {
    const rect = surfacesOf(item.node)
      .map(rectOf)
      .find((surface) => !isSpeck(surface));
    if (!rect || item.role === "iframe" || (extent === "view" && !overlaps(rect, viewArea()))) return [];
    return [/** @type {[Line, Box]} */ ([toLine(item), toBox(rect)])];
  });
}

/** @type {Op<"layout">} */
function layout({ target, marks }) {
  const node = target === null ? null : requireNode(target);
  if (node) requireShown(node);
  const { scrollWidth = innerWidth, scrollHeight = innerHeight } =
    document.scrollingElement ?? document.documentElement ?? {};
  /** @type {Box} */
  const wholePage = [
    -scrollX,
    -scrollY,
    Math.max(scrollWidth, innerWidth),
    Math.max(scrollHeight, innerHeight),
  ];
  /** @param {Element} element */
  const paintedBox = (element) => (isReflected(element) ? wholePage : toBox(rectOf(element)));
  const roots = shadowRootsIn(document, { thorough: true });
  const legible = queryDeep("input:not([type=password]), textarea", document, roots).filter(
    (field) => isField(field) && field.value && isSecret(field) && !isDrawnAsDots(field) && isRendered(field),
  );
  return {
    viewport: [scrollX, scrollY, innerWidth, innerHeight],
    page: [scrollWidth, scrollHeight],
    pixelRatio: devicePixelRatio,
    target: node && toBox(rectOf(surfacesOf(node)[0])),
    frames: frameElements(roots)
      .filter(isRendered)
      .map((frame) => {
        const { x, y } = contentPlacement(frame);
        return [idOf(frame), paintedBox(frame), [x, y]];
      }),
    secrets: legible.map(paintedBox),
    marks: marks === "none" ? [] : controlMarks(marks),
  };
}
