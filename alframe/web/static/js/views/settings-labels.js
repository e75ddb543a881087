// The labels in Settings. Merging and deleting can be undone at any time.

import { html, useState } from "../html.js";
import { Field } from "../parts/field.js";
import { confirm, Panel, Swatch } from "../parts/lists.js";
import { colourOf, labelOf } from "../state/labels.js";
import { post } from "../state/server.js";
import { notify, reporting, state } from "../state/store.js";
import { count, number } from "../words.js";

const changeLabel = (body) => post("labels", body);
const undoing = (body) => ({ name: "Undo", act: reporting(() => changeLabel(body)) });
const lines = (entries) => entries.join("\n");

// A new line with commas is several entries, unless it is in quotes. A comma between digits divides nothing.
function entries(text, before) {
  const old = new Set(before);
  const divided = (line) => (old.has(line) ? [line] : (line.match(/\s*"[^"]*"|(?:\d,\d|[^,;，、])+/g) ?? []));
  return text
    .split("\n")
    .flatMap(divided)
    .map((entry) => entry.trim().replace(/^"(.*)"$/, "$1"))
    .filter(Boolean);
}

function LabelForm({ label }) {
  const { id, name, marks } = label;
  const setting = (name) => ({ name, label: id });
  const merge = (event) => {
    const into = labelOf(Number(event.target.value)).name;
    event.target.value = "";
    const act = () =>
      changeLabel({ label: name, merge_into: into }).then(() =>
        notify(`${name} is merged into ${into}.`, undoing({ unmerge: name })),
      );
    confirm(
      `Merge ${name} into ${into}?`,
      `Its ${count(marks, "mark")} will be ${into}. You can undo this at any time.`,
      { Merge: reporting(act) },
    );
  };
  const remove = () => {
    const act = () =>
      changeLabel({ label: name, delete: true }).then(() => notify(`${name} is deleted.`, undoing({ restore: name })));
    confirm(
      `Delete ${name}?`,
      `Its ${count(marks, "mark")} will be left out of the model and of downloads. You can restore it at any time.`,
      { Delete: reporting(act) },
    );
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
    <${Field}
      setting=${setting("definition")}
      value=${label.definition}
      name="Meaning"
      note="shown while labelling"
      lines="3"
    />
    <${Field} setting=${setting(label.words ? "words" : "more_words")} value=${label.words ?? []} format=${lines} parse=${entries} lines="3"
      name=${label.words ? "Examples" : "More examples"}
      note=${label.words ? "five are enough to help" : `it has ${number(label.word_count)}`}
      placeholder="One a line, or with commas" />
    <details open=${label.patterns.length > 0}>
      <summary class="small muted">Patterns</summary>
      <${Field}
        setting=${setting("patterns")}
        value=${label.patterns}
        format=${lines}
        parse=${(text) => text.split("\n").filter(Boolean)}
        name="Regular expressions"
        note="one a line"
        lines="2"
      />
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
      if (state.project.answers)
        notify(
          "Earlier answers did not look for the new label, so the score is hidden until the test sentences are checked for it.",
        );
    };
    changeLabel({ name: event.target.elements.label.value }).then(added, (error) => setFault(error.message));
  };
  return html`<form class="controls" onSubmit=${onSubmit}>
    <input
      name="label"
      aria-label="New label"
      placeholder="New label"
      required
      maxlength="100"
      dir="auto"
      autocomplete="off"
    />
    <button>Add</button>
    ${fault && html`<span class="bad" role="alert">${fault}</span>`}
  </form>`;
}

const Retired = ({ retired }) =>
  retired.map(
    ({ id, name, merged_into: into }) => html`<div class="controls small" key=${id}>
  <${Swatch} label=${{ id, name }} />
  <span class="muted">${into ? `merged into ${into}` : "deleted"}</span>
  <button class="slim" onClick=${reporting(() => changeLabel(into ? { unmerge: name } : { restore: name }))}>
    ${into ? "Undo the merge" : "Restore"}
  </button>
</div>`,
  );

export const Labels = ({ labels, retired }) => html`<${Panel} title="Labels">
  ${labels.map((label) => html`<${LabelForm} key=${label.id} label=${label} />`)}
  <${NewLabel} />
  <${Retired} retired=${retired} />
<//>`;
