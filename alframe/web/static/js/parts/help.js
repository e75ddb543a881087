// The list of keys.

import { html } from "../html.js";

// Keys are in braces.
const GROUPS = {
  Mark: [
    ["Click or drag", "Mark words with the chosen label"],
    ["{1} … {0}", "Choose a label. It goes to the outlined words, if there are any."],
    ["{L}", "Find a label by name"],
    ["{Backspace}", "Remove the selected mark"],
    ["{X}", "Remove all marks in the brackets, or in the shaded sentence"],
    ["{Z}", "Undo an edit"],
    ["{P}", "Work by letters, for part of a word. Or hold Alt and drag."],
  ],
  Select: [
    ["{←} {→}", "The next word or mark"],
    ["{↑} {↓}", "The next mark, outer ones first"],
    ["{J}", "Jump to the next word that starts as you type"],
    ["{Shift} {←} {→}", "Stretch the selection or mark"],
    ["{Alt} {←} {→}", "Move its start. Or drag a mark's edge."],
    ["{Esc}", "Select nothing"],
    ["{/}", "Search for the selection"],
  ],
  "In a question": [
    ["{Enter} {Space}", "Accept what is shown"],
    ["{S}", "Skip"],
    ["{U}", "Go back to your last answer"],
    ["{[} {]} {W}", "Widen the brackets by a word, or to the sentence"],
    ["{F}", "Flag it, with a comment for the team"],
    ["{G}", "Read the guidelines"],
  ],
  "About an attribute or a relation": [
    ["{1} … {9}", "Give that answer"],
    ["{Enter}", "Accept the outlined answer"],
    ["{W}", "A mark is wrong: correct the sentence"],
  ],
  "In a document": [
    ["{Enter}", "Confirm the sentence, and go to the next"],
    ["{A}", "Keep the selected suggestion, and go to the next"],
    ["{D}", "Mark the document as done"],
    ["{R}", "Go to the sentence's attributes and relations"],
  ],
};

const drawn = (keys) => keys.split(/\{(.+?)\}/).map((part, index) => (index % 2 ? html`<kbd>${part}</kbd>` : part));

export const Help = ({ close }) => html`<div class="stack help">
  <div class="heading">
    <h2 id="dialog-title">Keys and mouse</h2>
    <button onClick=${close}>Close <kbd>Esc</kbd></button>
  </div>
  <div class="help-columns">
    ${Object.entries(GROUPS).map(([name, rows]) => html`<section>
      <h3>${name}</h3>
      <dl>${rows.map(([keys, meaning]) => html`<dt>${drawn(keys)}</dt><dd>${meaning}</dd>`)}</dl>
    </section>`)}
  </div>
</div>`;
