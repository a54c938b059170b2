// reins beside agent-browser.

import { writeFileSync } from "node:fs";
import { join } from "node:path";

import { todoMvc } from "../realworld/packages.js";
import { scratchFolder } from "../support/cleanup.js";
import { docs, form, server, tableOf } from "./pages.js";
import { alternate, median, ms, table, times } from "./timing.js";
import { startPeer, startReins } from "./tools.js";

const scratch = scratchFolder().path;
const SLOW = 5;
const MEDIUM = 11;
const VEC = `${docs}std/vec/struct.Vec.html`;
const words = (line) => line.split(" ");
const after = (before, args) => ({ before: words(before), args: words(args) });

function saved(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

async function withBoth(run) {
  const [ours, peer] = [await startReins(), await startPeer()];
  await ours.run("open", form);
  const visit = (url) => Promise.all([ours.run("nav", url), peer.run("open", url)]);
  /** Each side is a command line, or a job without its tool. Returns both medians. */
  const race = (ourJob, peerJob, runs = 151) => {
    const job = (tool, given) => ({ tool, ...(given.args ? given : { args: words(given) }) });
    return alternate([job(ours, ourJob), job(peer, peerJob)], runs);
  };
  await run({ ours, peer, visit, race }).finally(() => Promise.all([ours.close(), peer.close()]));
}

export const targets = () =>
  withBoth(async ({ visit, race }) => {
    const row = table("Targets", "Command", "reins", "agent-browser", "Faster by", "Target");
    const ratios = [];
    const measure = async (name, target, ...jobs) => {
      const [ours, peer] = await race(...jobs);
      ratios.push(peer / ours);
      row(
        name,
        ms(ours),
        ms(peer),
        times(peer / ours),
        `${target}x${peer / ours < target ? " (missed)" : ""}`,
      );
    };
    const picture = join(scratch, "picture.png");

    await visit(form);
    await measure("`tabs`", 1.1, "tabs", "tab list");
    await measure("`eval 1`", 1.2, "eval 1", "eval 1");
    await measure("`snapshot`, small form", 1.8, "snapshot", "snapshot");
    await measure("`click`, with its report", 1.5, "click --selector #save", "click #save");
    await measure(
      "`fill`",
      1.5,
      after("fill --selector #name --value old", "fill --selector #name --value Ada"),
      after("fill #name old", "fill #name Ada"),
    );
    await measure("`screenshot`", 1.1, `screenshot --out ${picture}`, `screenshot ${picture}`, 41);
    await visit(VEC);
    await measure("`snapshot --all`, `Vec` page", 10, "snapshot --all", "snapshot", SLOW);
    await measure("`text --all`, `Vec` page", 0.9, "text --all", "get text body", 31);
    const mean = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
    row("**Geometric mean**", "", "", `**${times(mean)}**`, `2x${mean < 2 ? " (missed)" : ""}`);
    await measure("`snapshot` as each defaults, `Vec` page", 50, "snapshot", "snapshot", SLOW);
  });

/** The least that an extension can do for a target: one call to the page, with no look at it. */
export const floors = () =>
  withBoth(async ({ visit, race }) => {
    const row = table("Floors", "For", "reins runs only", "reins", "agent-browser", "Faster by");
    const measure = async (name, what, ...jobs) => {
      const [ours, peer] = await race(...jobs);
      row(name, what, ms(ours), ms(peer), times(peer / ours));
    };
    const insert = (text) =>
      `eval document.getElementById('name').select();document.execCommand('insertText',false,'${text}')`;

    await visit(form);
    await measure("`eval 1`", "`Runtime.evaluate`", 'cdp Runtime.evaluate {"expression":"1"}', "eval 1");
    await measure(
      "`fill`",
      "`select()` and `insertText`",
      after(insert("old"), insert("Ada")),
      after("fill #name old", "fill #name Ada"),
    );
    await visit(VEC);
    await measure("`text --all`", "`innerText`", "eval document.body.innerText", "get text body", 31);
  });

export const commands = () =>
  withBoth(async ({ visit, race }) => {
    const row = table("Other commands and pages", "Command", "reins", "agent-browser", "Faster by");
    const measure = async (name, ...jobs) => {
      const [ours, peer] = await race(jobs[0], jobs[1], jobs[2] ?? 31);
      row(name, ms(ours), ms(peer), times(peer / ours));
    };
    const rested = (args) => ({ rest: 200, args: words(args) });
    const file = saved("upload.txt", "upload");
    const out = join(scratch, "out");

    await visit(form);
    for (const [name, ...jobs] of [
      [
        "`type`, 11 keys",
        after("fill --selector #name --value a", "type --selector #name --text Ada-Hopper."),
        after("fill #name a", "type #name Ada-Hopper."),
      ],
      ["`click` after 200 ms of quiet", rested("click --selector #save"), rested("click #save")],
      ["`press`", "press --key ArrowLeft", "press ArrowLeft"],
      [
        "`select`",
        after("select --selector #plan --value Free", "select --selector #plan --value Team"),
        after("select #plan Free", "select #plan Team"),
      ],
      [
        "`check`",
        after("uncheck --selector #terms", "check --selector #terms"),
        after("uncheck #terms", "check #terms"),
      ],
      [
        "`hover`",
        after("hover --selector #name", "hover --selector #save"),
        after("hover #name", "hover #save"),
      ],
      ["`drag`", "drag --selector #card --to-selector #bin", "drag #card #bin", MEDIUM],
      ["`upload`", `upload --selector #photo --file ${file}`, `upload #photo ${file}`],
      ["`scroll`", after("scroll --to top", "scroll --by 0,300"), after("scroll up 300", "scroll down 300")],
      ["`wait`", "wait --selector #save", "wait #save"],
      ["`text`", "text", "get text body"],
      ["`console`", "console", "console"],
      ["`network`", "network", "network requests"],
      ["`pdf`", `pdf --out ${out}.pdf`, `pdf ${out}.pdf`, MEDIUM],
      ["`download`", "download --selector #file", `download #file ${out}.txt`, MEDIUM],
      ["`nav`, which also gives a snapshot", `nav ${form}`, `open ${form}`, MEDIUM],
      [
        "first `snapshot` of a new page",
        after(`nav ${form} --quiet`, "snapshot"),
        after(`open ${form}`, "snapshot"),
        MEDIUM,
      ],
      [
        "first `click` on a new page",
        after(`nav ${form} --quiet`, "click --selector #save"),
        after(`open ${form}`, "click #save"),
        MEDIUM,
      ],
      [
        "first `text --all` of the `Vec` page",
        after(`nav ${VEC}`, "text --all"),
        after(`open ${VEC}`, "get text body"),
        MEDIUM,
      ],
    ]) {
      await measure(name, ...jobs);
    }
    await visit(form);
    const steps = (fill, click) => Array.from({ length: 10 }, (_, n) => [`${fill} n${n}`, click]).flat();
    await measure(
      "`batch` of 10 fills and 10 clicks",
      {
        args: ["batch"],
        input: saved("steps", steps("fill --selector #name --value", "click --selector #save").join("\n")),
      },
      {
        args: ["batch"],
        input: saved("steps.json", JSON.stringify(steps("fill #name", "click #save").map(words))),
      },
      MEDIUM,
    );
    for (const [name, url] of [
      ["a chapter of the Rust book", `${docs}book/ch04-01-what-is-ownership.html`],
      ["Cargo's manifest reference", `${docs}cargo/reference/manifest.html`],
      ["a table of 2,000 rows", tableOf(2000)],
    ]) {
      await visit(url);
      await measure(`\`snapshot --all\`, ${name}`, "snapshot --all", "snapshot", SLOW);
    }
    await visit(form);
    await measure(
      "`resize`",
      after("resize --width 800 --height 600", "resize --width 900 --height 700"),
      after("set viewport 800 600", "set viewport 900 700"),
    );
    await measure("`open`, which also gives a snapshot", `open ${form}`, `tab new ${form}`, MEDIUM);
    await measure("`close`", after(`open ${form}`, "close"), after(`tab new ${form}`, "tab close"), MEDIUM);
  });

/** Adds two todos, ticks one and renames one. Each tool batches all that it can. */
export const task = () =>
  withBoth(async ({ ours, peer }) => {
    const url = `${server.folder("todo", todoMvc())}examples/react/index.html`;
    const refOf = (reply, pattern) => reply.match(pattern)[1];
    const solvers = {
      async reins(call) {
        const batch = (...steps) => call(ours.browser.ok(["batch"], { input: steps.join("\n") }));
        const seen = await batch(
          `nav ${url}`,
          "type --role textbox --text 'Buy milk' --enter",
          "type --text 'Walk dog' --enter",
        );
        await batch(
          `check --ref ${refOf(seen, /(e\d+): checkbox near="Buy milk"/)}`,
          `click --ref ${refOf(seen, /(e\d+): text "Walk dog"/)} --count 2`,
          "press --key Control+a",
          "type --text 'Walk cat' --enter",
        );
      },
      // It must be asked for each snapshot, and needs a selector for the label, which has no ref.
      async "agent-browser"(call) {
        const batch = (...steps) => call(peer.run("batch", "--bail", ...steps));
        const box = `@${refOf(await batch(`open ${url}`, "wait #new-todo", "snapshot -i"), /textbox.*ref=(e\d+)/)}`;
        await batch(
          `fill ${box} 'Buy milk'`,
          "press Enter",
          `fill ${box} 'Walk dog'`,
          "press Enter",
          "snapshot",
        );
        await batch(
          "check 'li:first-child .toggle'",
          "dblclick 'li:nth-child(2) label'",
          "fill '.editing .edit' 'Walk cat'",
          "press Enter",
          "snapshot",
        );
      },
    };
    const runs = { reins: [], "agent-browser": [] };
    for (let round = 0; round < 5; round++) {
      for (const [name, tool] of [
        ["reins", ours],
        ["agent-browser", peer],
      ]) {
        const run = { calls: 0, bytes: 0, start: performance.now() };
        await solvers[name](async (running) => {
          const reply = await running;
          run.calls += 1;
          run.bytes += Buffer.byteLength(reply);
          return reply;
        });
        runs[name].push({ ...run, time: performance.now() - run.start });
        const stored = await tool.run(
          "eval",
          "(() => { const todos = JSON.parse(localStorage['react-todos']); localStorage.clear(); return todos.map((t) => t.title + t.completed).join(); })()",
        );
        if (!stored.includes("Buy milktrue,Walk catfalse")) throw new Error(`${name} left ${stored}`);
      }
    }
    const row = table("TodoMVC in React", "Tool", "Calls", "Bytes read", "Time");
    for (const [name, all] of Object.entries(runs))
      row(name, all[0].calls, all[0].bytes, ms(median(all.map(({ time }) => time))));
  });
