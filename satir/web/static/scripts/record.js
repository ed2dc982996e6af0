// The record with its facts marked, and the correction of a fact.
//
// Offsets count code points in the text that the server returned, so that text is cut as an array of code points.

import { answerControls, give } from "./answering.js";
import { button, byId, el, fill } from "./dom.js";
import { attempt } from "./messages.js";
import { session } from "./session.js";
import { capital, counted, joined } from "./words.js";

const SUBJECTS = { family: "a relative's", other: "someone else's" };
const PLAIN_RELATIONS = ["finding", "diagnosis", "symptom"];

const styleOf = (fact) =>
  fact.subject !== "patient" ? "others" : ["present", "absent"].includes(fact.assertion) ? fact.assertion : "unsure";

const isCorrected = (fact) =>
  session.chart.answers.some(
    (answer) => answer.withdraw && answer.concept === fact.concept && (answer.start ?? fact.start) === fact.start);

const detailOf = (fact) =>
  joined([
    fact.assertion !== "present" && fact.assertion,
    SUBJECTS[fact.subject],
    !PLAIN_RELATIONS.includes(fact.relation) && fact.relation.replaceAll("_", " "),
    fact.historical && "in the past",
    fact.chief && "chief complaint",
    fact.doubt && `assumed: ${fact.doubt}`,
    isCorrected(fact) && "corrected by you",
  ]);

const described = (fact) => joined([capital(fact.reading), detailOf(fact)], ": ");

/** Runs of text, cut wherever a fact or the spot starts or ends. Facts come sorted by their start. */
function* runs(text, facts, spot) {
  const points = Array.from(text);
  const spans = spot ? [...facts, spot] : facts;
  const cuts = [...new Set([0, points.length, ...spans.flatMap(({ start, end }) => [start, end])])].sort((a, b) => a - b);
  let [over, next] = [[], 0];
  for (let at = 0; at + 1 < cuts.length; at++) {
    const [start, end] = [cuts[at], cuts[at + 1]];
    while (facts[next]?.start <= start) over.push(facts[next++]);
    over = over.filter((fact) => fact.end > start);
    yield { start, text: points.slice(start, end).join(""), facts: [...over], spotted: spot && spot.start <= start && end <= spot.end };
  }
}

function marked({ start, text, facts, spotted }) {
  let node = text;
  if (facts.length) {
    const [fact] = facts;
    node = el(`mark.${styleOf(fact)}`, { title: facts.map(described).join("\n"), onclick: () => correct(facts) }, text);
    node.classList.toggle("signed", fact.start === start);
    node.classList.toggle("corrected", facts.every(isCorrected));
  }
  return spotted ? el("span.spot", node) : node;
}

function drawText(spot) {
  const { text, facts } = session.result;
  fill(byId("record"), Array.from(runs(text, facts, spot), marked));
}

/** A quote that shows its place in the record when it is pressed. */
export const quoted = (quote) =>
  button(".plain.quote", `“${quote.text}”`, () => {
    drawText(quote);
    byId("record").querySelector(".spot")?.scrollIntoView({ block: "center" });
  }, { title: joined(["Show in the record", quote.origin], ": ") });

function correct(facts) {
  const dialog = byId("correction");
  const problem = el("p.problem", { role: "alert" });
  const send = (answer) => give(answer).then(() => dialog.close(), (error) => (problem.textContent = error.message));
  const choices = (fact) => {
    const text = fact.kind === "yes_no" ? `Is “${fact.label}” true of the patient?` : `The right value of ${fact.label}`;
    return el("section.stack",
      el("p", "Read as ", el("strong", fact.reading), detailOf(fact) && ` (${detailOf(fact)})`),
      el("div.row", el("span", text), answerControls({ text, kind: fact.kind, answer: fact.correction }, send)),
      el("p", button(".plain", "The note does not say this: remove it", attempt(() => send(fact.correction)))));
  };
  fill(dialog, el("div.stack",
    el("h2", { id: "correction-heading" }, `Correct “${facts[0].text}”`),
    facts.map(choices), problem,
    el("div.row", button(".push", "Cancel", () => dialog.close()))));
  dialog.showModal();
}

export function drawRecord() {
  const { result, chart, charts } = session;
  drawText();
  byId("record").classList.toggle("bundle", Boolean(chart.patient.bundle));
  byId("edit-note").hidden = Boolean(chart.patient.bundle);
  byId("patient-about").textContent = joined([charts.length === 1 && result.patient !== "patient" && result.patient, `as of ${result.as_of}`]);
  const inferred = result.inferred.length && `The record names no diagnosis. Assumed for the search: ${result.inferred.join(", ")}.`;
  fill(byId("warnings"), [inferred, ...result.warnings].filter(Boolean).map((text) => el("li.notice", text)));
  byId("facts-heading").textContent = `${counted(result.facts.length, "fact")} read`;
  fill(byId("facts"), result.facts.map((fact, at) =>
    el("li",
      el("span", capital(fact.reading), " ", el("span.small.muted", detailOf(fact))),
      button(".plain.small", "Correct", () => correct([fact]), { "aria-label": `Correct: ${described(fact)}`, "data-key": `fact ${at}` }))));
}

export function clearRecord() {
  for (const id of ["record", "facts", "warnings", "correction", "patient-about"]) fill(byId(id));
}
