// The filter bar. None is on by default; they stay as they are from one patient to the next.

import { byId, el, fill } from "./dom.js";
import { hush } from "./messages.js";
import { PAGE, setOptions } from "./session.js";
import { phase, spoken } from "./words.js";

const MENUS = [
  ["statuses", "Status", spoken],
  ["phases", "Phase", phase],
  ["study_types", "Type", spoken],
  ["countries", "Country", String],
];

const ticked = (name) => new FormData(byId("filters")).getAll(name);

/** `choices` is what the index offers for each menu. A tick outlasts a refreshed index. */
export function drawFilters(choices) {
  const menu = ([name, label, say]) => {
    const on = ticked(name);
    const boxes = [...new Set([...choices[name], ...on])].map((value) =>
      el("label", el("input", { type: "checkbox", name, value, checked: on.includes(value) }), say(value)));
    return el("details.menu", { "data-name": name },
      el("summary", label, el("span.count")),
      el("div.sheet", { role: "group", "aria-label": label }, boxes.length ? boxes : el("p.muted", "The index names none.")));
  };
  fill(byId("choices"), MENUS.map(menu));
  drawCounts();
}

function read() {
  return {
    ...Object.fromEntries(MENUS.map(([name]) => [name, ticked(name)])),
    near: byId("near").value.trim() || null,
    within_km: byId("within").value === "" ? null : byId("within").valueAsNumber,
  };
}

function drawCounts() {
  for (const menu of byId("choices").children) {
    menu.querySelector(".count").textContent = ticked(menu.dataset.name).length || "";
  }
  byId("clear-filters").hidden = Object.values(read()).every((value) => value === null || value.length === 0);
}

async function apply() {
  drawCounts();
  hush();
  try {
    await setOptions({ filters: read(), objective: byId("objective").value, top: PAGE });
    byId("filter-problem").textContent = "";
  } catch (error) {
    byId("filter-problem").textContent = `The list is unchanged. ${error.message}`;
  }
}

function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) if (!menu.contains(except)) menu.open = false;
}

export function startFilters() {
  const form = byId("filters");
  form.addEventListener("change", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("clear-filters").addEventListener("click", () => {
    for (const input of form.querySelectorAll("input")) Object.assign(input, input.type === "checkbox" ? { checked: false } : { value: "" });
    form.querySelector("summary").focus();
    apply();
  });
  document.addEventListener("click", ({ target }) => closeMenus(target));
  // Pressing on a menu's label first gives the focus to the region around it.
  document.addEventListener("focusin", ({ target }) => target.tabIndex >= 0 && closeMenus(target));
  document.addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape") return;
    target.closest(".menu")?.querySelector("summary").focus();
    closeMenus(null);
  });
}
