// Taking a text out of the project, for now or for good.

import { html } from "../html.js";
import { go, link } from "../state/route.js";
import { save } from "../state/saving.js";
import { notify, state } from "../state/store.js";
import { confirm } from "./lists.js";

async function remove({ document, name }, erase) {
  if (!(await save(`the ${erase ? "erasing" : "removal"} of ${name}`, "screen/remove", { document, erase }))) return;
  if (state.reading?.sheet?.document === document) go(link(state.route.params.turn ? "label" : "documents"));
  notify(erase ? `${name} is erased.` : `${name} is removed. You can take that back in History.`);
}

export const askToErase = (text) =>
  confirm(
    `Erase ${text.name} for good?`,
    "Its text, and all that anyone marked in it, will be deleted from the project's folder. This cannot be undone. " +
      "Your original file and earlier downloads are not touched.",
    { Erase: () => remove(text, true) },
    { isFinal: true },
  );

const askToRemove = (text) =>
  confirm(
    `Remove ${text.name}?`,
    "It and its labels will be left out of the questions, the model and the downloads, for everyone. You can take " +
      "that back in History. If the text must not stay in the project's folder, erase it.",
    { Remove: () => remove(text, false), "Erase for good…": () => askToErase(text) },
  );

// `text` has the `document` and its `name`.
export const Remove = ({ text }) =>
  html`<button class="slim quiet" aria-label="Remove ${text.name}" onClick=${() => askToRemove(text)}>Remove…</button>`;
