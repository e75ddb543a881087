// The team's guidelines, and flags on places.

import { html, useState } from "../html.js";
import { newKey, post } from "../state/server.js";
import { notify, showDialog, state } from "../state/store.js";
import { Swatch } from "./lists.js";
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

export function flag(document, { start, end }, words) {
  const key = newKey();
  showDialog(({ close }) => {
    const [fault, setFault] = useState(null);
    const onSubmit = (event) => {
      event.preventDefault();
      const saved = () => {
        close();
        notify("Flagged. The team sees it under Team.");
      };
      post("screen/flag", { document, start, end, key, comment: event.target.elements.comment.value }).then(
        saved,
        (error) => setFault(error.message),
      );
    };
    return html`<form class="stack narrow" onSubmit=${onSubmit}>
      <h2 id="dialog-title">Flag for the team</h2>
      <p class="muted" dir="auto">“${words.slice(0, 200)}”</p>
      <input
        name="comment"
        aria-label="Comment"
        placeholder="What is unclear?"
        required
        maxlength="2000"
        dir="auto"
        autocomplete="off"
      />
      ${fault && html`<p class="bad" role="alert">Not saved. ${fault}</p>`}
      <div class="controls">
        <button class="primary">Flag</button>
        <button type="button" class="quiet" onClick=${close}>Cancel</button>
      </div>
    </form>`;
  });
}

export const Flags = ({ flags }) =>
  flags.map(({ person, comment }) => html`<p class="flag" dir="auto">⚑ <b><bdi>${person}</bdi></b> ${comment}</p>`);
