// The lines above every view. But for a notice of what has just happened, each lasts exactly as long as its cause.

import { classes, html } from "../html.js";
import { follow } from "../state/route.js";
import { allUnsaved, discard, send } from "../state/saving.js";
import { state, update } from "../state/store.js";
import { count } from "../words.js";

const Line = ({ kind, text, id, children }) =>
  html`<p class=${classes("banner", kind)} id=${id}><span dir="auto">${text}</span>${children}</p>`;

function Notice({ text, isFault, action }) {
  const close = () => update({ notice: null });
  return html`<${Line} kind=${isFault && "fault"} text=${text}>
    ${action && html`<button onClick=${() => (close(), action.act())}>${action.name}</button>`}
    <button class="quiet" onClick=${close}>Close</button>
  <//>`;
}

const isOnShow = ({ id, at, kept }) => (kept ? id === state.question?.id : at === location.hash);

// Changes that are alike, and are unsaved for the same reason.
function Unsaved(changes) {
  const [{ id, what, at, stage, fault, objection }] = changes;
  const drop = () => {
    for (const change of changes) discard(change.id);
    if (state.route.view === "label") follow();
  };
  const more = changes.length > 1 ? `, and ${changes.length - 1} more` : "";
  const text = stage === "refused" ? `Not saved: ${what}${more}. ${fault}` : `Not saved yet: ${what}${more}.`;
  return html`<${Line} key=${id} kind=${stage === "refused" ? "fault" : "unsaved"} text=${text}>
    ${!isOnShow(changes[0]) && html`<a href=${at || "#label"}>Open it</a>`}
    ${stage === "refused" && !objection && html`<button class="quiet" onClick=${() => changes.forEach(({ id }) => send(id))}>
      Try again
    </button>`}
    <button class="quiet" onClick=${drop}>Discard</button>
  <//>`;
}

function Changes() {
  const changes = allUnsaved();
  const stuck = changes.find(({ stage, fault }) => stage === "waiting" && fault);
  const waiting = changes.filter(({ what, stage }) => what && stage === "waiting");
  const left = changes.filter((each) => each.stage === "refused" || (each.stage === "editing" && each.what && !isOnShow(each)));
  const reasonOf = ({ what, fault, id }) => (fault ? what + fault : id);
  const until = stuck?.isOutage ? "will be saved when the server is back." : `will be saved when it can be. ${stuck?.fault}`;
  return html`
    ${stuck && waiting.length > 0 && html`<${Line} kind="unsaved" text="${count(waiting.length, "change")} ${until}" />`}
    ${[...new Set(left.map(reasonOf))].map((reason) => Unsaved(left.filter((each) => reasonOf(each) === reason)))}`;
}

export function Messages() {
  const { project, person, notice, outage } = state;
  return html`
    ${outage && html`<${Line} kind="fault" id="outage" text=${outage} />`}
    ${project && person && html`<${Changes} />`}
    ${notice && html`<${Notice} ...${notice} />`}`;
}
