// The labels in Settings. Merging and deleting can be undone at any time.

import { html } from "../html.js";
import { Field } from "../parts/field.js";
import { confirm, Panel, Swatch, WORDS } from "../parts/lists.js";
import { colourOf, labelOf } from "../state/labels.js";
import { flush, save } from "../state/saving.js";
import { get } from "../state/server.js";
import { notify, state } from "../state/store.js";
import { count, number } from "../words.js";

const changeLabel = (what, body, options) => save(what, "labels", body, options);
const bringBack = ({ id, name }, isMerged) =>
  changeLabel(`the return of ${name}`, { [isMerged ? "unmerge" : "restore"]: id });
const lines = (entries) => entries.join("\n");

// In a new line, a comma with a space after it divides entries, unless it is in quotes.
export function entries(text, before) {
  const old = new Set(before);
  const divided = (line) => (old.has(line) ? [line] : (line.match(/\s*"[^"]*"|[^,;，、](?:[^,;，、]|[,;](?=[^\s"]))*/g) ?? []));
  return text
    .split("\n")
    .flatMap(divided)
    .map((entry) => entry.trim().replace(/^"(.*)"$/, "$1"))
    .filter(Boolean);
}

function LabelForm({ label }) {
  const { id, name, marks } = label;
  const setting = (name) => ({ name, label: id });
  // The name may just have been changed, by leaving its field.
  const savedName = () => flush().then(() => labelOf(id).name);
  const merge = async (event) => {
    const other = Number(event.target.value);
    event.target.value = "";
    const [name, into] = [await savedName(), labelOf(other).name];
    const act = (recheck) => async () =>
      (await changeLabel(`the merge of ${name} into ${into}`, { label: id, merge_into: other, recheck })) &&
      notify(`${name} is merged into ${into}.`, { name: "Undo", act: () => bringBack({ id, name }, true) });
    const { half_checked: words } = await get("screen/merge", { label: id, into: other }).catch(() => ({}));
    const checked = `Text that was checked for only one of the two (${count(words ?? 0, "word")}) will count as checked for both, unless you have it asked about again.`;
    confirm(
      `Merge ${name} into ${into}?`,
      `Its ${count(marks, "mark")} and its examples will be ${into}. ${words ? checked : ""} You can undo this at any time.`,
      { Merge: act(false), ...(words && { "Merge, and ask again": act(true) }) },
    );
  };
  const remove = async () => {
    const name = await savedName();
    const act = async () =>
      (await changeLabel(`the deletion of ${name}`, { label: id, delete: true })) &&
      notify(`${name} is deleted.`, { name: "Undo", act: () => bringBack({ id, name }, false) });
    confirm(
      `Delete ${name}?`,
      `Its ${count(marks, "mark")} will be left out of the model and of downloads. You can restore it at any time.`,
      { Delete: act },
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
      placeholder="One a line, or with a comma and a space" />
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
  const onSubmit = (event) => {
    event.preventDefault();
    const name = event.target.elements.label.value.trim();
    const alike = state.project.labels.filter((label) => label.name.toLowerCase() === name.toLowerCase());
    const objection = alike.some((label) => label.name === name) && `There is a label ${name} already.`;
    const add = async () => {
      if (!(await changeLabel(`the new label ${name}`, { name }, { id: "new label", objection }))) return;
      event.target.reset();
      if (state.project.answers)
        notify(
          "Earlier answers did not look for the new label, so the score is hidden until the test sentences are checked for it.",
        );
    };
    if (objection || !alike.length) add();
    else confirm(`Add ${name} beside ${alike[0].name}?`, "They would be two labels, each with its own marks.", { Add: add });
  };
  return html`<form class="controls" onSubmit=${onSubmit}>
    <input name="label" aria-label="New label" placeholder="New label" ...${WORDS} />
    <button>Add</button>
  </form>`;
}

const Retired = ({ retired }) =>
  retired.map(
    ({ id, name, merged_into: into }) => html`<div class="controls small" key=${id}>
  <${Swatch} label=${{ id, name }} />
  <span class="muted">${into ? `merged into ${into}` : "deleted"}</span>
  <button class="slim" onClick=${() => bringBack({ id, name }, into)}>
    ${into ? "Undo the merge" : "Restore"}
  </button>
</div>`,
  );

export const Labels = ({ labels, retired }) => html`<${Panel} title="Labels">
  ${labels.map((label) => html`<${LabelForm} key=${label.id} label=${label} />`)}
  <${NewLabel} />
  <${Retired} retired=${retired} />
<//>`;
