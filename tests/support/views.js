// Checks that suit both the popup and the dashboard.

import assert from "node:assert/strict";

import { until } from "./until.js";

const matches = (text, wanted) => wanted.test?.(text) ?? text.includes(wanted);

/** Waits until the page shows a string or a RegExp. */
export const shows = (page, wanted) =>
  until(async () => matches(await page.text(), wanted), { what: `the page to show ${wanted}` });

export const stopsShowing = (page, wanted) =>
  until(async () => !matches(await page.text(), wanted), { what: `${wanted} to go` });

/** The name of a radio group's checked radio. */
export async function checkedIn(page, group) {
  const radios = await page.findAll("radio", undefined, { within: ["radiogroup", group] });
  return radios.find((radio) => radio.checked === "true")?.name;
}

/** Presses Tab until this control has the focus. */
export async function tabTo(page, role, name) {
  await page.find(role, name);
  for (let presses = 0; presses < 100; presses++) {
    if ((await page.findAll(role, name)).some((control) => control.focused)) return;
    await page.press("Tab");
  }
  assert.fail(`Tab never reaches ${role} ${name}`);
}

/** Where a control is, once it is enabled. */
export async function centreOf(page, ...control) {
  const { backendNodeId } = await until(async () =>
    (await page.findAll(...control)).find((e) => !e.disabled),
  );
  const { model } = await page.send("DOM.getBoxModel", { backendNodeId });
  return { x: model.border[0] + model.width / 2, y: model.border[1] + model.height / 2 };
}

export const mouse = (page, type, point, clickCount = 1) =>
  page.send("Input.dispatchMouseEvent", { type, ...point, button: "left", clickCount });

export async function clickAt(page, point, clickCount) {
  for (const type of ["mousePressed", "mouseReleased"]) await mouse(page, type, point, clickCount);
}

/** Replaces the profile's rules through the popup. */
export async function importRules(popup, text) {
  if ((await popup.findAll("textbox", "Rules to import")).length === 0) {
    await popup.click("DisclosureTriangle", "Import or export");
  }
  await popup.fill("Rules to import", text);
  await popup.click("button", "Import rules");
}

export function manyRules(count) {
  const rule = (_, n) => ({ pattern: `site-${n}.example`, tier: ["deny", "read", "full"][n % 3] });
  return JSON.stringify({ default: "read", rules: Array.from({ length: count }, rule) });
}

export function useScheme(page, value) {
  return page.send("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] });
}

/** Runs in the page: its background's luminance, and the texts that miss WCAG's 4.5 to 1. */
function measureContrast() {
  const { document, getComputedStyle, OffscreenCanvas } = globalThis;
  const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminanceOf = (colours) => {
    for (const colour of colours) Object.assign(pixel, { fillStyle: colour }).fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pixel.getImageData(0, 0, 1, 1).data].map((v) => ((v / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];
  const isFaint = (element) => {
    const pair = [luminanceOf(behind(element)), luminanceOf([getComputedStyle(element).color])];
    return (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05) < 4.5;
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeName === "#text" && node.data);
  const texts = [...document.body.querySelectorAll("*")].filter((e) => hasText(e) && e.checkVisibility());
  return {
    background: luminanceOf(behind(document.body)),
    faint: texts.filter(isFaint).map((element) => element.textContent),
    overflows: document.documentElement.scrollWidth > document.documentElement.clientWidth,
  };
}

export async function assertLegibleInLightAndDark(page) {
  for (const scheme of ["light", "dark"]) {
    await useScheme(page, scheme);
    const { background, ...faults } = await page.evaluate(measureContrast);
    assert.equal(background > 0.5 ? "light" : "dark", scheme);
    assert.deepEqual(faults, { faint: [], overflows: false }, scheme);
  }
}
