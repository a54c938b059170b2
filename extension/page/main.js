// Answers the worker's calls. The build puts this file last.

/**
 * @template {keyof Ops} Name
 * @typedef {(args: Parameters<Ops[Name]>[0], cancelled: AbortSignal, closed: AbortSignal) =>
 *   ReturnType<Ops[Name]> | Promise<ReturnType<Ops[Name]>>} Op
 */

/**
 * @template {keyof Ops} Name
 * @typedef {(...args: Parameters<Op<Name>>) => Promise<ReturnType<Ops[Name]>>} AsyncOp
 */

/** @type {Op<"about">} */
function about() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return { url: location.href, title: document.title, status: entry?.responseStatus ?? 0 };
}

/** @param {unknown} error @returns {PageFailure} */
function reportOf(error) {
  if (error instanceof Failure) return error.report();
  return {
    code: "internal",
    message: `the page script failed (${shorten(squash(String(error)), 200)}) — reload the page`,
  };
}

/** @param {chrome.runtime.Port} port */
function serve(port) {
  const closed = new AbortController();
  /** @type {Map<number, AbortController>} */
  const running = new Map();
  /** @type {{ [Name in keyof Ops]: Op<Name> }} */
  const ops = {
    about,
    snapshot,
    text: renderedText,
    outline,
    find: findMatches,
    act,
    settle,
    wait: waitUntil,
    cancel: ({ call }) => running.get(call)?.abort() ?? null,
    frames: listFrames,
    slot: ownSlot,
    lift,
    layout,
    shield,
  };

  port.onDisconnect.addListener(() => {
    // Reading the error keeps a page that enters the back-forward cache from logging it.
    void chrome.runtime.lastError;
    closed.abort();
    for (const call of running.values()) call.abort();
  });

  port.onMessage.addListener(
    async (/** @type {{ call: number, op: keyof Ops, args: string }} */ { call, op, args }) => {
      const cancelled = new AbortController();
      running.set(call, cancelled);
      let answer;
      try {
        const result = await ops[op](JSON.parse(args), cancelled.signal, closed.signal);
        // Many small values cross into WebAssembly faster as JSON text, and a few long ones without.
        answer = { ok: op === "text" ? result : toJson(result) };
      } catch (error) {
        answer = { error: toJson(reportOf(error)) };
      }
      running.delete(call);
      if (!closed.signal.aborted) port.postMessage({ call, ...answer });
    },
  );
}

// After the extension is reloaded this copy is cut off, and the next injection replaces it.
Object.assign(globalThis, { reinsAlive: () => Boolean(chrome.runtime?.id) });
chrome.runtime.onConnect.addListener(serve);
rememberPasswords(document);
if (window !== parent) addEventListener("message", receiveSlot, true);
