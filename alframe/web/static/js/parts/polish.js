// The last step: more of the computer's time, for a better model from the same answers.

import { html } from "../html.js";
import { save } from "../state/saving.js";
import { Panel } from "./lists.js";
import { useLoaded } from "./loading.js";
import { Saver } from "./saver.js";
import { Working, workText } from "./status.js";

export const OUTDATED = "The project has changed since it was polished, so spreadsheets use the usual model.";

export function Polish() {
  const { data } = useLoaded("screen/polish", {}, { isBusy: ({ running }) => running });
  if (!data) return null;
  const { obstacle, running, work, summary, done, problem } = data;
  const set = (wanted) => () =>
    save(`the ${wanted ? "start" : "end"} of polishing`, "screen/polish", { running: wanted }, { id: "polish" });
  return html`<${Panel} title="Polish the model" id="polish">
    <p class="muted small">
      When you have finished labelling, the computer can study your texts for up to ten minutes. That can add a little,
      with no more answers.
    </p>
    ${obstacle && html`<p>${obstacle}</p>`}
    ${problem && html`<p class="bad" role="alert">${problem}</p>`}
    ${summary && html`<p>
      ${summary} ${done && (done.is_current ? "Spreadsheets are now filled in by this model." : OUTDATED)}
    </p>`}
    ${running
      ? html`<${Working} work=${work} text=${work ? workText(work) : "Starting…"} stop="Cancel" onStop=${set(false)} />`
      : html`<div class="controls">
        ${done && html`<${Saver} what="polished-model" primary>Download the polished model<//>`}
        <button disabled=${Boolean(obstacle)} onClick=${set(true)}>${done ? "Polish again" : "Polish"}</button>
      </div>`}
  <//>`;
}
