// What was read from some files, what was left out, and the choices that reading them may need.

import { html, useState } from "../html.js";
import { count, listed, number } from "../words.js";

const ENCODINGS = [
  ["utf-8", "Unicode (UTF-8)"],
  ["cp1252", "Western European (Windows)"],
  ["utf-16", "Unicode (UTF-16)"],
  ["cp1250", "Central European (Windows)"],
  ["cp1251", "Cyrillic (Windows)"],
  ["mac-roman", "Western European (Mac)"],
  ["gb18030", "Chinese, simplified"],
  ["big5", "Chinese, traditional"],
  ["cp932", "Japanese (Windows)"],
  ["cp949", "Korean (Windows)"],
];
const EMPTY = [
  ["", "Go by the files"],
  ["no-entities", "Somebody read it, and found nothing to mark"],
  ["unlabelled", "Nobody has labelled it yet"],
];

export const Select = ({ name, value, options, onChoose }) => html`<label class="asked">
  <span>${name}</span>
  <select value=${value ?? ""} onChange=${({ target }) => onChoose(target.value || null)}>
    ${options.map(([value, words]) => html`<option value=${value}>${words}</option>`)}
  </select>
</label>`;

export const Encoding = (props) =>
  html`<${Select} name="How are the plain text files encoded?" options=${ENCODINGS} ...${props} />`;

export const Tick = ({ value, onChoose, children }) => html`<label class="option">
  <input type="checkbox" checked=${value} onChange=${({ target }) => onChoose(target.checked)} /><span>${children}</span>
</label>`;

const Typed = ({ name, value, onChoose }) => html`<label class="asked">
  <span>${name}</span>
  <input defaultValue=${value ?? ""} dir="auto" onChange=${({ target }) => onChoose(target.value.trim() || null)} />
</label>`;

function Columns({ table: { name, columns, rows }, chosen, onChoose }) {
  const toggle = (column) => (isOn) => onChoose(columns.filter((each) => (each === column ? isOn : chosen.includes(each))));
  return html`<fieldset class="stack tight">
    <legend>Which columns hold the text? <span class="muted small">These are the first rows of <bdi>${name}</bdi>.</span></legend>
    <div class="scrolls" tabindex="0"><table class="cells">
      <thead><tr>${columns.map((column, at) => html`<th scope="col">
        ${column ? html`<${Tick} value=${chosen.includes(column)} onChoose=${toggle(column)}>${column}<//>` : at + 1}
      </th>`)}</tr></thead>
      <tbody>${rows.map((cells) => html`<tr>${columns.map((_, at) => html`<td dir="auto">${cells[at]}</td>`)}</tr>`)}</tbody>
    </table></div>
  </fieldset>`;
}

// Each choice, under the option that the reader's notes name when it is needed.
function choicesFor({ choices, table, formats, spans, guesses }, choose) {
  const field = (name) => ({ value: choices[name], onChoose: (value) => choose({ [name]: value }) });
  const list = (name) => ({
    value: choices[name].join(", "),
    onChoose: (text) => choose({ [name]: text?.split(",").map((each) => each.trim()) ?? [] }),
  });
  const named = table?.columns.filter(Boolean).map((name) => [name, name]);
  const hasMarks = Object.keys({ ...spans, ...guesses }).length > 0;
  return {
    "--text-column": table
      ? html`<${Columns} table=${table} chosen=${choices.text_columns} onChoose=${(names) => choose({ text_columns: names })} />`
      : html`<${Typed} name="Which field holds the text?" ...${list("text_columns")} />`,
    "--id-column": table && html`<${Select} name="Which column names each text?" options=${[["", "Go by the file"], ...named]} ...${field("id_column")} />`,
    "--encoding": html`<${Encoding} ...${field("encoding")} />`,
    "--empty": html`<${Select} name="In files with labels, what does a text with no marks mean?" options=${EMPTY} ...${field("empty")} />`,
    "--label-column": html`<${Typed} name="Which column or layer holds the labels?" ...${field("label_column")} />`,
    "--tag-names": html`<${Typed} name="The names of numbered tags, from 0, with commas between" ...${list("tag_names")} />`,
    "--from": html`<${Select} name="Read every file as" options=${[["", "What it seems to be"], ...formats.map((name) => [name, name])]} ...${field("format")} />`,
    "--checked": (hasMarks || choices.checked) && html`<${Tick} ...${field("checked")}>Somebody has checked the guesses in these files, so they count as answers<//>`,
    "--complete": hasMarks && html`<${Tick} ...${field("complete")}>The files were checked for every label, even those that they never use<//>`,
  };
}

