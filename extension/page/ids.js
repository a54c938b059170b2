// Ids of nodes. They last as long as the document, and do not keep a node alive.

/** @type {WeakMap<Node, Id>} */
const idByNode = new WeakMap();
/** @type {WeakMap<Node, Map<number, Id>>} Later pieces of a long text node, by offset. */
const idByPiece = new WeakMap();
/** @type {WeakRef<Node>[]} */
const nodeById = [];
/** @type {Map<Id, number>} */
const offsetById = new Map();

/** @param {Node} node */
function idOf(node, offset = 0) {
  const known = offset ? idByPiece.get(node)?.get(offset) : idByNode.get(node);
  if (known) return known;
  const id = nodeById.push(new WeakRef(node));
  if (offset) {
    idByPiece.set(node, (idByPiece.get(node) ?? new Map()).set(offset, id));
    offsetById.set(id, offset);
  } else {
    idByNode.set(node, id);
  }
  return id;
}

/** @param {Id} id */
function liveNode(id) {
  const node = nodeById[id - 1]?.deref();
  return node && bare(node).isConnected && bare(node).ownerDocument === document ? node : null;
}

/** @param {Id} id */
function requireNode(id) {
  const node = liveNode(id);
  if (!node) throw new Failure("stale_ref", "that element is no longer in the page — take a new snapshot");
  return node;
}

/** The element that a reading op is confined to. @param {Id | null} id */
const rootElement = (id) => (id === null ? pageElement() : elementOf(requireNode(id)));
