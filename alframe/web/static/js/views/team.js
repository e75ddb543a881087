// What a team shares: how well it agrees, where it differs, its flags and its guidelines.

import { html } from "../html.js";
import { FactAgreement, FactList } from "../parts/facts.js";
import { Field } from "../parts/field.js";
import { DocumentLink, Excerpt, Heading, Panel, questionAt, Rows, Swatch, Table } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { Flags, Prose } from "../parts/notes.js";
import { link } from "../state/route.js";
import { save } from "../state/saving.js";
import { state } from "../state/store.js";
import { count, listed, number, percent } from "../words.js";

const KINDS = { span: "Whether to mark it", boundary: "Where it starts or ends", label: "Which label" };

const isKnown = (value) => value !== null && value !== undefined;
const ranged = (format, value, low, high) =>
  isKnown(value)
    ? html`<b>${format(value)}</b>${isKnown(low) && html` <span class="muted">(${format(low)} to ${format(high)})</span>`}`
    : "–";
const twoPlaces = (value) => value.toFixed(2);

const FIGURES = ["Agreement (F1)", "Kappa"];
const figures = ({ f1, low, high, kappa, kappa_low, kappa_high }) => [
  ranged(percent, f1, low, high),
  ranged(twoPlaces, kappa, kappa_low, kappa_high),
];

const Overview = (pairs) => html`<${Panel} title="All pairs">
  <${Table}
    columns=${["People", "Words", ...FIGURES]}
    rows=${pairs.map((pair) => [listed(pair.people), number(pair.words), ...figures(pair)])}
  />
<//>`;

function Pair(pair) {
  const cells = (name, found) => [name, found.spans.map(number).join(" and "), ...figures(found)];
  const rows = state.project.labels
    .filter(({ name }) => pair.labels[name])
    .map((label) => cells(html`<${Swatch} label=${label} />`, pair.labels[label.name]));
  return html`<${Panel} title=${listed(pair.people)}>
    <${Table} columns=${["Label", "Marks", ...FIGURES]} rows=${[cells(html`<b>All labels</b>`, pair), ...rows]} />
    <p class="small muted">
      On ${count(pair.words, "word")} that both labelled. Differences:${" "}
      ${Object.entries(KINDS)
        .map(([kind, words]) => `${number(pair.differences[kind])} on ${words.toLowerCase()}`)
        .join(", ")}.
    </p>
  <//>`;
}

const Waiting = ({ unfinished }) =>
  unfinished.length > 0 &&
  html`<${Panel} title="Still being read">
    ${unfinished.map((line) => html`<p dir="auto">${line}</p>`)}
    <p class="small muted">Shared text is compared once all its readers have finished it.</p>
  <//>`;

const Agreement = ({ pairs, unfinished, facts }) => html`
  ${pairs.length > 0 && html`<p class="muted">
      At 100, two people made exactly the same marks. Kappa is their agreement word by word, beyond chance; 1 is full.
      Brackets give 95% intervals.
    </p>
    ${pairs.length > 1 && Overview(pairs)}
    <div class="columns">${pairs.map(Pair)}</div>`}
  <${FactAgreement} facts=${facts} />
  <${Waiting} unfinished=${unfinished} />
  ${!pairs.length && !facts.length && !unfinished.length && html`<div class="empty">
    <p>No two people have labelled the same text yet.</p>
    <a class="button" href="#settings">Give a share of the text to two people</a>
  </div>`}`;

const Dispute = (row) => html`<li key=${[row.document, row.start].join()}>
  <div class="text">
    <div class="compared">
      ${row.versions.map(({ people, spans }) => html`<bdi class="small muted">${listed(people)}</bdi><${Excerpt} row=${row} spans=${spans} />`)}
    </div>
    <${DocumentLink} row=${row} />
  </div>
  <div class="aside">
    <span class="small muted">${KINDS[row.kind]}</span>
    <a class="button slim" href=${questionAt(row, "dispute")}>Settle</a>
  </div>
</li>`;

const Disputes = (data) => html`
  ${data.total > 0 && html`<div class="controls">
    <a class="button primary" href="#label?run=disputes">Settle them one by one</a>
    <span class="muted">Until a place is settled, the model does not learn from it.</span>
  </div>`}
  <${FactList} path="screen/fact-disputes" run="fact-disputes" how="dispute" verb="Settle" />
  ${(data.total > 0 || !state.project.disputes) && html`<${Rows}
    list=${data}
    empty=${`There is nothing to settle.${state.project.has_blind ? " Shared text comes here once all its readers have finished it." : ""}`}
  >
    ${Dispute}
  <//>`}`;

const Flag = (row) => html`<li key=${row.key}>
  <div class="text"><${Excerpt} row=${row} /><${Flags} flags=${[row]} /><${DocumentLink} row=${row} /></div>
  <div class="aside">
    ${row.closed_by && html`<bdi class="badge">Closed by ${row.closed_by}</bdi>`}
    <a class="button slim" href=${questionAt(row, "browse")}>Open</a>
    <button
      class="slim"
      onClick=${() => save("the change to a flag", "screen/close-flag", { key: row.key, closed: !row.closed_by })}
    >
      ${row.closed_by ? "Reopen" : "Close"}
    </button>
  </div>
</li>`;

const Flagged = (data) =>
  html`<${Rows} list=${data} empty="Nothing is flagged. Press F on a question to ask the team about it.">${Flag}<//>`;

const Guidelines = ({ text }) => html`<div class="columns">
  <div class="panel">
    <${Field}
      setting=${{ name: "guidelines" }}
      value=${text}
      name="Guidelines"
      note="Start a heading with # and an item with -"
      lines="18"
    />
  </div>
  <${Panel} title="As the team sees them">
    ${text ? html`<${Prose} text=${text} />` : html`<p class="muted">Anyone can read them while labelling, by pressing G.</p>`}
  <//>
</div>`;

const TABS = {
  agreement: ["Agreement", Agreement],
  disputes: ["Differences", Disputes],
  flags: ["Flags", Flagged],
  guidelines: ["Guidelines", Guidelines],
};

function Tab({ tab }) {
  const loaded = useLoaded(`screen/${tab}`, { page: state.route.params.page });
  return html`<${Loaded} from=${loaded}>${TABS[tab][1]}<//>`;
}

export function Team() {
  const current = Object.hasOwn(TABS, state.route.params.tab) ? state.route.params.tab : "agreement";
  return html`<div class="stack">
    <${Heading} title="Team">How well you agree, and what is left to settle.<//>
    <nav class="tabs" aria-label="Team">
      ${Object.entries(TABS).map(([tab, [name]]) => html`<a href=${link("team", { tab })} aria-current=${tab === current}>
        ${name}${state.project[tab] > 0 && html` <span class="badge">${number(state.project[tab])}</span>`}
      </a>`)}
    </nav>
    <${Tab} key=${current} tab=${current} />
  </div>`;
}
