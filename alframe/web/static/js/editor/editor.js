// What a question and a document share: the labels, the keys, and the bar of buttons below the text.

import { html } from "../html.js";
import { keepFocus } from "../parts/frame.js";
import { showGuidelines } from "../parts/notes.js";
import { Status } from "../parts/status.js";
import { number } from "../words.js";
import { useEditorKeys } from "./keys.js";
import { Palette } from "./palette.js";
import { useSelectionInSight } from "./sight.js";

// Where each word needs a tag, this selects the first that has none, and says how many there are.
export function hasGaps(draft, { edit, warn }) {
  const gaps = draft.untagged(draft.range);
  if (!gaps.length) return false;
  edit((now) => now.select(gaps[0]));
  warn(gaps[1] ? `${number(gaps.length)} words have no tag yet. The first is selected.` : "This word has no tag yet.");
  return true;
}

// `model` is question.js or reading.js. `keys` and `buttons` are the view's, and `stage` has its attributes.
export function Editor({ model: { edit, takeBack }, draft, past, warning, keys, buttons, stage, children }) {
  useEditorKeys({ draft, edit }, { z: takeBack, g: showGuidelines, ...keys });
  useSelectionInSight(draft);
  return html`<div class="editor" onMouseDown=${keepFocus}>
    <section class="stage" ...${stage}>
      ${children}
      <div class="actions">
        ${warning && html`<p class="bad" role="alert">${warning}</p>`}
        ${buttons}
        <button class="quiet" disabled=${!past.length} onClick=${takeBack}>Undo <kbd>Z</kbd></button>
      </div>
    </section>
    <${Palette} draft=${draft} edit=${edit} />
    <${Status} />
  </div>`;
}
