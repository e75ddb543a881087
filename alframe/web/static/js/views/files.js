// Files that are dropped on a project: to be tagged, or to be added. And taking out what was added.

import { html, useState } from "../html.js";
import { Busy, DOCUMENTS, DropZone } from "../parts/drop.js";
import { confirm, Filter, Heading, Panel, Swatch } from "../parts/lists.js";
import { useLoaded } from "../parts/loading.js";
import { NewDocuments } from "../parts/new-documents.js";
import { DictionaryRead, Preview, Select, Tick, useRead } from "../parts/preview.js";
import { here } from "../state/route.js";
import { save } from "../state/saving.js";
import { get } from "../state/server.js";
import { notify, state } from "../state/store.js";
import { slot } from "../state/uploads.js";
import { asSentences, count, number } from "../words.js";

const KINDS = {
  texts: ["Documents or labels", "Drop documents here", `${DOCUMENTS} Files with labels from another tool go here too.`],
  dictionary: ["A dictionary", "Drop a dictionary here", "A list of names, as Excel, CSV, text or OBO. It may have columns of synonyms and identifiers."],
  guesses: ["Guesses", "Drop another tool's predictions here", "They become suggestions and give the model a head start, but never count as answers."],
};

function onAdded({ lines, notes }) {
  get("state").catch(() => {});
  notify(asSentences([...lines.filter((line) => !line.startsWith("Labels:")), ...notes]));
}

export const Tagging = () => html`<div class="stack">
  <${Heading} title="New documents">The model tags them, and you get a workbook. They join the project only if you ask.<//>
  <${NewDocuments} onAdded=${onAdded} />
</div>`;

const ours = (name) => state.project.labels.find((label) => label.name.toLowerCase() === name.toLowerCase());
const labelOptions = () => state.project.labels.map(({ name }) => [name, name]);

// For the labels of a file that the project lacks: whether each is added. Gives those, and the ticks.
function useNewLabels(counts, what) {
  const [unticked, setUnticked] = useState({});
  const lacking = Object.keys(counts).filter((name) => name && !ours(name));
  const ticks = lacking.map((name) => html`<${Tick} value=${!unticked[name]} onChoose=${(isOn) => setUnticked({ ...unticked, [name]: !isOn })}>
    Add the label <b><bdi>${name}</bdi></b>, for ${count(counts[name], ...what)}
  <//>`);
  return [lacking.filter((name) => !unticked[name]).map((name) => ({ name })), ticks];
}

const Go = ({ files, body, disabled }) =>
  html`<button class="primary" disabled=${disabled || files.isBusy} onClick=${() => files.run("add", body)}>Add to the project</button>`;

function Texts({ files, read }) {
  const [labels, ticks] = useNewLabels(read.spans, ["mark"]);
  const [by, setBy] = useState("");
  return html`
    ${ticks}
    ${Object.keys(read.spans).length > 0 && html`<label class="asked">
      <span>Who gave these labels? <span class="muted small">(optional)</span></span>
      <input maxlength="100" dir="auto" value=${by} onInput=${({ target }) => setBy(target.value)} />
    </label>`}
    <${Go} files=${files} body=${{ labels, by: by.trim() || null }} />`;
}

function Guesses({ files, read }) {
  const [chosen, setChosen] = useState({});
  const theirs = Object.keys(Object.keys(read.guesses).length ? read.guesses : read.spans);
  const mapping = Object.fromEntries(theirs.map((name) => [name, chosen[name] ?? ours(name)?.name ?? ""]));
  if (!theirs.length) return html`<p class="fault-box" role="alert">These files have no marks, and so no guesses.</p>`;
  return html`
    ${theirs.map((name) => html`<${Select} name="What is their ${name} here?" value=${mapping[name]}
      options=${[["", "Leave it out"], ...labelOptions()]} onChoose=${(label) => setChosen({ ...chosen, [name]: label ?? "" })} />`)}
    <${Go} files=${files} body=${{ kind: "guesses", mapping }} disabled=${!Object.values(mapping).some(Boolean)} />`;
}

