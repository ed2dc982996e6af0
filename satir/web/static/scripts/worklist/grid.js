// Patients by trials. On a narrow screen, or by choice, each patient's trials are listed instead.

import { button, el } from "../dom.js";
import { SIGNS, counted, joined, spoken } from "../words.js";
import { addressOf, pairLink, patientLink, trialLink } from "./address.js";
import { newTag, progressWords, stateTag, verdictBadge, verdictWords } from "./terms.js";

const ROOMY_COLUMNS = 6; // Up to so many, a cell has room for words.
const LISTED = 4;
const LETTERS = { referred: "R", consented: "C", enrolled: "E", ended: "–" };
// A column has room for the first few words of a title, and these would tell no two trials apart.
const LEAD_IN = /^(an? |the )?((phase [\w/]+|first-in-human|open-label|dose[ -]escalation|multicent\w+|randomi\w+|clinical),? )*(study|trial) (of|in|to \w+( about)?) (the |an? |(subjects|patients) with )?((safety|efficacy|and),? )*(of )?/i;
const KEY = [
  ["eligible", "Eligible"], ["possible", "Possible, with so many criteria to check"], ["waiting", "Only time rules out"], ["unlikely", "Unlikely"], ["ineligible", "Ruled out"],
  ...Object.keys(LETTERS).map((state) => [state, spoken(state)]),
];

const kindOf = ({ state, eligible_on, verdict }) => (state in LETTERS ? state : eligible_on ? "waiting" : verdict);
const sign = (kind, toCheck) => (kind === "possible" && toCheck ? String(toCheck) : null) ?? LETTERS[kind] ?? SIGNS[kind] ?? (kind ? "◷" : "·");
const isUnderWay = ({ state }) => state in LETTERS && state !== "ended";
const best = (a, b) => isUnderWay(b) - isUnderWay(a) || b.score - a.score;
const described = (cell) => joined([verdictWords(cell), cell.state !== "to_review" && spoken(cell.state), cell.new && "new", progressWords(cell)]);

/** A row whose pairs are all beyond the edge would look as if it had none. */
const toFirst = (count) =>
  button(".plain", counted(count, "trial"), ({ target }) => target.closest("tr").querySelector(".pip").focus(), { title: "Go to the first" });

function who(patient, hidden, inRow = 0) {
  const others = hidden && el("a.muted", { href: addressOf("patient", { patient: patient.id, show: "all" }), title: `${counted(hidden, "other trial")}, which this view leaves out` }, `+${hidden}`, el("span.unseen", " other trials"));
  return [
    el("p.row", patientLink(patient.id),
      patient.error ? el("span.tag.bad", "not screened") : patient.pending && el("span.tag", "waiting"),
      patient.flagged && el("span.tag", "check answer"),
      el("span.small.push", inRow > 0 && [toFirst(inRow), " "], others)),
    el("p.small.muted.gist", { title: patient.summary }, patient.summary.replace(/ years, (f|m)\w+,/, (_, sex) => `${sex.toUpperCase()},`)),
  ];
}

/** Left and right go along a row, and up and down to the nearest pair in the next row that has one. */
function moveFocus(event) {
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (across === undefined || event.altKey || event.metaKey || !event.target.matches(".pip")) return;
  event.preventDefault();
  const place = (pip) => [pip.closest("tr").rowIndex, pip.closest("td").cellIndex];
  const [row, column] = place(event.target);
  const others = Array.from(event.currentTarget.querySelectorAll(".pip"), (pip) => ({ pip, rows: place(pip)[0] - row, columns: place(pip)[1] - column }));
  const beyond = others.filter(({ rows, columns }) => (down ? rows * down > 0 : !rows && columns * across > 0));
  beyond.sort((a, b) => Math.abs(a.rows) - Math.abs(b.rows) || Math.abs(a.columns) - Math.abs(b.columns))[0]?.pip.focus();
}

function matrix(rows, trials, hidden) {
  // Trials come in the order in which the rows first need them, so that the first patients' are in sight.
  const columns = [...new Set(rows.flatMap(({ cells }) => cells.map(({ trial }) => trial)))].map((id) => trials.get(id));
  const roomy = columns.length <= ROOMY_COLUMNS;
  const readout = el("p.readout.small", { "aria-hidden": "true" }, el("span.muted", `${counted(columns.length, "trial")} across. Point at a cell, or reach it with the arrow keys, to read it here.`));
  const pip = (cell) => {
    const { id, title } = trials.get(cell.trial);
    const show = () => readout.replaceChildren(el("strong", `${cell.patient} · ${id}`), ` ${described(cell)} — ${title}`);
    const words = roomy && (cell.state in LETTERS ? spoken(cell.state) : verdictWords(cell));
    return pairLink(cell, joined([sign(kindOf(cell), !roomy && cell.to_check), words], " "), {
      class: joined(["pip", kindOf(cell), cell.new && "new"], " "), "aria-label": `${cell.patient}, ${id}: ${described(cell)}`, "data-key": `${cell.patient} ${id}`,
      onfocus: show, onpointerenter: show,
    });
  };
  const head = ({ id, title }) => el("th", { scope: "col", title }, trialLink(id, [el("span", title.replace(LEAD_IN, "") || id), " ", el("span.muted", id)]));
  const line = ({ patient, cells }) => {
    const byTrial = new Map(cells.map((cell) => [cell.trial, cell]));
    return el("tr", el("th", { scope: "row" }, who(patient, hidden.get(patient.id), roomy ? 0 : cells.length)), columns.map(({ id }) => el("td", byTrial.has(id) && pip(byTrial.get(id)))), el("td.rest"));
  };
  const used = new Set(rows.flatMap(({ cells }) => cells.map(kindOf)));
  return [
    el("div.scroller", el(roomy ? "table.grid.roomy" : "table.grid.dense", { "aria-label": "Patients by trials", onkeydown: moveFocus },
      el("thead", el("tr", el("th", { scope: "col" }, el("span.muted", "Patient")), columns.map(head), el("td.rest"))), el("tbody", rows.map(line)))),
    readout,
    el("p.row.key.small.muted", { "aria-hidden": "true" },
      KEY.filter(([kind]) => !roomy && used.has(kind)).map(([kind, label]) => el("span", el(`span.pip.${kind}`, sign(kind, 3)), label)),
      el("span", el("span.pip.new"), "Changed this week, and not decided since")),
  ];
}

function listing(rows, trials, hidden) {
  const item = (cell) =>
    el("li", cell.state in LETTERS ? stateTag(cell.state) : verdictBadge(cell), pairLink(cell, trials.get(cell.trial).title || cell.trial, { class: "gist" }), cell.new && newTag());
  return el("ul.by-patient", rows.map(({ patient, cells }) =>
    el("li", el("div", who(patient, hidden.get(patient.id) + Math.max(0, cells.length - LISTED))), el("ul", cells.slice(0, LISTED).map(item)))));
}

export function gridOf({ patients, trials, cells, hidden }, asList) {
  const byPatient = Map.groupBy(cells.toSorted(best), ({ patient }) => patient);
  const rows = patients.items.map((patient) => ({ patient, cells: byPatient.get(patient.id) ?? [] }));
  return (asList ? listing : matrix)(rows, new Map(trials.items.map((trial) => [trial.id, trial])), new Map(Object.entries(hidden)));
}
