// The team's guidelines, and flags on places.

import { html } from "../html.js";
import { save } from "../state/saving.js";
import { showDialog, state } from "../state/store.js";
import { quoted } from "../words.js";
import { Swatch, WORDS } from "./lists.js";
import { useLoaded } from "./loading.js";

// Plain text, in which a line that starts with # is a heading and one that starts with - is an item.
export const Prose = ({ text }) => html`<div class="prose">
  ${text
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [, sign, words] = line.match(/^\s*(#+ |[-*] )?(.*)/s);
      return sign?.startsWith("#")
        ? html`<h3 dir="auto">${words}</h3>`
        : html`<p class=${sign && "item"} dir="auto">${words}</p>`;
    })}
</div>`;

function Guidelines({ close }) {
  const { data, fault } = useLoaded("screen/guidelines");
  return html`<div class="stack help">
    <div class="heading">
      <h2 id="dialog-title">Guidelines</h2>
      <button onClick=${close}>Close <kbd>Esc</kbd></button>
    </div>
    ${state.project.labels.map((label) => label.definition && html`<p dir="auto">
      <${Swatch} label=${label} /> ${label.definition}
    </p>`)}
    <${Prose} text=${fault ?? data?.text ?? ""} />
    <a href="#team?tab=guidelines" onClick=${close}>
      ${data?.text ? "Edit the guidelines" : "Write guidelines for the team"}
    </a>
  </div>`;
}

export const showGuidelines = () => showDialog(Guidelines);

// Flags the selection, or else the range. `then` is given the flag once it is saved.
export function flag(document, draft, then) {
  const { start, end } = draft.hasSelection ? draft.selection : draft.range;
  const words = quoted(draft.text.slice({ start, end }));
  showDialog(({ close }) => {
    const onSubmit = async (event) => {
      event.preventDefault();
      const comment = event.target.elements.comment.value;
      close();
      const reply = await save(`your flag on ${words}`, "screen/flag", { document, start, end, comment }, { document });
      if (reply) then(reply.flag);
    };
    return html`<form class="stack narrow" onSubmit=${onSubmit}>
      <h2 id="dialog-title">Flag for the team</h2>
      <p class="muted" dir="auto">${words}</p>
      <input name="comment" aria-label="Comment" placeholder="What is unclear?" title="Write a few words."
        ...${WORDS} maxlength="2000" />
      <div class="controls">
        <button class="primary">Flag</button>
        <button type="button" class="quiet" onClick=${close}>Cancel</button>
      </div>
    </form>`;
  });
}

export const Flags = ({ flags }) =>
  flags.map(({ person, comment }) => html`<span class="flag" dir="auto">
    ⚑ <b><bdi>${person}</bdi></b> ${comment}
  </span>`);
