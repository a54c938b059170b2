// The `shield` op, which keeps real input out of a frame.

const SHIELD_PRESSES = [
  "pointerdown",
  "mousedown",
  "touchstart",
  "keydown",
  "beforeinput",
  "paste",
  "cut",
  "drop",
];
const SHIELD_OTHERS =
  `pointerup mouseup click auxclick dblclick contextmenu pointermove mousemove pointerover mouseover
  pointerenter mouseenter touchend wheel keypress keyup textInput compositionstart compositionupdate
  compositionend copy dragstart dragenter dragover`.split(/\s+/);

/** @type {{ lowered: AbortController, struck: boolean } | null} */
let currentShield = null;

/** @type {Op<"shield">} */
function shield({ raised, patience }, _cancelled, closed) {
  const previous = currentShield;
  previous?.lowered.abort();
  currentShield = null;
  if (raised) {
    const state = { lowered: new AbortController(), struck: false };
    const signal = AbortSignal.any([state.lowered.signal, closed, AbortSignal.timeout(patience)]);
    /** @param {Event} event */
    const block = (event) => {
      if (!event.isTrusted) return;
      swallow(event);
      state.struck ||= SHIELD_PRESSES.includes(event.type);
    };
    capture([...SHIELD_PRESSES, ...SHIELD_OTHERS], block, signal);
    currentShield = state;
  }
  return previous?.struck ?? false;
}
