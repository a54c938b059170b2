// One solver for each task. A solver sees snapshots and replies, and acts by ref: nothing else.

const quoted = (goal) => [...goal.matchAll(/"([^"]*)"/g)].map(([, words]) => words);
const submit = (agent) => agent.click("button", "Submit");

async function enterText(agent, text) {
  await agent.fill(await agent.find("textbox"), text);
  await submit(agent);
}

async function openEmail(agent, goal) {
  const sender = goal.match(/email by (\w+)/)[1];
  await agent.click("clickable", new RegExp(`^${sender} `));
}

export const SOLVERS = {
  "click-button": (agent, goal) => agent.click("button", quoted(goal)[0]),
  "click-link": (agent, goal) => agent.click("clickable", quoted(goal)[0]),
  "click-dialog": (agent) => agent.click("button", "Close"),
  "focus-text": (agent) => agent.click("textbox"),
  "enter-text": (agent, goal) => enterText(agent, quoted(goal)[0]),

  async "click-checkboxes"(agent, goal) {
    const names = goal.match(/Select (.*) and click/)[1].split(", ");
    for (const name of names.filter((name) => name !== "nothing"))
      await agent.run("check", await agent.find("checkbox", name));
    await submit(agent);
  },

  async "click-option"(agent, goal) {
    await agent.run("check", await agent.find("radio", goal.match(/Select (\S+)/)[1]));
    await submit(agent);
  },

  async "choose-list"(agent, goal) {
    await agent.run("select", await agent.find("combobox"), "--value", goal.match(/Select (.*) from/)[1]);
    await submit(agent);
  },

  async "click-scroll-list"(agent, goal) {
    const values = goal.match(/Select (.*) from/)[1].split(", ");
    await agent.run("select", await agent.find("listbox"), ...values.flatMap((value) => ["--value", value]));
    await submit(agent);
  },

  async "click-collapsible"(agent) {
    await agent.click("tab", /^Section/);
    await submit(agent);
  },

  async "click-tab-2"(agent, goal) {
    for (const tab of await agent.all("tab")) {
      await agent.run("click", tab);
      const [link] = await agent.all("clickable", quoted(goal)[0]);
      if (link) return agent.run("click", link);
    }
  },

  async "click-menu"(agent, goal) {
    const path = goal.replace("Select ", "").split(">");
    for (const name of path.slice(0, -1)) {
      await agent.run("hover", await agent.find("menuitem", name));
      await agent.waitFor("menuitem", path[path.indexOf(name) + 1]);
    }
    await agent.click("menuitem", path.at(-1));
  },

  async "click-shades"(agent, goal) {
    const channel = ["red", "green", "blue"].indexOf(goal.match(/shades of (\w+)/)[1]);
    for (const swatch of await agent.all("img", /^span #/)) {
      const levels = [...Buffer.from(swatch.name.slice(-6), "hex")];
      if (levels[channel] === Math.max(...levels)) await agent.run("click", swatch);
    }
    await submit(agent);
  },

  "grid-coordinate": (agent, goal) => agent.click("img", (name) => name.endsWith(goal.match(/\(.*\)/)[0])),

  async "enter-date"(agent, goal) {
    const [month, day, year] = goal.match(/\d+/g);
    await enterText(agent, `${year}-${month}-${day}`);
  },

  async "enter-password"(agent, goal) {
    for (const field of await agent.all("textbox")) await agent.fill(field, quoted(goal)[0]);
    await submit(agent);
  },

  async "login-user"(agent, goal) {
    const [user, password] = quoted(goal);
    await agent.fill(await agent.near("textbox", "Username"), user);
    await agent.fill(await agent.near("textbox", "Password"), password);
    await agent.click("button", "Login");
  },

  async "read-table"(agent, goal) {
    const key = `${goal.match(/value of (.*) into/)[1]} | `;
    await enterText(agent, (await agent.find("row", (name) => name.startsWith(key))).name.slice(key.length));
  },

  async "choose-date"(agent, goal) {
    const [month, day, year] = goal.match(/\d+/g).map(Number);
    const title = new Date(year, month - 1).toLocaleString("en", { month: "long", year: "numeric" });
    await agent.click("textbox");
    for (let turn = 0; turn < 12 && !(await agent.all("text", title)).length; turn++)
      await agent.click(/link|clickable/, "Prev");
    await agent.click("link", String(day));
    await submit(agent);
  },

  async "use-autocomplete"(agent, goal) {
    const [start, end = ""] = quoted(goal);
    await agent.run("type", await agent.find("textbox"), "--text", start);
    await agent.waitFor("clickable", start);
    // This menu takes the first move of the pointer for an accident, and undoes it.
    await agent.run("hover", await agent.find("clickable"));
    await agent.click("clickable", (name) => name.startsWith(start) && name.endsWith(end));
    await submit(agent);
  },

  async "use-slider"(agent, goal) {
    const handle = await agent.find("clickable", /slider-handle/);
    const steps = goal.match(/-?\d+/)[0] - (await agent.find("text", /^-?\d+$/)).name;
    for (let step = 0; step < Math.abs(steps); step++)
      await agent.run("press", handle, "--key", steps > 0 ? "ArrowRight" : "ArrowLeft");
    await submit(agent);
  },

  async "use-spinner"(agent, goal) {
    const steps = Number(goal.match(/-?\d+/)[0]);
    const spinner = await agent.find("spinbutton");
    for (let step = 0; step < Math.abs(steps); step++)
      await agent.run("press", spinner, "--key", steps > 0 ? "ArrowUp" : "ArrowDown");
    await submit(agent);
  },

  async "search-engine"(agent, goal) {
    const position = Number(goal.match(/(\d+)\w\w search result/)[1]) - 1;
    await agent.fill(await agent.find("textbox"), quoted(goal)[0]);
    await agent.click("button", "Search");
    if (position >= 3) await agent.click("link", String(Math.floor(position / 3) + 1));
    await agent.run("click", (await agent.all("link"))[position % 3]);
  },

  async "email-inbox-delete"(agent, goal) {
    await openEmail(agent, goal);
    await agent.click(/clickable|img/, "trash");
  },

  async "email-inbox-reply"(agent, goal) {
    await openEmail(agent, goal);
    await agent.run("click", await agent.near("clickable", "Reply"));
    await agent.fill(await agent.find("textbox"), quoted(goal)[0]);
    await agent.click(/clickable|img/, /send/);
  },

  async "social-media"(agent, goal) {
    const [user, action] = [goal.match(/@\w+/)[0], quoted(goal)[0].toLowerCase()];
    const lines = (await agent.lines()).slice(1);
    const post = lines.slice(lines.findIndex(({ name }) => name.includes(`${user} `)));
    const isIcon = ["reply", "retweet", "like"].includes(action);
    await agent.run(
      "click",
      post.find(({ name }) => name === (isIcon ? action : "more")),
    );
    if (!isIcon) await agent.click(/clickable|text/, (name) => name.toLowerCase().startsWith(action));
  },

  async "drag-box"(agent) {
    const large = await agent.find(/draggable|text/, "L");
    await agent.run("drag", await agent.find("draggable", "s"), "--to-ref", large.ref);
    await submit(agent);
  },
};
