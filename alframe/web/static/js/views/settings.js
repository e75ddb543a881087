// The labels, the team's way of working and the model. A change that cannot be changed back asks first.

import { html, useState } from "../html.js";
import { Field } from "../parts/field.js";
import { confirm, Heading, Panel, Swatch } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { colourOf, labelOf } from "../state/labels.js";
import { post } from "../state/server.js";
import { notify, reporting, state } from "../state/store.js";
import { count, number } from "../words.js";

const RECIPES = {
  default: ["Quick", "Learns from the words themselves. Needs no download, and works in any language."],
  encoder: ["Strong, for English", "Knows the language already, so it needs far fewer answers. Downloads a language model once."],
  "encoder-multilingual": ["Strong, for other languages", "The same, for about a hundred languages. The download is larger."],
  custom: ["Your own recipe", "It came from a file."],
};

const SPLITTERS = { default: "by punctuation and your marks", spaces: "at spaces and line ends only" };

const set = reporting((name, value) => post("screen/setting", { name, value }));
const changeLabel = (body) => post("labels", body);
const undoing = (body) => ({ name: "Undo", act: reporting(() => changeLabel(body)) });
const lines = (entries) => entries.join("\n");

// A new line with commas is several entries, unless it is in quotes. A comma between digits divides nothing.
function entries(text, before) {
  const old = new Set(before);
  const divided = (line) => (old.has(line) ? [line] : (line.match(/\s*"[^"]*"|(?:\d,\d|[^,;，、])+/g) ?? []));
  return text.split("\n").flatMap(divided).map((entry) => entry.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
}

function LabelForm({ label }) {
  const { id, name, marks } = label;
  const setting = (name) => ({ name, label: id });
  const merge = (event) => {
    const into = labelOf(Number(event.target.value)).name;
    event.target.value = "";
    const act = () => changeLabel({ label: name, merge_into: into }).then(() => notify(`${name} is merged into ${into}.`, undoing({ unmerge: name })));
    confirm(`Merge ${name} into ${into}?`, `Its ${count(marks, "mark")} will be ${into}. You can undo this at any time.`, { Merge: reporting(act) });
  };
  const remove = () => {
    const act = () => changeLabel({ label: name, delete: true }).then(() => notify(`${name} is deleted.`, undoing({ restore: name })));
    confirm(`Delete ${name}?`, `Its ${count(marks, "mark")} will be left out of the model and of downloads. You can restore it at any time.`, { Delete: reporting(act) });
  };
  const others = state.project.labels.filter((other) => other.id !== id);
  return html`<div class="label-form" style=${colourOf(id)} role="group" aria-label=${name}>
    <div>
      <${Field} setting=${setting("name")} value=${name} name="Name" note=${count(marks, "mark")} maxlength="100" />
      ${others.length > 0 && html`<div class="controls small">
        <select class="slim" aria-label="Merge into" onChange=${merge}>
          <option value="">Merge into…</option>
          ${others.map((other) => html`<option value=${other.id}>${other.name}</option>`)}
        </select>
        <button class="slim" onClick=${remove}>Delete</button>
      </div>`}
    </div>
    <${Field} setting=${setting("definition")} value=${label.definition} name="Meaning" note="shown while labelling" lines="3" />
    <${Field} setting=${setting(label.words ? "words" : "more_words")} value=${label.words ?? []} format=${lines} parse=${entries} lines="3"
      name=${label.words ? "Examples" : "More examples"}
      note=${label.words ? "five are enough to help" : `it has ${number(label.word_count)}`}
      placeholder="One a line, or with commas" />
    <details open=${label.patterns.length > 0}>
      <summary class="small muted">Patterns</summary>
      <${Field} setting=${setting("patterns")} value=${label.patterns} format=${lines} parse=${(text) => text.split("\n").filter(Boolean)} name="Regular expressions" note="one a line" lines="2" />
    </details>
  </div>`;
}

function NewLabel() {
  const [fault, setFault] = useState(null);
  const onSubmit = (event) => {
    event.preventDefault();
    const added = () => {
      event.target.reset();
      setFault(null);
      if (state.project.answers) notify("Earlier answers did not look for the new label, so the score is hidden until the test sentences are checked for it.");
    };
    changeLabel({ name: event.target.elements.label.value }).then(added, (error) => setFault(error.message));
  };
  return html`<form class="controls" onSubmit=${onSubmit}>
    <input name="label" aria-label="New label" placeholder="New label" required maxlength="100" dir="auto" autocomplete="off" />
    <button>Add</button>
    ${fault && html`<span class="bad" role="alert">${fault}</span>`}
  </form>`;
}

const Retired = ({ retired }) => retired.map(({ id, name, merged_into: into }) => html`<div class="controls small" key=${id}>
  <${Swatch} label=${{ id, name }} />
  <span class="muted">${into ? `merged into ${into}` : "deleted"}</span>
  <button class="slim" onClick=${reporting(() => changeLabel(into ? { unmerge: name } : { restore: name }))}>${into ? "Undo the merge" : "Restore"}</button>
</div>`);

// It shows the server's value, so a change that fails does not look saved.
const Switch = ({ name, value, children }) => html`<label class="option">
  <input type="checkbox" checked=${value} onClick=${(event) => (event.preventDefault(), set(name, !value))} /><span>${children}</span>
</label>`;

function Recipes({ recipe: current, recipes }) {
  const option = ({ name, help, obstacle }) => {
    const [title, meaning] = RECIPES[name] ?? [name, help];
    const warning = current === "custom" ? "Your own recipe will be discarded. To have it back, give its file to “alframe annotate --recipe”." : "The model learns again from your answers. None is lost.";
    const choose = () => name !== current && confirm(`Change to “${title}”?`, warning, { Change: () => set("recipe", name) });
    return html`<label class="option">
      <input type="radio" name="recipe" checked=${name === current} disabled=${Boolean(obstacle)} onClick=${(event) => (event.preventDefault(), choose())} />
      <span><b>${title}</b><br /><span class="small muted">${obstacle ? `Cannot run here. ${obstacle}` : meaning}</span></span>
    </label>`;
  };
  const all = current === "custom" ? [{ name: current }, ...recipes] : recipes;
  const isMain = ({ name }) => name in RECIPES || name === current;
  return html`
    ${all.filter(isMain).map(option)}
    <details><summary class="small muted">Models for research</summary><div class="stack">${all.filter((each) => !isMain(each)).map(option)}</div></details>`;
}

function Source({ name, marks }) {
  const act = reporting(() => post("screen/remove-source", { name }).then(() => notify(`The guesses of ${name} are removed.`)));
  const warning = "The model will stop learning from them. No answer changes. To have them back, you would add their file or run “alframe guess” again.";
  return html`<div class="controls" key=${name}>
    <span><b><bdi>${name}</bdi></b> <span class="muted small">(${count(marks, "mark")})</span></span>
    <span class="gap" />
    <button class="slim" aria-label="Remove ${name}" onClick=${() => confirm(`Remove the guesses of ${name}?`, warning, { Remove: act })}>Remove</button>
  </div>`;
}

function Splitting({ splitter }) {
  const sizeOf = ([sentences, words]) => `${count(sentences, "sentence")} and ${count(words, "word")}`;
  const split = reporting(async (name) => {
    notify("Splitting the texts…");
    const { before, after } = await post("screen/split", { name });
    notify(String(before) === String(after) ? `The texts still have ${sizeOf(after)}.` : `The texts now have ${sizeOf(after)}. They had ${sizeOf(before)}.`);
  });
  const onSubmit = (event) => {
    event.preventDefault();
    const name = event.target.elements.splitter.value;
    confirm("Split the texts again?", "No answer is lost. The model starts afresh from them, and words that came split in a file may be split differently.", { Split: () => split(name) });
  };
  return html`<${Panel} title="Words and sentences">
    <p class="muted small">If you keep marking parts of words, or across false sentence ends, split the texts again. Suggestions then follow your marks.</p>
    <form class="controls" onSubmit=${onSubmit}>
      <button>Split again</button>
      <select name="splitter" aria-label="How to split">
        ${[...new Set([splitter, ...Object.keys(SPLITTERS)])].map((name) => html`<option key=${name} value=${name}>${SPLITTERS[name] ?? `with ${name}`}</option>`)}
      </select>
    </form>
  <//>`;
}

function Sections(settings) {
  const whole = (name, value, words, max, min = 0) =>
    html`<${Field} setting=${{ name }} value=${value} name=${words} type="number" min=${min} max=${max} parse=${(text) => (text ? Number(text) : null)} />`;
  return html`
    <${Panel} title="Labels">
      ${settings.labels.map((label) => html`<${LabelForm} key=${label.id} label=${label} />`)}
      <${NewLabel} />
      <${Retired} retired=${settings.retired} />
    <//>
    <div class="columns">
      <div class="stack">
        <${Panel} title="Way of working">
          <${Switch} name="whole_documents" value=${settings.whole_documents}>Give people whole documents in turn, to label everything<//>
          ${settings.can_nest && html`<${Switch} name="nested" value=${state.project.nested}>Allow marks inside other marks<//>`}
          ${whole("overlap_percent", settings.overlap_percent, "Percent of the text that goes to several people, to measure agreement", 100)}
          ${settings.overlap_percent > 0 && whole("readers", settings.readers, "How many people get each such text", 20, 2)}
          ${whole("audit_every", settings.audit_every, "One question in this many is a test sentence (0 for none)", 1000)}
        <//>
        ${state.project.has_spans && html`<${Splitting} splitter=${settings.splitter} />`}
      </div>
      <div class="stack">
        <${Panel} title="Model"><${Recipes} ...${settings} /><//>
        ${settings.sources.length > 0 && html`<${Panel} title="Guesses that the model learns from">${settings.sources.map(Source)}<//>`}
      </div>
    </div>`;
}

export function Settings() {
  const settings = useLoaded("screen/settings");
  return html`<div class="stack">
    <${Heading} title="Settings">They are the same for everyone. A field is saved when you leave it.<//>
    <${Loaded} from=${settings}>${Sections}<//>
  </div>`;
}
