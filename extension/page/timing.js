// Waiting, in ways that also end in a background tab.

/** Changes that no observer reports, such as a style rule or a new shadow root, are polled for. */
const BACKSTOP_MS = 100;
const FRAME_TIMEOUT_MS = 50;
const ALL_MUTATIONS = { subtree: true, childList: true, attributes: true, characterData: true };
const CHANGE_EVENTS = ["transitionend", "animationend", "toggle", "load", "input"];

const taskChannel = new MessageChannel();
/** @type {(() => void)[]} */
const taskQueue = [];
taskChannel.port1.onmessage = () => taskQueue.shift()?.();

/** Resolves after the tasks that are already queued. Unlike a timer, it is never throttled. @returns {Promise<void>} */
function nextTask() {
  return new Promise((resolve) => {
    taskQueue.push(resolve);
    taskChannel.port2.postMessage(null);
  });
}

/** @param {number} ms @returns {Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** A hidden tab has no frames, and a frame out of view may have none. */
function nextFrame() {
  if (document.hidden) return nextTask();
  return Promise.race([new Promise(requestAnimationFrame), pause(FRAME_TIMEOUT_MS)]);
}

async function twoFrames() {
  await nextFrame();
  await nextFrame();
}

/** Resolves when the page may have changed, or after `ms`. @param {number} ms @param {AbortSignal} signal */
async function nextChange(ms, signal) {
  const { promise, resolve } = Promise.withResolvers();
  const listening = new AbortController();
  const observer = new MutationObserver(resolve);
  for (const root of [document, ...shadowRootsIn(document)]) observer.observe(root, ALL_MUTATIONS);
  capture(CHANGE_EVENTS, resolve, listening.signal, document);
  capture(["abort"], resolve, listening.signal, signal);
  const timer = setTimeout(resolve, ms);
  await promise;
  clearTimeout(timer);
  observer.disconnect();
  listening.abort();
  // Leaves the timer's task, since a background tab slows a chain of timers to one a minute.
  await nextTask();
}

/**
 * Tries again whenever the page changes, for as long as the failure is one that may pass.
 * @template T
 * @param {() => T | Promise<T>} attempt @param {number} patience @param {AbortSignal} signal
 */
async function persist(attempt, patience, signal) {
  const deadline = performance.now() + patience;
  for (;;) {
    if (signal.aborted) throw new Failure("timeout", "the wait was cancelled");
    const began = performance.now();
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof NotYet) || performance.now() >= deadline) throw error;
    }
    const cost = performance.now() - began;
    const changed = nextChange(Math.min(BACKSTOP_MS + cost * 4, deadline - performance.now()), signal);
    // A large page that changes all the time must still get most of its own thread.
    await Promise.all([changed, cost > 4 && pause(Math.min(cost * 2, deadline - performance.now()))]);
  }
}
