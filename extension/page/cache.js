// Remembers slow answers about the page for as long as the page cannot have changed.

/**
 * A map that empties itself when the current run of script ends.
 * @template Key, Value
 * @extends {Map<Key, Value>}
 */
class TurnCache extends Map {
  /** @param {Key} key @param {Value} value */
  keep(key, value) {
    if (!this.size) queueMicrotask(() => this.clear());
    this.set(key, value);
    return value;
  }
}
