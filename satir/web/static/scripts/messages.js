// The strip at the foot of the page: what an action did, or why it failed. Screen readers announce both.

import { button, byId, el, fill } from "./dom.js";

export function hush() {
  fill(byId("news"));
  fill(byId("trouble"));
}

function say(id, content) {
  hush();
  fill(byId(id), el("div.message", content, button(".plain", "Dismiss", hush)));
}

export const tell = (text, ...actions) => say("news", [el("p", text), actions]);

/** An event handler whose failure is shown. */
export const attempt = (action) => async (event) => {
  if (event?.type === "submit") event.preventDefault();
  try {
    await action(event);
  } catch (error) {
    say("trouble", el("p", error.message));
  }
};