function Dictionary({ files, label }) {
  const { words } = files.done;
  const [labels, ticks] = useNewLabels(words?.labels ?? {}, ["entry", "entries"]);
  const dictionaries = [{ upload: files.upload.id, label, encoding: words?.encoding }];
  return html`
    <${DictionaryRead} slot=${files} label=${label} />
    ${ticks}
    ${words && html`<div class="controls">
      <${Go} files=${files} body=${{ kind: "dictionary", labels, dictionaries }} />
      <button class="quiet" onClick=${() => files.discard()}>Choose another file</button>
    </div>`}`;
}

function Adding({ kind }) {
  const label = ours(state.route.params.label ?? "")?.name ?? state.project.labels[0]?.name ?? "";
  const files = slot(`add ${kind}`, (dropped, step) => {
    if (!step) return kind === "dictionary" ? dropped.run("words", { label }) : dropped.run("read");
    if (dropped.done.add) onAdded(dropped.done.add), dropped.discard();
  });
  const read = useRead(files);
  const [, title, help] = KINDS[kind];
  return html`
    ${kind === "dictionary" && html`<label class="controls">Its names are of the label <${Filter} name="Label" param="label" options=${labelOptions()} /></label>`}
    ${read && html`<${Preview} slot=${files} read=${read} />`}
    ${read?.texts > 0 && html`<${kind === "guesses" ? Guesses : Texts} files=${files} read=${read} />`}
    ${kind === "dictionary" && files.upload && html`<${Dictionary} files=${files} label=${label} />`}
    <${Busy} slot=${files} />
    ${!read && !files.done.words && !files.isBusy && html`<${DropZone} slot=${files} title=${title} hasFolders=${kind !== "dictionary"}>${help}<//>`}`;
}

const Removable = ({ name, size, question, warning, act, children }) => html`<div class="controls" key=${name}>
  <span>${children} <span class="muted small">(${size})</span></span>
  <span class="gap" />
  <button class="slim" aria-label="Remove ${name}"
    onClick=${() => confirm(question, warning, { Remove: async () => (await act()) && notify(`Removed: ${name}.`) })}>Remove…</button>
</div>`;

function Held() {
  const { labels = [], sources = [] } = useLoaded("screen/settings").data ?? {};
  const warning = "No answer changes. To have them back, you would add them again.";
  return html`<${Panel} title="In this project" id="held">
    <p>
      <a href="#documents">${count(state.project.documents, "document")}</a>, each of which can be removed or erased. To take
      out all that one drop added, with its labels, take it back in <a href="#history">History</a>.
    </p>
    ${labels.filter((label) => label.word_count).map((label) => html`<${Removable} name="the names of ${label.name}"
      size=${count(label.word_count, "name")} question="Remove all ${number(label.word_count)} names of ${label.name}?" warning=${warning}
      act=${() => save(`the removal of a dictionary`, "screen/setting", { name: "words", label: label.id, value: [] })}>
      The dictionary and examples of <${Swatch} label=${label} />
    <//>`)}
    ${sources.map(({ name, marks }) => html`<${Removable} name=${name} size=${count(marks, "mark")}
      question="Remove the guesses of ${name}?" warning=${warning}
      act=${() => save(`the removal of ${name}`, "screen/remove-source", { name })}>
      The guesses of <b><bdi>${name}</bdi></b>
    <//>`)}
  <//>`;
}

export function Files() {
  const kind = Object.hasOwn(KINDS, state.route.params.kind) ? state.route.params.kind : "texts";
  return html`<div class="stack">
    <${Heading} title="Add or remove">A text that the project has already is kept once. No answer is lost.<//>
    <section class="panel stack" aria-label="Add">
      <div class="switch">${Object.entries(KINDS).map(([name, [title]]) => html`
        <a href=${here({ kind: name })} aria-current=${name === kind}>${title}</a>`)}
      </div>
      <${Adding} key=${kind} kind=${kind} />
    </section>
    <${Held} />
  </div>`;
}
