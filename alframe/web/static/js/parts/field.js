// A setting that saves itself, and says whether it is saved. What is typed stays on a shelf until the server has it.

import { classes, html, useLayoutEffect, useRef, useState } from "../html.js";
import { post } from "../state/server.js";
import { Shelf } from "../state/shelf.js";
import { update } from "../state/store.js";

const typed = new Shelf("fields");

// `setting` names it to the server, which refuses a change if the setting no longer is what the person started from.
// `value` is the server's. `parse` and `format` go between it and the text.
export function Field({ setting, value, name, note, lines, format = String, parse = (text) => text, ...attributes }) {
  const id = JSON.stringify(setting);
  const [status, setStatus] = useState({});
  const saving = useRef(Promise.resolve());
  const kept = typed.get(id);
  const stored = status.value ?? value; // the reply to a save comes before the view has reloaded
  useLayoutEffect(() => setStatus((old) => ({ ...old, value: undefined })), [JSON.stringify(value)]);
  const text = kept?.text ?? format(stored);

  const onInput = (event) => {
    typed.set(id, { text: event.target.value, was: kept ? kept.was : stored });
    update();
  };
  const send = async () => {
    const sent = typed.get(id);
    if (!sent) return;
    setStatus((old) => ({ ...old, isSaving: true }));
    try {
      const reply = await post("screen/setting", { ...setting, value: parse(sent.text, sent.was), was: sent.was });
      const now = typed.get(id);
      if (now && now.text !== sent.text) typed.set(id, { ...now, was: reply.value });
      else typed.delete(id);
      setStatus({ value: reply.value, isSaved: true });
    } catch (error) {
      setStatus((old) => ({ ...old, isSaving: false, fault: error.message, theirs: error.reply?.theirs }));
    }
  };
  const save = () => (saving.current = saving.current.then(send));
  const overwrite = () => {
    typed.set(id, { ...kept, was: status.theirs });
    save();
  };
  const discard = () => {
    typed.delete(id);
    setStatus({});
  };
  const hasConflict = kept && status.theirs !== undefined;
  const words = status.isSaving ? "Saving…" : kept ? `Not saved. ${status.fault ?? ""}` : status.isSaved && "Saved";
  const onBlur = () => hasConflict || save();
  const onKeyDown = (event) => !lines && event.key === "Enter" && save();
  return html`<div class="field">
    <label>
      <span>${name} ${note && html`<span class="muted small">(${note})</span>`}</span>
      <${lines ? "textarea" : "input"}
        rows=${lines}
        dir="auto"
        value=${text}
        ...${{ onInput, onBlur, onKeyDown, ...attributes }}
      />
    </label>
    ${hasConflict && html`<pre class="theirs" dir="auto" tabindex="0">${format(status.theirs)}</pre>`}
    <div class="controls small" onMouseDown=${(event) => event.preventDefault()}>
      <span role="status" class=${classes("saving", kept ? status.fault && "bad" : "good")}>${words}</span>
      ${kept && !status.isSaving && html`
        <button class="slim" onClick=${hasConflict ? overwrite : save}>
          ${hasConflict ? "Replace theirs with mine" : "Save"}
        </button>
        <button class="slim quiet" onClick=${discard}>${hasConflict ? "Keep theirs" : "Discard"}</button>`}
    </div>
  </div>`;
}
