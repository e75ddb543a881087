// How much is done, how good the model is, and whether to go on.

import { get } from "./api.js";
import { count, fill, h, number, percent } from "./dom.js";
import { downloads } from "./downloads.js";
import { colourOf, swatch } from "./labels.js";
import { heading } from "./listing.js";
import { start } from "./session.js";
import { modelText } from "./status.js";

const POLL_MS = 3000;
const MEASURES = {
  f1: ["F1", "The balance of the two below"],
  precision: ["Precision", "How much of what it finds is right"],
  recall: ["Recall", "How much of what is there it finds"],
};

const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;
const tile = (value, name) => h("div.tile", {}, h("b", {}, value), h("span.muted", {}, name));

function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function gauge([name, meaning], score) {
  const style = { "--low": score.low, "--value": score.value, "--high": score.high };
  return h(
    "div.measure",
    {},
    h("div", {}, h("b", {}, name), h("div.muted", {}, meaning)),
    h("div.gauge", { style, ariaHidden: true }, h("i.band"), h("i.point")),
    h("div.figure", {}, h("b", {}, percent(score.value)), h("div.muted", {}, interval(score))),
  );
}

function quality({ estimate, audit, metric }) {
  const measures = metric === "F1" ? MEASURES : { f1: ["Accuracy", "How many words get the right tag"] };
  const text = estimate
    ? `Out of 100, with 95% intervals, on ${count(estimate.sentences, "random sentence")} that the model was never taught. More of them narrow the intervals.`
    : `An estimate needs at least 10 audit sentences, with something to find in them. So far there are ${audit.sentences}.`;
  return h(
    "section.panel",
    { id: "quality" },
    h("h2", {}, "How good is the model?"),
    estimate && Object.entries(measures).map(([key, words]) => gauge(words, estimate[key])),
    h("p.muted", {}, text),
    estimate && gauge(["On your own texts", `${metric === "F1" ? "F1" : "Accuracy"}, counting your answers as right`], estimate.pool_f1),
    audit.waiting > 0 && h("button", { onclick: () => start(null) }, "Label audit sentences now"),
  );
}

function stopping({ stop_reason: reason, model }) {
  const verdict = reason ? "✓ You could stop here" : model.behind === null ? "Too soon to say" : "More answers should still help";
  const text = reason ?? "This changes when the model has few doubts left about the texts.";
  return h("section.panel", {}, h("h2", {}, "Is it time to stop?"), h("p.verdict", {}, verdict), h("p.muted", {}, text));
}

function table(title, columns, rows) {
  const head = h("tr", {}, columns.map((name) => h("th", { scope: "col" }, name)));
  const body = rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell))));
  return h("section.panel", {}, h("h2", {}, title), h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

function byLabel({ labels }) {
  const most = Math.max(1, ...labels.map((label) => label.count));
  const bar = (label) => h("div.bar", { style: { ...colourOf(label.id), "--share": label.count / most } }, h("i"), number(label.count));
  const f1 = ({ estimate }) => (estimate ? [percent(estimate.f1.value), h("span.muted", {}, ` (${interval(estimate.f1)})`)] : "–");
  return table("Labels", ["Label", "Labelled", "F1"], labels.map((label) => [swatch(label), bar(label), f1(label)]));
}

function summary(progress) {
  const { answers, seconds, people, labelled_words: labelled, words } = progress;
  const rows = people.map((person) => [h("bdi", {}, person.name), number(person.answers), duration(person.seconds)]);
  return [
    heading("Progress", `${count(progress.documents, "text")}, ${count(words, "word")}. ${modelText(progress.model).replace(/\.$/, "")}.`),
    h(
      "div.tiles",
      {},
      tile(number(answers), "answers"),
      tile(duration(seconds), "of labelling"),
      tile(answers ? `${(seconds / answers).toFixed(1)} s` : "–", "an answer"),
      tile(number(labelled), `words labelled (${((100 * labelled) / words).toFixed(1)}%)`),
    ),
    h(
      "div.columns",
      {},
      h("div", {}, quality(progress), stopping(progress)),
      h("div", {}, byLabel(progress), people.length > 0 && table("People", ["Name", "Answers", "Time"], rows)),
    ),
  ];
}

export async function progressView(main) {
  let progress = await get("progress");
  const figures = h("div", {}, summary(progress));
  fill(main, figures, downloads(progress));
  while (main.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const fresh = main.isConnected ? await get("progress").catch(() => progress) : progress;
    if (JSON.stringify(fresh) !== JSON.stringify(progress)) fill(figures, summary((progress = fresh)));
  }
}
