// What the benchmarks load.

import { rustDocs, Server } from "../support/index.js";

export const server = await Server.start();

export const docs = server.folder("docs", rustDocs());

server.route("form", "/file.txt", { headers: { "content-disposition": "attachment" }, body: "file" });

export const form = server.page(
  "form",
  `<title>Sign up</title><h1>Sign up</h1>
  <form onsubmit="return false">
    <p><label>Name <input id="name"></label>
    <p><label>Email <input id="email" type="email"></label>
    <p><label>Plan <select id="plan"><option>Free<option>Team</select></label>
    <p><label>Photo <input id="photo" type="file"></label>
    <p><label><input id="terms" type="checkbox"> I agree</label>
    <p><button id="save" type="button" onclick="saved.value = +saved.value + 1">Save</button>
    <output id="saved">0</output>
  </form>
  <p><a id="file" href="/file.txt">Terms</a> <span id="card" draggable="true">Card</span>
  <span id="bin" ondragover="return false">Bin</span>
  <p><button id="ask" onclick="setTimeout(confirm)">Ask</button>
  <p style="margin-top: 2000px">End`,
);

export function tableOf(rows) {
  const row = (_, n) => `<tr><td>Item ${n}<td>${n * 7} kg<td><button>Edit ${n}</button>`;
  return server.page("table", `<table>${Array.from({ length: rows }, row).join("")}</table>`);
}
