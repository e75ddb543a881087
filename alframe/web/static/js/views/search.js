// The places where a phrase or a label occurs. A phrase's can be labelled all at once, or one by one.

import { classes, html, useState } from "../html.js";
import { DocumentLink, Excerpt, Filter, Heading, questionAt, Rows, SearchBox, Swatch } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { labelOf } from "../state/labels.js";
import { go, here, link } from "../state/route.js";
import { save, unsaved } from "../state/saving.js";
import { newKey } from "../state/server.js";
import { Shelf } from "../state/shelf.js";
import { notify, state, update } from "../state/store.js";
import { pen } from "../state/tools.js";
import { coincide } from "../text/ranges.js";
import { count, number, quoted } from "../words.js";

const CASES = [["", "Any case"], ["1", "Same case"]];
const choices = new Shelf("ticks"); // for each search, the places that the person ticked or unticked

// The label that these places most often have already.
function usualLabel(rows) {
  const labels = rows.flatMap((row) => row.spans.filter((span) => coincide(span, row)).map((span) => span.label));
  const times = (label) => labels.filter((other) => other === label).length;
  return labels.toSorted((one, other) => times(other) - times(one))[0];
}

function Hits({ data, isStale }) {
  const { q, exact, label: chosen } = state.route.params;
  const [usual] = useState(() => usualLabel(data.rows));
  const label = labelOf(Number(chosen)) ?? labelOf(usual ?? pen());
  const shelfKey = JSON.stringify([q, exact]);
  const [ticks, offered, partial] = [choices.get(shelfKey) ?? {}, new Set(data.offered), new Set(data.partial)];
  const isTicked = (id) => offered.has(id) && (ticks[id] ?? !partial.has(id));
  const ticked = data.offered.filter(isTicked);
  const toggle = (id) => {
    choices.set(shelfKey, { ...ticks, [id]: !isTicked(id) });
    update();
  };
  const isSaving = unsaved(shelfKey)?.stage === "waiting";
  const labelAll = async (event) => {
    if (event.detail > 1) return;
    const [series, what] = [newKey(), `${label.name} for every ${quoted(q)}`];
    const body = { q, exact: Boolean(exact), places: ticked, series, label: label.id, seen: data.seen };
    const reply = await save(`the label ${what}`, "screen/occurrences", body, { id: shelfKey });
    const act = () => save(`the undoing of ${what}`, "screen/undo", { series, number: 0 });
    const text = reply?.stored && `${count(reply.stored, "place")} labelled as ${label.name}.`;
    if (text) notify(`${text} You can also take that back later, in History.`, { name: "Undo", act });
  };
  const options = state.project.labels.map(({ id, name }) => [id, name]);
  const onChange = (event) => go(here({ label: event.target.value }), { replace: true });
  const Row = (row) => html`<li key=${row.id} class=${classes(ticks[row.id] === false && row.open && "left-out")}>
    <input
      type="checkbox"
      aria-label="Include this place"
      disabled=${!offered.has(row.id)}
      checked=${isTicked(row.id)}
      onChange=${() => toggle(row.id)}
    />
    <div class="text"><${Excerpt} row=${row} place="hit" /><${DocumentLink} row=${row} /></div>
    <div class="aside">
      <span class="small muted">${row.open ? partial.has(row.id) && "Part of a longer name" : "Answered"}</span>
      <a class="button slim" href=${questionAt(row, "search", { label: row.open ? label.id : null })}>Open</a>
    </div>
  </li>`;
  return html`
    ${data.total > 0 && html`<div class="panel controls">
      <span>${count(data.total, "place")}, ${number(data.open)} not answered.</span>
      <span class="gap" />
      <select aria-label="Label to give" value=${label.id} onChange=${onChange}>
        ${options.map(([id, name]) => html`<option value=${id}>${name}</option>`)}
      </select>
      <button class="primary" disabled=${!ticked.length || isSaving || isStale} onClick=${labelAll}>
        Label the ${number(ticked.length)} ticked
      </button>
      <button disabled=${!data.open} onClick=${() => go(link("label", { run: "search", q, exact, label: label.id }))}>
        One by one
      </button>
    </div>`}
    ${data.elsewhere > 0 && html`<p class="muted small">
      It is also in about ${count(data.elsewhere, "other document")}. Their places follow as you answer these.
    </p>`}
    <${Rows} list=${data} empty="The texts do not have this. To match the start of a word, end it with *.">${Row}<//>`;
}

const Mark = (row) => html`<li key=${[row.document, row.start].join()}>
  <div class="text"><${Excerpt} row=${row} place=${null} /><${DocumentLink} row=${row} /></div>
  <div class="aside"><a class="button slim" href=${questionAt(row, "browse")}>Correct</a></div>
</li>`;

function Results() {
  const { q, exact, page, marked } = state.route.params;
  const list = useLoaded(q ? "screen/search" : "screen/marks", q ? { q, exact, page } : { label: marked, page });
  return html`<${Loaded} from=${list}>${(data) =>
    "open" in data
      ? html`<${Hits} key=${data.q} data=${data} isStale=${list.isStale} />`
      : html`<p class="muted small">${count(data.total, "sentence")}. Dashed marks are the model's suggestions.</p>
      <${Rows} list=${data} empty="Nothing has this label yet.">${Mark}<//>`}<//>`;
}

export function Search() {
  const { q, marked } = state.route.params;
  const chip = (label) =>
    html`<a class="chip" aria-current=${!q && Number(marked) === label.id} href=${link("search", { marked: label.id })}>
      <${Swatch} label=${label} />
    </a>`;
  return html`<div class="stack">
    <${Heading} title="Search">
      Find a word or phrase, and label it everywhere at once. It is the quickest way to teach a rare label.
    <//>
    <${SearchBox} name="Word or phrase"><${Filter} name="Case" param="exact" options=${CASES} /><//>
    ${!q && html`<div class="controls">
      <span class="muted">Or see everything marked as</span>
      ${state.project.labels.map(chip)}
    </div>`}
    ${(q || marked) && html`<${Results} />`}
  </div>`;
}
