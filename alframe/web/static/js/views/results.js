// What people and the model have found in the project's documents. A mistake is corrected where it is seen.

import { html, useLayoutEffect, useRef } from "../html.js";
import { COUNTING_MS, Found, labelNamed } from "../parts/found.js";
import { Heading, questionAt } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { Making, Saver } from "../parts/saver.js";
import { Working, workText } from "../parts/status.js";
import { threshold } from "../state/downloads.js";
import { factAt } from "../state/facts.js";
import { save } from "../state/saving.js";
import { newKey, post } from "../state/server.js";
import { notify, state } from "../state/store.js";
import { Text } from "../text/text.js";
import { count, number, quoted } from "../words.js";

function Actions({ row }) {
  const text = new Text(row);
  const marks = row.marks.map(([start, end, label]) => [start, end, labelNamed(label)?.id]);
  const [words, label] = [quoted(text.slice(row)), row.marks[0][2]];
  const judge = (isRight) => async (event) => {
    if (event.detail > 1) return; // by now the next row is under the pointer
    const [series, said] = [newKey(), `${words} is ${isRight ? "" : "not "}marked as ${label} here`];
    const body = { document: row.document, mark: marks[0], is_right: isRight, series };
    const act = () => save(`the undoing of your answer about ${words}`, "screen/undo", { series, number: 0 });
    if (await save(`your answer about ${words}`, "screen/verdict", body)) notify(`Saved: ${said}.`, { name: "Undo", act });
  };
  if (marks.length > 1) return html`<a class="button slim" href=${factAt({ document: row.document, marks }, "browse")}>Change</a>`;
  return html`
    ${row.confidence !== null && state.project.has_spans && html`
      <button class="slim" onClick=${judge(true)}>Right</button>
      <button class="slim" title="These words are no ${label}" onClick=${judge(false)}>Wrong</button>`}
    <a class="button slim" href=${questionAt({ document: row.document, start: text.start, end: text.end }, "browse")}>Edit</a>
    ${row.attributes.map((name) => html`<a class="button slim"
      href=${factAt({ document: row.document, marks, attribute: name }, "browse")}>Change ${name}</a>`)}`;
}

function Coverage({ data: { covers, running, error, pooled }, start, stop }) {
  const { documents, answers } = state.project;
  if (running)
    return html`<div class="panel stack tight" id="making">
      <${Working} work=${running.work} text=${running.work ? workText(running.work) : "Starting the model…"} onStop=${stop} />
      <p class="small muted">${running.note ?? "This can take a few minutes. It goes on while you label."}</p>
    </div>`;
  const more = covers && answers - covers.answers;
  return html`
    ${error && html`<p class="fault-box" role="alert">${error}</p>`}
    ${covers?.cautions.map((text) => html`<p class="caution">${text}</p>`)}
    <div class="controls small" id="coverage">
      ${covers && html`<span class="muted">
        ${covers.documents === documents ? `In all ${count(documents, "document")}` : `In ${number(covers.documents)} of ${count(documents, "document")}`}
        ${covers.answers ? `, by a model that has learned ${count(covers.answers, "answer")}.` : "."}
        ${more > 0 && ` ${count(more, "newer answer is", "newer answers are")} shown, but not yet learned.`}
      </span>`}
      ${!covers?.is_current && html`<button class="slim" onClick=${() => start(covers?.is_all && covers.documents > pooled)}>
        ${covers ? "Update the results" : "Find them"}
      </button>`}
      ${covers && !covers.is_all && html`<button class="slim" onClick=${() => start(true)}>Go through all the documents</button>`}
    </div>`;
}

export function Results() {
  const { params } = state.route;
  const list = useLoaded("screen/results", params, { isBusy: (data) => data.running, waitMs: COUNTING_MS });
  const order = (body) => post("screen/results", body).catch(() => {}).then(list.reload);
  const start = (everything) => order({ everything: Boolean(everything) });

  // Coming to the page brings it up to date, unless that would be long, or the person is back from correcting a row.
  const isNew = useRef(true);
  useLayoutEffect(() => {
    if (!list.data || !isNew.current) return;
    const { covers, running, pooled } = list.data;
    isNew.current = false;
    if (!running && (!covers || (!covers.is_current && covers.documents <= pooled && !params.entity))) start();
  }, [list.data]);
  return html`<div class="stack">
    <div class="controls">
      <${Heading} title="What was found">Your answers, and the model's marks wherever nobody has answered.<//>
      ${list.data?.covers && html`<${Saver} what="workbook" params=${{ min_confidence: threshold() }}>Download the workbook<//>`}
    </div>
    <${Making} />
    <${Loaded} from=${list}>${(data) => html`
      <${Coverage} data=${data} start=${start} stop=${() => order({ running: false })} />
      ${data.covers && html`<${Found} data=${data} Actions=${Actions} />`}`}<//>
  </div>`;
}
