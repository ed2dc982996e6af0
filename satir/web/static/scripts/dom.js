// Elements are built, never parsed, so text from a note or a trial is only ever text.

export const byId = (id) => document.getElementById(id);

/** `el("p.muted", { title: "…", onclick }, ...children)`. Children that are null, false or "" are left out. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== null && value !== undefined && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, rest);
}

export function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) if (child) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

export const button = (selector, label, onclick, attributes = {}) =>
  el(`button${selector}`, { type: "button", onclick, ...attributes }, label);

/** Redraw, and give the focus back to the element with the same `data-key`, or else to the region that held it. */
export function keepingFocus(draw) {
  const before = document.activeElement;
  const key = before?.dataset.key;
  const region = before?.closest("[data-region]")?.dataset.region;
  draw();
  if (before?.isConnected) return;
  const again = key && document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const around = region && document.querySelector(`[data-region="${CSS.escape(region)}"]`);
  (again || around || (region && byId("trials")))?.focus({ preventScroll: true });
}

export function save(blob, name) {
  const address = URL.createObjectURL(blob);
  el("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 10_000);
}
