// A setting that is saved when the person leaves it, and says whether it is.

import { classes, html, useLayoutEffect, useState } from "../html.js";
import { labelOf } from "../state/labels.js";
import { discard, hold, onAnswer, send, unsaved } from "../state/saving.js";
import { number } from "../words.js";

const objectionTo = ({ type, value, validity, min, max }) =>
  type === "number" && !(value && validity.valid) && `Give a whole number from ${min} to ${number(Number(max))}.`;

// `setting` names it to the server, which refuses a change if the setting no longer is what the person started from.
// `value` is the server's. `parse` and `format` go between it and the text.
export function Field({ setting, value, name, note, lines, format = String, parse = (text) => text, ...attributes }) {
  const id = JSON.stringify(setting);
  const [reply, setReply] = useState(null); // it comes before the view has reloaded
  const [change, stored] = [unsaved(id), reply?.value ?? value];
  const theirs = change?.refusal?.theirs;

  // As if the person had started from this.
  const rebase = (was) => {
    const { what, path, text, objection, body, stage } = unsaved(id);
    hold(id, { what, path, text, objection, body: { ...setting, value: body.value, was } });
    if (stage !== "editing") send(id);
  };
  useLayoutEffect(() => setReply((old) => old && {}), [JSON.stringify(value)]);
  useLayoutEffect(
    () =>
      onAnswer((answered, given) => {
        if (answered.id !== id || !given) return;
        setReply(given);
        if (unsaved(id)) rebase(given.value);
      }),
    [id],
  );

  const onInput = ({ target }) => {
    const was = unsaved(id)?.body.was ?? stored;
    hold(id, {
      what: `“${name}”${setting.label ? ` of ${labelOf(setting.label)?.name}` : ""}`,
      path: "screen/setting",
      body: { ...setting, value: parse(target.value, was), was },
      text: target.value,
      objection: objectionTo(target),
    });
  };
  const onBlur = () => unsaved(id)?.stage === "editing" && send(id);
  const onKeyDown = (event) => !lines && event.key === "Enter" && onBlur();
  const isSaving = change?.stage === "waiting" && !change.fault;
  const words = isSaving ? "Saving…" : change ? `Not saved. ${change.fault || ""}` : reply && "Saved";
  return html`<div class="field">
    <label>
      <span>${name} ${note && html`<span class="muted small">(${note})</span>`}</span>
      <${lines ? "textarea" : "input"}
        rows=${lines}
        dir="auto"
        value=${change?.text ?? format(stored)}
        ...${{ onInput, onBlur, onKeyDown, ...attributes }}
      />
    </label>
    ${theirs !== undefined && html`<pre class="theirs" dir="auto" tabindex="0">${format(theirs)}</pre>`}
    <div class="controls small" onMouseDown=${(event) => event.preventDefault()}>
      <span role="status" class=${classes("saving", change ? change.fault && "bad" : "good")}>${words}</span>
      ${change?.stage === "editing" && html`<button class="slim" onClick=${onBlur}>Save</button>`}
      ${theirs !== undefined && html`<button class="slim" onClick=${() => rebase(theirs)}>
        Replace theirs with mine
      </button>`}
      ${change && !isSaving && html`<button class="slim quiet" onClick=${() => (discard(id), setReply(null))}>
        ${theirs === undefined ? "Discard" : "Keep theirs"}
      </button>`}
    </div>
  </div>`;
}
