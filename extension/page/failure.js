// Failures that the worker passes on to the agent.

class Failure extends Error {
  /**
   * @param {PageFailure["code"]} code
   * @param {string} message
   * @param {Node[]} related What the agent would ask about next.
   */
  constructor(code, message, related = []) {
    super(message);
    this.code = code;
    this.related = related;
  }

  /** @returns {PageFailure} */
  report() {
    const lines = this.related.length ? describeAll(this.related) : undefined;
    return { code: this.code, message: this.message, lines };
  }
}

/** A failure that may pass if the page is given time. */
class NotYet extends Failure {}
