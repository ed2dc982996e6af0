// The side panel: what to ask next, and the answers given so far.

import { answerControls, give, takeBack } from "./answering.js";
import { button, byId, el, fill, save } from "./dom.js";
import { attempt } from "./messages.js";
import { listed, session } from "./session.js";
import { capital, counted } from "./words.js";

export function drawQuestions() {
  const { result, chart } = session;
  const total = listed("open").length;
  const question = (ask) =>
    el("li",
      el("p", ask.text),
      el("div.row",
        answerControls(ask),
        el("span.small.muted.push", { title: ask.trials.join(", ") }, `${ask.trials.length} of ${counted(total, "trial")}`)));
  fill(byId("next"), result.ask_next.length ? result.ask_next.map(question) : el("li.muted", "Nothing to ask across this list."));

  const given = (text, at) =>
    el("li", el("span", capital(text)),
      button(".plain.small", "Remove", attempt(() => takeBack(chart.answers[at])), { "aria-label": `Remove: ${text}` }));
  fill(byId("answers"), result.answers.length ? result.answers.map(given) : el("li.muted", "None yet. An answer outranks the note."));
  byId("save-answers").hidden = !chart.answers.length;
}

async function addFact({ target: form }) {
  const text = byId("fact-value").value.trim();
  const value = /^y(es)?$/i.test(text) || (/^no?$/i.test(text) ? false : text);
  await give({ about: byId("fact-about").value.trim(), value });
  form.reset();
}

function saveAnswers() {
  const { patient, answers } = session.chart;
  const file = JSON.stringify({ format: 1, patients: { [patient.id]: answers } }, null, 1);
  save(new Blob([file], { type: "application/json" }), "facts.json");
}

async function loadAnswers({ target: input }) {
  const [file] = input.files;
  if (!file) return;
  const { id } = session.chart.patient;
  const content = await new Response(file).json().catch(() => null);
  input.value = "";
  if (content?.format !== 1) throw new Error(`${file.name} is not a file of answers in format 1.`);
  const answers = content.patients?.[id];
  if (!Array.isArray(answers) || !answers.length) throw new Error(`${file.name} has no answers for the patient labelled “${id}”.`);
  await give(...answers);
}

export function startQuestions() {
  byId("add-fact").addEventListener("submit", attempt(addFact));
  byId("save-answers").addEventListener("click", saveAnswers);
  byId("load-answers").addEventListener("click", () => byId("answers-file").click());
  byId("answers-file").addEventListener("change", attempt(loadAnswers));
}
