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

// A first question that is still loading may turn out to be this one.
function isOnShow({ id, at, kept }) {
  const { id: shown, isLoading } = state.question ?? {};
  return kept ? id === shown || (!shown && isLoading) : at === location.hash;
}

// Changes that are alike, and are unsaved for the same reason.
function Unsaved(changes) {
  const [{ id, what, at, stage, fault, objection }] = changes;
  const drop = () => {
    for (const change of changes) discard(change.id);
    if (state.route.view === "label") follow();
  };
  const retry = () => changes.forEach((change) => send(change.id));
  const more = changes.length > 1 ? `, and ${changes.length - 1} more` : "";
  const text = stage === "refused" ? `Not saved: ${what}${more}. ${fault}` : `Not saved yet: ${what}${more}.`;
  return html`<${Line} key=${id} kind=${stage === "refused" ? "fault" : "unsaved"} text=${text}>
    ${!isOnShow(changes[0]) && html`<a href=${at || "#label"}>Open it</a>`}
    ${stage === "refused" && !objection && html`<button class="quiet" onClick=${retry}>Try again</button>`}
    <button class="quiet" onClick=${drop}>Discard</button>
  <//>`;
}

function Changes() {
  const changes = allUnsaved();
  const stuck = changes.find(({ stage, fault }) => stage === "waiting" && fault);
  const waiting = changes.filter(({ what, stage }) => what && stage === "waiting");
  const isLeft = (change) => change.stage === "editing" && change.what && !isOnShow(change);
  const told = [...changes.filter(({ stage }) => stage === "refused"), ...changes.filter(isLeft)];
  const reasonOf = ({ what, fault, id }) => (fault ? what + fault : id);
  const when = stuck?.isOutage ? "the server is back." : `it can be. ${stuck?.fault}`;
  const text = stuck && waiting.length > 0 && `${count(waiting.length, "change")} will be saved when ${when}`;
  return html`
    ${text && html`<${Line} kind="unsaved" text=${text} />`}
    ${[...new Set(told.map(reasonOf))].map((reason) => Unsaved(told.filter((each) => reasonOf(each) === reason)))}`;
}

export function Messages() {
  const { project, person, notice, outage } = state;
  return html`
    ${outage && html`<${Line} kind="fault" id="outage" text=${outage} />`}
    ${project && person && html`<${Changes} />`}
    ${notice && html`<${Notice} ...${notice} />`}`;
}
