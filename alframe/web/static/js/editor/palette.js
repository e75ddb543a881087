// The labels to choose from, with their keys and definitions, and a box to find one by name.

import { classes, html, useState } from "../html.js";
import { colourOf, digitsOf, labelOf } from "../state/labels.js";
import { state } from "../state/store.js";
import { pen, setTools } from "../state/tools.js";
import { quoted } from "../words.js";
import { chooseLabel } from "./keys.js";

const ROOMY = 8; // with more labels than this, only one definition shows at a time

function matching(query) {
  const letters = query.trim().toLowerCase();
  const rank = ({ name }) => (name.toLowerCase() === letters ? -1 : name.toLowerCase().indexOf(letters));
  return state.project.labels
    .filter(({ name }) => name.toLowerCase().includes(letters))
    .sort((a, b) => rank(a) - rank(b));
}

function Choice({ label, isActive, onClick }) {
  const digits = digitsOf(label);
  return html`<button
    class=${classes("choice", !digits.startsWith(state.tools.digits) && "ruled-out")}
    style=${colourOf(label.id)}
    aria-pressed=${isActive}
    title=${label.definition || label.name}
    onClick=${onClick}
  >
    ${digits && html`<kbd>${digits}</kbd>`}
    <bdi class="name">${label.name}</bdi>
    ${label.definition && html`<span class="meaning" dir="auto">${label.definition}</span>`}
  </button>`;
}

function Hint({ draft }) {
  const { jump, byLetter } = state.tools;
  if (jump) return html`Type the start of a word: <b>${jump.letters}</b>`;
  if (!draft.task.spans) return "Press a tag's number. The next word is then selected.";
  if (draft.hasSelection)
    return html`Choose a label for <b><bdi>${quoted(draft.text.slice(draft.selection))}</bdi></b>, or press Esc.`;
  return html`
    Click or drag over ${byLetter ? "letters" : "words"} to mark them as <b><bdi>${labelOf(pen()).name}</bdi></b>. Or
    ${" "}select with the arrows and press a number. To change a mark, click it and then a label.
    ${draft.task.nested && " To mark a word inside a mark, click it twice."}`;
}

export function Palette({ draft, edit }) {
  const [query, setQuery] = useState("");
  const labels = matching(query);
  const isCrowded = state.project.labels.length > ROOMY;
  const active = labelOf(draft.task.spans ? pen() : draft.chosen?.label);
  const choose = (label) => {
    chooseLabel({ draft, edit }, label.id);
    document.activeElement.blur();
  };
  const onKeyDown = (event) => {
    if (event.key !== "Enter" && event.key !== "Escape") return;
    event.preventDefault();
    const [best] = matching(event.target.value);
    if (event.key === "Enter" && event.target.value && best) choose(best);
    event.target.blur();
  };
  return html`<section class=${classes("palette", isCrowded && "crowded")} aria-label="Labels">
    <div class="choices">
      ${labels.map((label) => html`<${Choice}
        key=${label.id}
        label=${label}
        isActive=${label === active}
        onClick=${() => choose(label)}
      />`)}
    </div>
    ${isCrowded && active?.definition && html`<p class="small" dir="auto">
      <b>${active.name}</b> ${active.definition}
    </p>`}
    <div class="controls">
      <input
        id="label-finder"
        type="search"
        aria-label="Find a label"
        placeholder="Find a label (L)"
        dir="auto"
        value=${query}
        onInput=${(event) => setQuery(event.target.value)}
        onBlur=${() => setQuery("")}
        onKeyDown=${onKeyDown}
      />
      ${draft.task.spans && html`
        <button class="quiet" aria-pressed=${state.tools.byLetter} onClick=${() => setTools({ byLetter: !state.tools.byLetter })}>
          Part of a word <kbd>P</kbd>
        </button>`}
    </div>
    <p class="hint small muted" role="status"><${Hint} draft=${draft} /></p>
  </section>`;
}
