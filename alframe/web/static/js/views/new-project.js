// Documents, labels and a name become a project. What was typed is kept in the browser until then.

import { html, useLayoutEffect, useState } from "../html.js";
import { Busy, Chooser, DOCUMENTS, DropZone, useDrop } from "../parts/drop.js";
import { addTypedTopics, TopicForms } from "../parts/facts.js";
import { Heading, Panel } from "../parts/lists.js";
import { DictionaryRead, Preview, useRead } from "../parts/preview.js";
import { colourOf } from "../state/labels.js";
import { state, WELCOME } from "../state/store.js";
import { slot } from "../state/uploads.js";
import { asSentences, listed } from "../words.js";
import { entries } from "./settings-labels.js";

const KEY = "alframe-new-project";
const blank = (id, name = "") => ({ id, name, definition: "", examples: "" });
const stored = () => JSON.parse(localStorage.getItem(KEY)) ?? { name: "", labels: [blank(1)], topics: [] };
const isUsed = (row) => Boolean(row.name.trim() || row.definition.trim() || row.examples.trim() || dictionaryOf(row).upload);

// The project's page says what it was made of.
export function enter({ address, lines, notes }) {
  const told = [...lines.filter((line) => !/^(Labels|Recipe|Attribute|Relation|Word list|Texts added)\b/.test(line)), ...notes];
  sessionStorage.setItem(WELCOME, asSentences(told));
  location.assign(address);
}

export const documents = () =>
  slot("new", (dropped, step) => {
    const made = dropped.done.create;
    if (!step) return dropped.run("read");
    if (!made) return;
    for (const row of stored().labels) dictionaryOf(row).discard();
    localStorage.removeItem(KEY);
    if (step !== "earlier" && state.route.view === "new") enter(made);
    dropped.discard();
  });

const dictionaryOf = ({ id, name }) => slot(`words ${id}`, (dropped, step) => step || dropped.run("words", { label: name.trim() }));

function LabelRow({ row, place, change, remove }) {
  const dictionary = dictionaryOf(row);
  const field = (key) => ({ value: row[key], dir: "auto", onInput: ({ target }) => change({ [key]: target.value }) });
  const name = row.name.trim() || `label ${place}`;
  return html`<div class="label-form new" style=${colourOf(place)} role="group" aria-label="Label ${place}" ...${useDrop(dictionary)}>
    <div class="field">
      <label><span>Label</span><input maxlength="100" placeholder="Such as drug or company" autocomplete="off" ...${field("name")} /></label>
      ${remove && html`<button class="slim quiet" aria-label="Remove ${name}" onClick=${remove}>Remove</button>`}
    </div>
    <div class="field"><label>
      <span>Meaning <span class="muted small">(shown while labelling)</span></span>
      <textarea rows="2" maxlength="5000" placeholder="What counts, and what does not" ...${field("definition")} />
    </label></div>
    <div class="field"><label>
      <span>Examples <span class="muted small">(five are enough to help)</span></span>
      <textarea rows="2" placeholder="One a line, or with a comma and a space" ...${field("examples")} />
    </label></div>
    <div class="dictionary stack tight">
      <${DictionaryRead} slot=${dictionary} label=${row.name.trim()} />
      <${Busy} slot=${dictionary} />
      ${!dictionary.isBusy && html`<div class="controls small">
        ${dictionary.upload
          ? html`<button class="slim quiet" onClick=${() => dictionary.discard()}>Remove the dictionary</button>`
          : html`<${Chooser} slot=${dictionary} looks="slim">Add a dictionary<//>
            <span class="muted">A list of names, as Excel, CSV or text. It is optional.</span>`}
      </div>`}
    </div>
  </div>`;
}

function objection(draft, rows, read) {
  const names = rows.map((row) => row.name.trim());
  const twice = names.find((name, at) => names.indexOf(name) < at);
  if (!read?.texts) return "Add some documents first.";
  if (!rows.length) return "Name at least one label: the kind of thing that you are looking for.";
  if (names.includes("")) return "Give each label a name, or remove it.";
  if (twice) return `Two labels are called ${twice}. Remove one.`;
  if (rows.map(dictionaryOf).some((each) => each.isBusy)) return "A dictionary is still being read.";
  if (rows.map(dictionaryOf).some((each) => each.upload && !each.done.words)) return "Remove the dictionary that could not be read.";
  return !draft.name.trim() && "Give the project a name.";
}

