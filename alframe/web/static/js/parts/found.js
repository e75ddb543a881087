// What was found in some documents: entities, relations and documents, each leading to its text.

import { Passage } from "../editor/passage.js";
import { classes, html } from "../html.js";
import { colourOf } from "../state/labels.js";
import { here, link } from "../state/route.js";
import { state } from "../state/store.js";
import { Text } from "../text/text.js";
import { count, number, percent } from "../words.js";
import { Excerpt, Filter, Pager, Rows, SearchBox, Swatch } from "./lists.js";

const SURENESS = [
  ["", "Any confidence"],
  ["90", "At least 90% sure"],
  ["70", "At least 70% sure"],
  ["doubtful", "Under 70% sure"],
];
export const COUNTING_MS = 300_000; // millions of mentions take a while
const ONE = { entity: null, relation: null, tail: null, document: null, page: null, back: null };

export const labelNamed = (name) => state.project.labels.find((label) => label.name === name);

// The server gives labels by name here, since a model has no other.
const drawn = (spans) =>
  spans.map((span) => ({ ...span, label: labelNamed(span.label)?.id, guess: span.confidence !== null && "the model" }));

export function WholeText({ text, offset = 0, spans, id }) {
  const whole = new Text({ text, offset });
  return html`<p id=${id} class=${classes("passage whole", !state.project.has_spans && "tagged-words")} dir=${whole.direction()}
    ><${Passage} text=${whole} spans=${drawn(spans)} /></p>`;
}

const Label = ({ name }) => name && html`<${Swatch} label=${labelNamed(name) ?? { id: 0, name }} />`;
const into = (params) => here({ ...ONE, back: state.route.params.page, ...params });
const sureness = (confidence) => (confidence === null ? "Answered" : `${percent(confidence)}% sure`);

const Pair = ({ head, relation, tail }) => html`<bdi>${head.name}</bdi> <span class="relation">${relation}</span> <bdi>${tail.name}</bdi>`;

function Counts({ row: { mentions, documents, confidence }, most, label }) {
  return html`<div class="counts small muted">
    <span class="bar" style=${{ ...colourOf(labelNamed(label)?.id ?? 0), "--share": mentions / most }}><i /><b>${number(mentions)}</b></span>
    <span>in ${count(documents, "document")}</span>
    <span>${sureness(confidence)}</span>
  </div>`;
}

const Entity = (row, most) => html`<li key=${row.entity}>
  <div class="text named">
    <a href=${into({ entity: row.entity })}><bdi>${row.name}</bdi></a>
    <${Label} name=${row.label} />
    <bdi class="small muted">${[row.identifier, row.spellings.length && `also ${row.spellings.join(", ")}`].filter(Boolean).join(" · ")}</bdi>
  </div>
  <${Counts} row=${row} most=${most} label=${row.label} />
</li>`;

const Relation = (row, most) => html`<li key=${[row.head.entity, row.relation, row.tail.entity].join()}>
  <div class="text named">
    <a href=${into({ entity: row.head.entity, relation: row.relation, tail: row.tail.entity })}><${Pair} ...${row} /></a>
  </div>
  <${Counts} row=${row} most=${most} label=${row.head.label} />
</li>`;

const Listed = ({ document, name, mentions }) => html`<li key=${document}>
  <div class="text named"><a href=${into({ document })}><bdi>${name}</bdi></a></div>
  <span class="aside small muted">${count(mentions, "mention")}</span>
</li>`;

const LISTS = {
  entities: ["Entities", Entity, "entity", "entities"],
  relations: ["Relations", Relation, "relation"],
  documents: ["Documents", Listed, "document"],
};

const Back = () => html`<a class="button slim" href=${here({ ...ONE, page: state.route.params.back })}>← Back to the list</a>`;

function Sentences({ data, Actions, children }) {
  const { heading, total } = data;
  const Row = (row) => {
    const isOwn = (span) => row.marks.some((mark) => String(mark) === String([span.start, span.end, span.label]));
    const address = Actions ? link("document", { id: row.document, at: row.start }) : here({ ...ONE, document: row.document });
    return html`<li key=${[row.document, row.marks].join()}>
      <div class="text">
        <${Excerpt} row=${row} spans=${drawn(heading.relation ? row.spans.filter(isOwn) : row.spans)} place=${heading.relation ? null : "hit"} />
        <a class="source" href=${address}><bdi>${row.name}</bdi></a>
      </div>
      <div class="aside"><span class="small muted">${sureness(row.confidence)}</span>${Actions && html`<${Actions} row=${row} />`}</div>
    </li>`;
  };
  return html`
    <div class="controls">
      <${Back} />
      <h2>${heading.relation ? html`<${Pair} ...${heading} />` : html`<bdi>${heading.name}</bdi>`}</h2>
      <${Label} name=${heading.label} />
      <span class="small muted">${[heading.identifier, count(total, "mention")].filter(Boolean).join(" · ")}</span>
      <span class="gap" />
      ${children}
    </div>
    <${Rows} list=${data} empty="No mention matches.">${Row}<//>`;
}

function OneDocument({ data }) {
  const step = (by, name) => html`<a class="button slim" href=${here({ document: data.document + by, page: null })}>${name}</a>`;
  return html`
    <div class="controls">
      <${Back} /><h2><bdi>${data.name}</bdi></h2><span class="gap" />
      ${data.document > 0 && step(-1, "Previous document")}${!data.is_last && step(1, "Next document")}
    </div>
    <div class="panel"><${WholeText} ...${data} /></div>
    <${Pager} ...${data} />`;
}

// With `Actions`, which correct a sentence's row, the documents are a project's. `data` answers the address's query.
export function Found({ data, Actions }) {
  if ("is_last" in data) return html`<${OneDocument} data=${data} />`;
  const { params } = state.route;
  const labels = [["", "Every label"], ...state.project.labels.map(({ name }) => [name, name])];
  const hasRelations = data.has_relations || Boolean(state.project.topics?.some(({ kind }) => kind === "relation"));
  const offered = Object.keys(LISTS).filter((name) => ({ relations: hasRelations, documents: !Actions })[name] ?? true);
  const [, draw, one, many] = LISTS[data.show];
  const most = Math.max(...data.rows.map((row) => row.mentions));
  const filters = html`
    ${!data.heading && html`<${Filter} name="Label" param="label" options=${labels} />`}
    ${data.attributes.length > 0 && html`<${Filter} name="Attribute" param="attribute"
      options=${[["", "Any attribute"], ...data.attributes.map((each) => [each, each])]} />`}
    <${Filter} name="Confidence" param="sure" options=${Actions ? [...SURENESS, ["people", "Only people's answers"]] : SURENESS} />`;
  if (data.heading) return html`<${Sentences} data=${data} Actions=${Actions}>${filters}<//>`;
  const isFiltered = ["q", "label", "attribute", "sure"].some((name) => params[name]);
  return html`
    <div class="controls">
      ${offered.length > 1 && html`<div class="switch">${offered.map((name) => html`
        <a href=${here({ ...ONE, show: name })} aria-current=${name === data.show}>${LISTS[name][0]}</a>`)}
      </div>`}
      <${SearchBox} name="Name">${filters}<//>
    </div>
    <p class="muted small">${count(data.total, one, many)}${data.show === "documents" ? "" : ", the most mentioned first"}</p>
    <${Rows} list=${data} empty=${isFiltered ? "Nothing matches." : "Nothing was found. A few more answers may help."}>
      ${(row) => draw(row, most)}
    <//>`;
}
