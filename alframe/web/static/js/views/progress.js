// How much is done, how good the model is, and whether to go on.

import { html } from "../html.js";
import { FactScores } from "../parts/facts.js";
import { Heading, Panel, Swatch, Table } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { Polish } from "../parts/polish.js";
import { modelText } from "../parts/status.js";
import { Tradeoff } from "../parts/tradeoff.js";
import { colourOf } from "../state/labels.js";
import { state } from "../state/store.js";
import { count, duration, number, percent } from "../words.js";

const MEASURES = {
  f1: ["Score (F1)", "The balance of the two below"],
  precision: ["Precision", "How much of what it marks is right"],
  recall: ["Recall", "How much of what is there it finds"],
};
const SOURCES = { words: "Your examples and word lists", patterns: "Your patterns" };

const interval = ({ low, high }) => `${percent(low)} to ${percent(high)}`;
const tile = (value, name) => html`<div class="tile"><b>${value}</b><span class="muted small">${name}</span></div>`;

const gauge = ([name, meaning], score) => html`<div class="measure">
  <div><b>${name}</b><div class="muted small">${meaning}</div></div>
  ${score.value === null ? html`<div class="muted">It marked nothing in the test sentences.</div>` : html`
    <div class="gauge" style=${{ "--low": score.low, "--value": score.value, "--high": score.high }}>
      <i class="band" /><i class="point" />
    </div>
    <div class="figure"><b>${percent(score.value)}</b><div class="muted small">${interval(score)}</div></div>`}
</div>`;

function inWords({ precision, recall }) {
  const tenths = ({ value }) => Math.round(10 * value);
  if (precision.value === null) return "It finds nothing yet.";
  return `About ${tenths(precision)} in 10 of its marks are right, and it finds about ${tenths(recall)} in 10 of what is there.`;
}

function Quality({ estimate, audit, recipe, no_estimate: obstacle, partial_estimate: known, estimate_is_for: meaning }) {
  const hasSpans = state.project.has_spans;
  const measures = hasSpans ? MEASURES : { f1: ["Accuracy", "How many words get the right tag"] };
  return html`<${Panel} title="How good is the model?" id="quality">
    ${estimate ? html`
      ${hasSpans && html`<p class="verdict">${inWords(estimate)}</p>`}
      <p>This is for ${meaning}.${estimate.recipe !== recipe && " It is the score of the weaker model that stands in."}</p>
      ${Object.entries(measures).map(([key, words]) => gauge(words, estimate[key]))}
      ${gauge(["On these texts", "As downloaded, with your answers counted as right"], estimate.pool_f1)}
      <p class="muted small">
        Out of 100, with 95% intervals, on ${count(estimate.sentences, "test sentence")} from ${count(estimate.documents, "document")}.
        ${" "}Each is tagged by a model that has learned nothing from its document. More of them narrow the intervals.
      </p>` : html`
      <p>There is no score yet. ${obstacle}</p>
      ${known && gauge(["So far", `Only for ${meaning}`], known.f1)}`}
    ${(estimate ?? known)?.is_current === false && html`<p class="muted small" role="status">Testing the latest changes…</p>`}
    ${audit.waiting > 0 && html`<a class="button" href="#label?run=audit">Label test sentences now</a>`}
  <//>`;
}

const Stopping = ({ stop_reason: canStop, verdict, verdict_reason: reason }) =>
  html`<${Panel} title="Is it time to stop?">
    <p class="verdict">${canStop && "✓ "}${verdict}</p>
    <p id="forecast">${reason}</p>
  <//>`;

function ByLabel({ labels, estimate: overall }) {
  const most = Math.max(1, ...labels.map((label) => label.count));
  const bar = (label) =>
    html`<div class="bar" style=${{ ...colourOf(label.id), "--share": label.count / most }}>
      <i />${number(label.count)}
    </div>`;
  const unknown = overall ? html`<span class="muted">too few to tell</span>` : "–";
  const score = ({ estimate }) =>
    estimate ? html`${percent(estimate.f1.value)} <span class="muted">(${interval(estimate.f1)})</span>` : unknown;
  const rows = labels.map((label) => [html`<${Swatch} label=${label} />`, bar(label), score(label)]);
  return html`<${Panel} title="Labels"><${Table} columns=${["Label", "Marked", "Score"]} rows=${rows} /><//>`;
}

function Sources({ sources }) {
  const share = (value) => (value === null || value === undefined ? "–" : percent(value));
  const rows = sources.map(({ name, precision, recall }) => [
    html`<bdi>${SOURCES[name] ?? name}</bdi>`,
    share(precision),
    share(recall),
  ]);
  return (
    sources.length > 0 &&
    html`<${Panel} title="Your lists and other guesses" id="sources">
    <${Table} columns=${["Source", "Precision", "Recall"]} rows=${rows} />
    <p class="muted small">
      Each one alone, out of 100, on the test sentences. Edit lists in <a href="#settings">Settings</a>, or${" "}
      <a href="#files">remove them</a>.
    </p>
  <//>`
  );
}

function People({ people }) {
  const rows = people.map(({ name, answers, seconds }) => [
    html`<bdi>${name}</bdi>`,
    number(answers),
    duration(seconds),
  ]);
  return (
    people.length > 0 &&
    html`<${Panel} title="People"><${Table} columns=${["Name", "Answers", "Time"]} rows=${rows} /><//>`
  );
}

function Figures(progress) {
  const { answers, seconds, labelled_words: labelled, words, documents } = progress;
  return html`
    <${Heading} title="Progress">
      ${count(documents, "document")}, ${count(words, "word")}. ${modelText(state.project.model)}.
    <//>
    <div class="tiles">
      ${tile(number(answers), answers === 1 ? "answer" : "answers")}
      ${tile(duration(seconds), "of labelling")}
      ${tile(answers ? `${(seconds / answers).toFixed(1)} s` : "–", "an answer")}
      ${tile(number(labelled), `words labelled (${((100 * labelled) / (words || 1)).toFixed(1)}%)`)}
    </div>
    <div class="columns">
      <div class="stack">${Quality(progress)}${ByLabel(progress)}${FactScores(progress)}${Sources(progress)}${People(progress)}</div>
      <div class="stack">
        ${Stopping(progress)}
        ${progress.tradeoff && html`<${Tradeoff} points=${progress.tradeoff} />`}
        <${Polish} />
      </div>
    </div>`;
}

export function Progress() {
  const progress = useLoaded("screen/progress", {}, { isBusy: () => true });
  return html`<${Loaded} from=${progress}>${Figures}<//>`;
}