export function NewProject() {
  const [draft, setDraft] = useState(stored);
  const [wasTried, setTried] = useState(false);
  const change = (changes) => {
    localStorage.setItem(KEY, JSON.stringify({ ...stored(), ...changes }));
    setDraft(stored());
  };
  const files = documents();
  const read = useRead(files);
  const rows = draft.labels.filter(isUsed);
  const newRows = (names) => names.map((name, at) => blank(Math.max(0, ...draft.labels.map(({ id }) => id)) + at + 1, name));

  // Labels that come with the files are filled in, once.
  const inDictionaries = rows.flatMap((row) => Object.keys(dictionaryOf(row).done.words?.labels ?? {}));
  const inFiles = Object.keys(read?.spans ?? {});
  const brought = [...new Set([...(inFiles.length ? inFiles : Object.keys(read?.guesses ?? {})), ...inDictionaries])].filter(Boolean);
  const missing = brought.filter((name) => !rows.some((row) => row.name.trim().toLowerCase() === name.toLowerCase()));
  const addMissing = () => change({ labels: [...rows, ...newRows(missing)] });
  useLayoutEffect(() => void (missing.length && !rows.length && addMissing()), [String(brought)]);

  const named = rows.filter((row) => row.name.trim());
  const nameOf = (id) => named.find((row) => row.id === id)?.name.trim();
  const usableTopics = () => stored().topics.filter(({ labels }) => labels.flat().every(nameOf));
  const topics = usableTopics();
  const isMaking = files.upload?.running?.step === "create";
  const fault = files.isBusy && !isMaking ? "The documents are still being read." : objection(draft, rows, read);
  const create = () => {
    setTried(true);
    if (fault || !addTypedTopics()) return;
    const withDictionary = rows.filter((row) => dictionaryOf(row).upload);
    files.run("create", {
      name: draft.name,
      labels: rows.map(({ name, definition, examples }) => ({ name, definition, words: entries(examples, []) })),
      dictionaries: withDictionary.map((row) => {
        const { id, done } = dictionaryOf(row).upload;
        return { label: row.name, upload: id, encoding: done.words.encoding };
      }),
      topics: usableTopics().map(({ name, values = [], labels }) => [name, values, labels.map((group) => group.map(nameOf))]),
    });
  };
  const addTopic = ({ name, values, labels }) => {
    const topic = { name: name.trim(), values: values?.map((value) => value.trim()).filter(Boolean), labels };
    change({ topics: [...usableTopics(), topic] });
    return true;
  };
  const isAboutMaking = isMaking || (wasTried && !files.isBusy && read?.texts > 0);
  return html`<div class="stack form">
    <${Heading} title="New project">You can add documents and change the labels later.<//>
    <${Panel} title="1. Your documents" id="documents">
      ${!isAboutMaking && html`<${Busy} slot=${files} />`}
      ${read && html`<${Preview} slot=${files} read=${read} />`}
      ${!read && !files.isBusy && html`<${DropZone} slot=${files} title="Drop files or a folder here">${DOCUMENTS}<//>`}
    <//>
    <${Panel} title="2. What are you looking for?" id="labels">
      <p class="muted">Give each kind of thing a label. You will mark some in your documents, and the model learns to find the rest.</p>
      ${draft.labels.map((row, at) => html`<${LabelRow}
        key=${row.id}
        row=${row}
        place=${at + 1}
        change=${(changes) => change({ labels: draft.labels.with(at, { ...row, ...changes }) })}
        remove=${draft.labels.length > 1 && (() => (dictionaryOf(row).discard(), change({ labels: draft.labels.toSpliced(at, 1) })))}
      />`)}
      ${missing.length > 0 && html`<div class="caution controls">
        <span>Your files also have <bdi>${listed(missing)}</bdi>, which would be left out.</span>
        <button class="slim" onClick=${addMissing}>Add as labels</button>
      </div>`}
      <button onClick=${() => change({ labels: [...draft.labels, ...newRows([""])] })}>Add another label</button>
      <details open=${topics.length > 0}>
        <summary>Attributes and relations <span class="muted small">(optional)</span></summary>
        <div class="stack">
          <p class="muted small">
            An attribute is a choice for each mark, such as whether a symptom is negated. A relation joins two marks in a
            sentence, as in “drug causes effect”.
          </p>
          ${topics.map((topic) => html`<div class="controls">
            <bdi>${topic.values
              ? html`<b>${topic.name}</b>: ${topic.values.join(" or ")}, for ${nameOf(topic.labels[0]?.[0]) ?? "every label"}`
              : html`${nameOf(topic.labels[0][0])} <b>${topic.name}</b> ${nameOf(topic.labels[0][1])}`}</bdi>
            <button class="slim quiet" aria-label="Remove ${topic.name}"
              onClick=${() => change({ topics: topics.filter((each) => each !== topic) })}>Remove</button>
          </div>`)}
          ${named.length ? html`<${TopicForms} labels=${named} onAdd=${addTopic} />` : html`<p>Name a label first.</p>`}
        </div>
      </details>
    <//>
    <${Panel} title="3. Name it, and start">
      <form class="controls" onSubmit=${(event) => (event.preventDefault(), isMaking || create())}>
        <input class="wide" aria-label="The project's name" placeholder="The project's name" maxlength="100" dir="auto"
          value=${draft.name} onInput=${({ target }) => change({ name: target.value })} />
        <button class="primary" disabled=${isMaking}>Start labelling</button>
      </form>
      ${wasTried && fault ? html`<p class="fault-box" role="alert">${fault}</p>` : isAboutMaking && html`<${Busy} slot=${files} />`}
    <//>
  </div>`;
}
