// What the worker asks of the page script, and what it gets back. The worker's side is
// `extension/worker/src/page/protocol.rs`.
//
// The worker injects the script once into a document and opens a port to it. It posts
// `{call, op, args}` (`args` is JSON text) and is answered with `{call, ok}` or `{call, error}`.
// Both are JSON text too, except that the `text` op gives its parts as they are.
// Calls overlap. One document never reads another, even of its own origin: the worker asks each
// frame by itself, if the policy allows. Positions are CSS pixels in this document's viewport.

/** An element or text node. Ids count up from 1 in each document and are never reused. */
type Id = number;
type Point = [x: number, y: number];
type Box = [x: number, y: number, width: number, height: number];

/**
 * One line of a snapshot. `role` is an ARIA role, or `text` (a run of text), `clickable` or
 * `draggable` (no role, but reacts), `iframe` (any embedded document), or `more` (lines left out
 * here; its Id is where they start).
 */
type Line = [id: Id, depth: number, role: string, name: string, state?: LineState];

/** Only what applies is present. */
interface LineState {
  /** Never the content of a secret field. */
  value?: string;
  /** A password or card field that holds something. */
  masked?: true;
  checked?: boolean | "mixed";
  pressed?: boolean | "mixed";
  expanded?: boolean;
  level?: number;
  /** A select's option labels: the first 25, and how many there are. */
  options?: string[];
  optionCount?: number;
  /** Nearby text, for a control that its name does not tell from its neighbours. */
  near?: string;
  /** Printed as they are: `disabled`, `focused`, `selected`, `readonly`, `required`, `invalid`,
   * `scrollable`, `covered`, `clipped`, and an input's type where the role hides it (`date`). */
  flags?: string[];
}

type Locator =
  | { id: Id }
  | { selector: string }
  | { role: { role: string; name: string | null } }
  | { label: string }
  | { point: Point }
  /** Whatever has the keyboard, or the body. */
  | "focused"
  /** The page as a whole. */
  | "page";

/** `message` is one line with the cause and the next step. It never repeats a secret. */
interface PageFailure {
  code:
    | "not_found"
    | "ambiguous_target"
    | "invalid_selector"
    | "stale_ref"
    | "not_visible"
    | "not_enabled"
    | "not_stable"
    | "covered"
    | "not_editable"
    | "invalid_value"
    | "no_effect"
    | "timeout"
    | "internal";
  message: string;
  /** What the agent would ask next: the matches, the nearest elements, the cover, the options. */
  lines?: Line[];
}

type Action =
  /** Aim the pointer; the worker then sends real input. `hover` and `drop` accept a disabled target. */
  | { kind: "click" | "hover" | "drag" | "drop" }
  /** As `click`, unless the state is already right. Fails on what cannot toggle that way. */
  | { kind: "check"; checked: boolean }
  /** Focus an editable target for real keys. The caret stays if it had the focus, else goes last. */
  | { kind: "type"; text: string }
  /** Focus any target for real keys. */
  | { kind: "press" }
  | { kind: "fill"; value: string }
  | { kind: "select"; values: string[] }
  | { kind: "upload"; files: { name: string; mime: string; base64: string }[] }
  /** With neither, bring the target into view. With one, scroll its box, or the page's main one. */
  | { kind: "scroll"; by: Point | null; to: "top" | "bottom" | null };

interface Acted {
  target: Line;
  /**
   * What is left for the worker. `pointer`: send mouse input at `point`. `keys`: send keys.
   * `insert`: the old content is selected; insert the value as real input. `frame`: the point or
   * the focus lies in the embedded document `target`, and nothing was done. `done`: nothing.
   */
  next: "pointer" | "keys" | "insert" | "frame" | "done";
  /** With `frame`, in the embedded document's coordinates. */
  point?: Point;
  /** A fact for the reply, such as `already checked` or `at the bottom (1200 of 1200)`. */
  note?: string;
  /** With `done`, which saves the worker a call. */
  settled?: Settled;
}

interface Settled {
  /**
   * The watched lines before and after the action, both empty if they are the same. The two
   * cover the same part of the page, so a line in only one really came or went.
   */
  before: Line[];
  after: Line[];
  /** The pointer's events would have gone to another element, so they were swallowed. */
  missed?: true;
  /** The action did not do what it was asked: the value read back differs, the box did not toggle. */
  failure?: PageFailure;
  /** Fields whose validation stopped a submit, each with the browser's message. */
  invalid?: [Line, string][];
  /** The document began to leave. */
  leaving?: true;
  /** The patience ran out while the page was still changing. */
  busy?: true;
  /** The address, if it changed within this document. */
  url?: string;
}

