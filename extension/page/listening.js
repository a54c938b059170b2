// Hears the page's events before its own handlers do.

/**
 * Listens until `signal` aborts.
 * @param {string[]} types @param {(event: Event) => void} listener @param {AbortSignal} signal
 * @param {EventTarget} target
 */
function capture(types, listener, signal, target = window) {
  for (const type of types)
    target.addEventListener(type, listener, { capture: true, passive: false, signal });
}

/** @type {Map<string, { listener: (event: Event) => void, signal: AbortSignal }[]>} By type of event. */
const overhearers = new Map();

/** @param {Event} event */
function passOn(event) {
  for (const { listener, signal } of overhearers.get(event.type) ?? []) if (!signal.aborted) listener(event);
}

/**
 * As `capture` on the window, for what every action listens to. Adding and removing a listener is
 * slow, so one for each type stays until `stopOverhearing`.
 * @param {string[]} types @param {(event: Event) => void} listener @param {AbortSignal} signal
 */
function overhear(types, listener, signal) {
  for (const type of types) {
    // This does nothing the second time, unless `document.open` has dropped every listener.
    addEventListener(type, passOn, true);
    const others = overhearers.get(type)?.filter((other) => !other.signal.aborted) ?? [];
    overhearers.set(type, [...others, { listener, signal }]);
  }
}

function stopOverhearing() {
  for (const type of overhearers.keys()) removeEventListener(type, passOn, true);
  overhearers.clear();
}
