// The last step: more of the computer's time, for a better model from the same answers.

import { html } from "../html.js";
import { post } from "../state/server.js";
import { reporting } from "../state/store.js";
import { count } from "../words.js";
import { Meter, Panel } from "./lists.js";
import { useLoaded } from "./loading.js";
import { Saver } from "./saver.js";
import { workText } from "./status.js";

export function Polish() {
  const { data } = useLoaded("screen/polish", {}, { isBusy: ({ running }) => running });
  if (!data) return null;
  const { obstacle, running, work, found, problem, behind } = data;
  const set = (wanted) => reporting(() => post("screen/polish", { running: wanted }));
  return html`<${Panel} title="Polish the model" id="polish">
    <p class="muted small">When you have finished labelling, the computer can study your texts for about ten minutes. That often adds a few points, with no more answers.</p>
    ${obstacle && html`<p>${obstacle}</p>`}
    ${problem && html`<p class="bad" role="alert">${problem}</p>`}
    ${found && html`<p>${found}${behind > 0 && ` There ${behind === 1 ? "has" : "have"} been ${count(behind, "answer")} since.`}</p>`}
    <div class="controls">
      ${running ? html`
        <${Meter} name="Polishing" share=${work?.total ? work.done / work.total : null} />
        <span class="small" role="status">${work ? workText(work) : "Starting…"}</span>
        <button onClick=${set(false)}>Stop</button>` : html`
        ${found && html`<${Saver} what="polished-model" primary>Download the polished model<//>`}
        <button disabled=${Boolean(obstacle)} onClick=${set(true)}>${found ? "Polish again" : "Polish"}</button>`}
    </div>
  <//>`;
}