interface Ops {
  /** `status` is the HTTP status of the document's own response, or 0. */
  about(args: {}): { url: string; title: string; status: number };

  /**
   * Lines in reading order, without `root`'s surroundings if it is given. The walk stops soon
   * after `budget` characters (a line counts its name, value and role plus 10), and `next` is then
   * where `from` goes on. With a budget and neither `root` nor `from`, a page that does not fit
   * starts from what is in view. `all` adds what is covered or clipped, marked. `interactive`
   * keeps controls and frames only. `find` keeps frames, and the lines that hold a phrase (any
   * case, across elements) with their ancestors.
   */
  snapshot(args: {
    root: Id | null;
    from: Id | null;
    budget: number | null;
    all: boolean;
    interactive: boolean;
    find: string | null;
  }): { lines: Line[]; next: Id | null; url: string; title: string };

  /** Rendered text, as `innerText` lays it out but through shadow roots. An Id is a frame's place. */
  text(args: { root: Id | null }): (string | Id)[];

  /**
   * Rendered content for Markdown. A string is text, with white space collapsed outside `pre`; an
   * Id is a frame's place; an array opens an element and `null` closes it. Tags: h1 to h6, p (any
   * other block), br, hr, ul, ol, li, pre, code, strong, em, blockquote, table, tr, td (th too),
   * a (with its absolute address), img (with its alt text).
   */
  outline(args: { root: Id | null }): (string | Id | [tag: string, detail?: string] | null)[];

  /**
   * The first 10 matches, through open and closed shadow roots. Names and labels match whole, in
   * any case, or else in part (`partial`). With no match, `nearest` has up to 5 like it.
   */
  find(args: { locator: Locator }): { matches: Line[]; count: number; partial: boolean; nearest: Line[] };

  /**
   * Waits up to `patience` ms for exactly one target that is attached, visible, still, enabled and
   * under the pointer, as far as the action needs that. Then prepares or performs the action. With
   * `watch`, first notes the lines that `settle` compares. `drop` keeps the watch of its `drag`.
   */
  act(args: { locator: Locator; action: Action; patience: number; watch: boolean }): Acted;

  /**
   * Verifies the last action, and reports what changed since it began. Returns at once unless the
   * page is still changing, and within `patience` ms. A second call compares with the same start.
   */
  settle(args: { patience: number }): Settled;

  /** Resolves once the condition holds in this document, with the match if there is one. */
  wait(args: {
    until: { visible: Locator } | { present: Locator } | { hidden: Locator } | { text: string };
    patience: number;
  }): Line | null;

  /** Ends the `wait` or `act` with that call number, if it is still waiting. */
  cancel(args: { call: number }): null;

  /**
   * Every embedded document's element, rendered or not, with a key that `slot` gives inside that
   * document. No page may be able to make one frame pass for another.
   */
  frames(args: {}): [id: Id, slot: string][];
  slot(args: {}): string | null;

  /**
   * Turns a point in a frame into one in this document, scrolling to it if need be. Fails with
   * `covered` unless the frame is what the pointer would hit there.
   */
  lift(args: { frame: Id; point: Point }): Point;

  /**
   * Geometry for a screenshot; changes nothing. `frames` has each painted frame's outer box (the
   * whole page if a reflection may draw it elsewhere) and the origin of its content. `secrets` are
   * filled secret fields whose text is legible. `marks` are the controls in view (anywhere, for
   * `page`).
   */
  layout(args: { target: Id | null; marks: "none" | "view" | "page" }): {
    viewport: Box;
    page: Point;
    pixelRatio: number;
    target: Box | null;
    frames: [id: Id, outer: Box, origin: Point][];
    secrets: Box[];
    marks: [Line, Box][];
  };

  /**
   * For a frame that takes no input: swallows every real pointer, key and text event until it is
   * lowered, the port closes or `patience` ms pass. Returns whether it has swallowed a press or a
   * key since it was raised.
   */
  shield(args: { raised: boolean; patience: number }): boolean;
}
// `layout().viewport` is [scrollX, scrollY, innerWidth, innerHeight]; `page` is the scroll size.
