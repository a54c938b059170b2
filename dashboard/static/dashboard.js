import start from "./reins_dashboard.js";

await start();
