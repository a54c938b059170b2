import start from "./reins_popup.js";

await start();