const ASKED = { "--text-column": "text_columns", "--encoding": "encoding", "--empty": "empty", "--tag-names": "tag_names", "--checked": "checked" };
const isSet = (value) => ![null, false, "utf-8"].includes(value) && value.length !== 0;
const askedFor = ({ options, choices }) =>
  Object.keys(ASKED).filter((option) => options.includes(option) || isSet(choices[ASKED[option]]));

// Whether a file was left out for want of a choice.
export const needsChoice = (read) => !read.texts || (read.left_out_count > 0 && read.options.includes("--text-column"));

function Texts({ shown, texts }) {
  const [chosen, setChosen] = useState(0);
  const { name, text } = shown[chosen] ?? shown[0];
  return html`<div class="stack tight">
    <label class="controls small">
      <span class="muted">The text that was read${texts > shown.length ? `, in the first ${shown.length}` : ""}:</span>
      <select class="slim" value=${chosen} onChange=${({ target }) => setChosen(Number(target.value))}>
        ${shown.map(({ name }, at) => html`<option value=${at}>${name}</option>`)}
      </select>
    </label>
    <div class="read-text" dir="auto" tabindex="0" role="region" aria-label="The text of ${name}">${text}</div>
  </div>`;
}

const Lines = ({ lines }) => html`<ul class="lines small" tabindex="0">${lines.map((line) => html`<li dir="auto">${line}</li>`)}</ul>`;

export const Notes = ({ result: { left_out: leftOut, left_out_count: total, notes }, isOpen }) => html`
  ${total > 0 && html`<div class="caution stack tight" id="left-out">
    <b>${count(total, "file was", "files were")} left out${total > leftOut.length ? `. The first ${leftOut.length}:` : ""}</b>
    <${Lines} lines=${leftOut} />
  </div>`}
  ${notes.length > 0 && html`<details open=${isOpen || notes.length <= 3}>
    <summary class="small muted">${count(notes.length, "note")} on what was left out or changed</summary>
    <${Lines} lines=${notes} />
  </details>`}`;

const tally = (counts) => listed(Object.entries(counts).map(([name, times]) => `${name} (${number(times)})`));

export function Preview({ slot, read }) {
  const { texts, words, spans, guesses, choices } = read;
  const [all, asked] = [choicesFor(read, (changes) => slot.run("read", { ...choices, ...changes })), askedFor(read)];
  const isOnlyAsking = !texts && read.table && read.left_out_count === 1 && asked.includes("--text-column") && !choices.text_columns.length;
  return html`<div class="stack" id="preview">
    <div class="controls">
      <p class="verdict">${texts ? html`<b>${count(texts, "text")}</b>, with about ${count(words, "word")}` : isOnlyAsking ? "One question first" : "No text was read"}</p>
      <span class="gap" />
      <button class="slim" onClick=${() => slot.discard()}>Choose other files</button>
    </div>
    ${Object.keys(spans).length > 0 && html`<p>They have labels already: <bdi>${tally(spans)}</bdi>.</p>`}
    ${Object.keys(guesses).length > 0 && html`<p>They have a model's guesses: <bdi>${tally(guesses)}</bdi>.</p>`}
    ${!isOnlyAsking && html`<${Notes} result=${read} />`}
    ${asked.map((option) => all[option])}
    ${texts > 0 && html`<${Texts} ...${read} />`}
    <details>
      <summary class="small muted">Not read as you expected?</summary>
      <div class="stack">${Object.keys(all).filter((option) => !asked.includes(option)).map((option) => all[option])}</div>
    </details>
  </div>`;
}

// The last reading stays on show while the files are read again.
export function useRead(slot) {
  const [kept] = useState({});
  if (slot.done.read || kept.id !== slot.upload?.id) Object.assign(kept, { id: slot.upload?.id, read: slot.done.read });
  return kept.read;
}

export function DictionaryRead({ slot, label }) {
  const { words } = slot.done;
  const again = (encoding) => slot.run("words", { label, encoding });
  if (!words) return /not text in/.test(slot.upload?.error) && html`<${Encoding} value="utf-8" onChoose=${again} />`;
  const brought = Object.fromEntries(Object.entries(words.labels).filter(([name]) => name));
  return html`<div class="stack tight small">
    <p><b><bdi>${listed(words.names)}</bdi></b>: ${count(words.entries, "entry", "entries")}, such as <bdi>${words.first.join(", ")}</bdi>.
      ${words.identified > 0 && ` ${count(words.identified, "has an identifier", "have an identifier")}.`}
    </p>
    ${Object.keys(brought).length > 0 && html`<p>It has labels of its own: <bdi>${tally(brought)}</bdi>.</p>`}
    <${Notes} result=${words} />
  </div>`;
}
