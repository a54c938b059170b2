// Embedded documents: which element holds which, and how their coordinates relate.

const SLOT_MESSAGE = "reins-slot:";
const SLOT_PATIENCE_MS = 200;

/** @type {WeakMap<Element, string>} */
const nonceByFrame = new WeakMap();
/** @type {PromiseWithResolvers<string>} The key that this document's parent gave it. */
const givenSlot = Promise.withResolvers();

const EMBEDDER_TAGS = [...FRAME_TAGS, "object"];

/** @param {ShadowRoot[]} roots */
function frameElements(roots = shadowRootsIn(document, { thorough: true })) {
  const light = EMBEDDER_TAGS.flatMap((tag) => [...document.getElementsByTagName(tag)]);
  return [...light, ...roots.flatMap((root) => [...root.querySelectorAll(EMBEDDER_TAGS.join())])].filter(
    isFrame,
  );
}

/** A window's place among its parent's, which both can see across origins. @param {Window} outer @param {Window | null} inner */
function indexedSlot(outer, inner) {
  for (let index = 0; index < outer.length; index++)
    if (outer[index] === inner) return `${index} of ${outer.length}`;
  return null;
}

/**
 * Frames in shadow roots have no index, so each is sent a random key. Only the document in that
 * frame learns it, so no other can claim it.
 * @param {HTMLIFrameElement} frame
 */
function sentSlot(frame) {
  const nonce = nonceByFrame.get(frame) ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
  nonceByFrame.set(frame, nonce);
  frame.contentWindow?.postMessage(SLOT_MESSAGE + nonce, "*");
  return nonce;
}

/** @param {MessageEvent} event */
function receiveSlot(event) {
  const { data, source, isTrusted } = event;
  if (!isTrusted || source !== parent || typeof data !== "string" || !data.startsWith(SLOT_MESSAGE)) return;
  event.stopImmediatePropagation();
  // The prefix keeps a key that the parent's page made up from passing for an index.
  givenSlot.resolve(data);
}

/** @type {Op<"frames">} */
function listFrames() {
  return frameElements().map((frame) => [
    idOf(frame),
    indexedSlot(window, frame.contentWindow) ?? SLOT_MESSAGE + sentSlot(frame),
  ]);
}

/** @type {Op<"slot">} */
function ownSlot() {
  if (window === parent) return null;
  return (
    indexedSlot(parent, window) ?? Promise.race([givenSlot.promise, pause(SLOT_PATIENCE_MS).then(() => null)])
  );
}

/** Where a frame's content starts, and how much it is scaled. @param {HTMLElement} frame */
function contentPlacement(frame) {
  const rect = rectOf(frame);
  const style = getComputedStyle(frame);
  const [scaleX, scaleY] = [rect.width / frame.offsetWidth || 1, rect.height / frame.offsetHeight || 1];
  const x = rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scaleX;
  const y = rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * scaleY;
  return { x, y, scaleX, scaleY };
}

/** @param {HTMLElement} frame @param {Point} point @returns {Point} */
function pointInFrame(frame, point) {
  const { x, y, scaleX, scaleY } = contentPlacement(frame);
  return [(point[0] - x) / scaleX, (point[1] - y) / scaleY];
}

/** @type {AsyncOp<"lift">} */
async function lift({ frame: id, point }) {
  const frame = /** @type {HTMLElement} */ (requireNode(id));
  requireShown(frame);
  /** @returns {Point} */
  const where = () => {
    const { x, y, scaleX, scaleY } = contentPlacement(frame);
    return [x + point[0] * scaleX, y + point[1] * scaleY];
  };
  if (elementAt(where()) !== frame) {
    centrePoint(frame, where);
    await twoFrames();
  }
  const hit = elementAt(where());
  if (hit === frame) return where();
  if (hit && !holds(hit, frame)) throw coveredBy(frame, hit);
  throw new Failure("covered", "that part of the frame is clipped away — open or enlarge what holds it", [
    frame,
  ]);
}
