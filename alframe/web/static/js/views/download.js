// The results as files. A format says what it would leave out before it is downloaded.

import { html } from "../html.js";
import { Filter, Heading, Panel } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { OUTDATED } from "../parts/polish.js";
import { Redaction } from "../parts/redaction.js";
import { Making, Saver } from "../parts/saver.js";
import { Threshold } from "../parts/tradeoff.js";
import { threshold } from "../state/downloads.js";
import { state } from "../state/store.js";
import { count, number } from "../words.js";

const TIMES = [
  ["", "As long as it needs"],
  ["10", "At most 10 minutes"],
  ["30", "At most 30 minutes"],
  ["120", "At most 2 hours"],
];

const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));

function Omissions({ format, by }) {
  const { data, fault, isStale } = useLoaded("omissions", { format, by });
  if (fault) return html`<p class="bad" role="alert">${fault}</p>`;
  if (!data || isStale) return html`<p class="muted" id="omissions">Checking what this format can hold…</p>`;
  const { spans, spans_left_out: lost, notes, error, unfinished, disputes } = data;
  const warnings = [
    error,
    lost > 0 && `This format would leave out ${number(lost)} of your ${count(spans, "mark")}.`,
    disputes > 0 && `People still differ on ${count(disputes, "place")}, which the file does not count as labelled.`,
  ].filter(Boolean);
  return html`
    <div id="omissions" class=${warnings.length ? "caution stack tight" : "stack tight"}>
      ${warnings.map((text) => html`<p>${text}</p>`)}
      ${!warnings.length && spans > 0 && html`<p class="good">✓ It holds all ${count(spans, "mark")}.</p>`}
      ${!warnings.length && !spans && html`<p>Nothing is marked yet.</p>`}
      ${Object.keys(notes).length > 0 && html`<details class="small" open=${!warnings.length}>
        <summary>Details</summary>
        ${Object.entries(notes).map(([note, times]) => html`<p>${note}: ${number(times)}</p>`)}
      </details>`}
    </div>
    <div class="controls">
      <${Saver} what="labels" params=${{ format, by }} primary=${!warnings.length} disabled=${Boolean(error)}>
        ${warnings.length ? "Download as it is" : "Download the labels"}
      <//>
      ${unfinished > 0 && html`<a class="button" href="#label?run=finish">Finish ${count(unfinished, "sentence")}</a>`}
      ${disputes > 0 && html`<a class="button" href="#label?run=disputes">Settle the differences</a>`}
      ${!by && html`<${Saver} what="labels" params=${{ format, fill: 1, minutes: state.route.params.minutes }}>
        Fill the rest with the model's guesses
      <//>`}
    </div>`;
}

function Offers({ formats, has_student: hasStudent, is_large: isLarge, polished, tradeoff }) {
  const { format = formats[0].name, by, minutes } = state.route.params;
  const people = [["", "Everyone's, combined"], ...state.project.people.map((name) => [name, `Only those of ${name}`])];
  const params = { min_confidence: threshold(), minutes };
  return html`<div class="columns">
    <div class="stack">
      <${Panel} title="A spreadsheet of what was found">
        <p class="muted">
          Every mention in your documents, with counts for each name and each document. The model fills in what nobody
          has labelled.
        </p>
        ${state.project.has_spans && html`<${Threshold} points=${tradeoff} />`}
        ${hasStudent && isLarge && html`<div class="controls">
          <${Filter} name="Time" param="minutes" options=${TIMES} />
        </div>`}
        <div class="controls">
          <${Saver} what="workbook" params=${params} primary>Excel workbook<//>
          <${Saver} what="mentions" params=${params}>Mentions only, as CSV<//>
        </div>
        ${polished && html`<p class="small muted">
          ${polished.is_current ? "The polished model fills it in." : OUTDATED}
        </p>`}
      <//>
      <${Panel} title="The model">
        <div class="controls">
          ${polished && html`<${Saver} what="polished-model" primary=${polished.is_current}>
            Download the polished model
          <//>`}
          <${Saver} what="model">${polished ? "The usual model" : "Download the model"}<//>
          ${hasStudent && html`<${Saver} what="fast-model">A faster, smaller one<//>`}
        </div>
        <p class="muted small">
          One file, for programs that tag with it. To tag more files here, go to <a href="#new">New documents</a>.
        </p>
      <//>
      <${Panel} title="The whole project">
        <p class="muted">
          An archive has the texts, the labels and every answer in one file. Keep it safe, or give it to a colleague, who
          opens it on their own home page.
        </p>
        <div class="controls"><${Saver} what="archive">Download the archive<//></div>
      <//>
    </div>
    <div class="stack">
      <${Panel} title="Your labels, for another tool">
        <div class="controls">
          <${Filter} name="Format" param="format" options=${formats.map(({ name, title }) => [name, title])} />
          ${people.length > 2 && html`<${Filter} name="Whose labels" param="by" options=${people} />`}
        </div>
        <p class="muted small">${withCode(formats.find(({ name }) => name === format)?.help ?? "")}</p>
        <${Omissions} format=${format} by=${by} />
      <//>
      ${state.project.has_spans && html`<${Redaction} />`}
    </div>
  </div>`;
}

export function Download() {
  const offers = useLoaded("screen/downloads");
  return html`<div class="stack">
    <${Heading} title="Download">Each file is made from the answers so far.<//>
    ${state.project.has_blind && html`<p class="caution">
      Other people's labels on shared text are left out until all its readers have finished.
    </p>`}
    <${Making} />
    <${Loaded} from=${offers}>${Offers}<//>
  </div>`;
}
