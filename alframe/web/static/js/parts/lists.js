// The parts that lists and pages share.

import { Passage } from "../editor/passage.js";
import { classes, html } from "../html.js";
import { colourOf } from "../state/labels.js";
import { go, here, link } from "../state/route.js";
import { showDialog, state } from "../state/store.js";
import { Text } from "../text/text.js";
import { count, number } from "../words.js";

// For a box that must have more than blanks in it.
export const WORDS = { required: true, pattern: ".*\\S.*", maxlength: 100, dir: "auto", autocomplete: "off" };

export const Heading = ({ title, children }) =>
  html`<div class="stack tight"><h1>${title}</h1><p class="muted">${children}</p></div>`;

export const Panel = ({ title, id, children }) =>
  html`<section class="panel stack" id=${id}><h2>${title}</h2>${children}</section>`;

export const Swatch = ({ label }) => html`<bdi class="swatch" style=${colourOf(label.id)}>${label.name}</bdi>`;

export const Meter = ({ share, name }) =>
  html`<progress aria-label=${name} max="1" ...${share === null ? {} : { value: share }} />`;

export function Table({ columns, rows }) {
  const head = columns.map((name) => html`<th scope="col">${name}</th>`);
  return html`<div class="scrolls" tabindex="0"><table>
    <thead><tr>${head}</tr></thead>
    <tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table></div>`;
}

// A row's place in its sentence, with its own spans or those given. It is drawn as a "range" or a "hit".
export function Excerpt({ row, spans = row.spans, place = "range" }) {
  const [text, bounds] = [new Text(row), { start: row.start, end: row.end }];
  const [range, shades] = [place === "range" && bounds, place === "hit" ? [{ ...bounds, kind: "hit" }] : []];
  const goesOn = range && row.cut[1] && row.end > text.end;
  const looks = classes("passage", goesOn && "goes-on", !state.project.has_spans && "tagged-words");
  return html`<p class=${looks} dir=${text.direction()}>
    ${row.cut[0] && "… "}<${Passage} ...${{ text, spans, range, shades }} />
    ${goesOn ? html` … <i class="small">and ${count(row.end - text.end, "more character")}</i>` : row.cut[1] && " …"}
  </p>`;
}

export const DocumentLink = ({ row }) =>
  html`<a class="source" href=${link("document", { id: row.document, at: row.start })}><bdi>${row.name}</bdi></a>`;

// The address of a question about a row's place, which leads back to this list.
export const questionAt = ({ document, start, end }, how, more = {}) =>
  link("label", { document, start, end, how, from: location.hash, ...more });

export function Pager({ page, pages }) {
  const turn = (by, name) =>
    html`<button
      disabled=${!(0 <= page + by && page + by < pages)}
      onClick=${() => go(here({ page: page + by || null }))}
    >
      ${name}
    </button>`;
  return pages > 1 && html`<div class="pager">
    ${turn(-1, "Previous")}
    <span>Page ${number(page + 1)} of ${number(pages)}</span>
    ${turn(1, "Next")}
  </div>`;
}

export function Rows({ list, empty, children: draw }) {
  if (!list.rows.length) return html`<p class="empty">${empty}</p>`;
  return html`<ul class="rows">${list.rows.map(draw)}</ul><${Pager} ...${list} />`;
}

// A box whose words go into the address as `q`.
export function SearchBox({ name, children }) {
  const { q = "" } = state.route.params;
  const onSubmit = (event) => {
    event.preventDefault();
    go(here({ q: event.target.elements.q.value.trim(), page: null, marked: null }));
  };
  return html`<form class="controls" role="search" onSubmit=${onSubmit}>
    <input
      class="wide"
      key=${q}
      name="q"
      type="search"
      aria-label=${name}
      placeholder=${name}
      defaultValue=${q}
      maxlength="100"
      dir="auto"
    />
    <button>Search</button>
    ${children}
  </form>`;
}

// A choice that goes into the address. `options` are pairs of a value and its words.
export function Filter({ name, param, options }) {
  const onChange = (event) => go(here({ [param]: event.target.value, page: null }), { replace: true });
  return html`<select aria-label=${name} value=${state.route.params[param] ?? options[0][0]} onChange=${onChange}>
    ${options.map(([value, words]) => html`<option value=${value}>${words}</option>`)}
  </select>`;
}

// Asks before acting. `choices` maps each button's words to what it does, the main one first.
// What `isFinal` cannot be undone, so there Enter cancels.
export function confirm(title, text, choices, { isFinal = false } = {}) {
  const choose = (act) => (event) => {
    if (event.detail > 1) return; // the rest of the double click that asked
    showDialog(null);
    act();
  };
  const button = ([name, act], index) =>
    html`<button class=${classes(!index && "primary", isFinal && "final")} onClick=${choose(act)}>${name}</button>`;
  showDialog(
    ({ close }) => html`<div class="stack narrow">
    <h2 id="dialog-title" dir="auto">${title}</h2>
    <p>${text}</p>
    <div class="controls">
      ${Object.entries(choices).map(button)}
      <button class="quiet" autofocus=${isFinal} onClick=${close}>Cancel</button>
    </div>
  </div>`,
  );
}
