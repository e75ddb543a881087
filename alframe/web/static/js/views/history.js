// Every action in words. Each can be taken back, and brought back again.

import { classes, html } from "../html.js";
import { confirm, DocumentLink, Excerpt, Filter, Heading, Rows, SearchBox } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { askToErase } from "../parts/removal.js";
import { link } from "../state/route.js";
import { save } from "../state/saving.js";
import { newKey } from "../state/server.js";
import { notify, state } from "../state/store.js";
import { count, listed, moment } from "../words.js";

const send = (path, { action, words }, what, more) =>
  save(`${what} “${words}”`, path, { action, ...more }, { id: action });

function takeBack(row) {
  // Shared text that loses a reader is blind again, and a colleague's row then leaves the list.
  const act = async () => {
    const key = newKey();
    const undo = () => send("screen/take-back", { ...row, action: key }, "the return of");
    if ((await send("screen/take-back", row, "the taking back of", { key })) && state.project.has_blind)
      notify("It is taken back.", { name: "Undo", act: undo });
  };
  if (!row.texts) return act();
  confirm(
    `Take ${count(row.texts, "text")} out of the project?`,
    "All answers there go too. You can bring them back from here.",
    { "Take back": act },
  );
}

function Row(row) {
  const { action, words, person, time, answer, taken_back_by: takenBy, changed_by: changedBy } = row;
  const isGone = takenBy !== null;
  const badge = isGone ? `Taken back${takenBy && ` by ${takenBy}`}` : changedBy.length > 0 && `Changed by ${listed(changedBy)}`;
  const address = answer ? link("label", { answer, from: location.hash }) : link("document", { id: row.document, at: row.start });
  return html`<li key=${action} class=${classes(isGone && "gone")}>
    <div class="text">
      <p class="action" dir="auto">${words}</p>
      ${row.tokens && html`<${Excerpt} row=${row} />`}
      ${row.confirmed_by?.length > 0 &&
        html`<p class="small">Some of these marks stay, since ${listed(row.confirmed_by)} gave or confirmed them too.</p>`}
      <span class="small muted">
        ${person && html`<b><bdi class="author">${person}</bdi></b> · `}${moment(time)}
        ${row.name && html` · <${DocumentLink} row=${row} />`}
      </span>
    </div>
    <div class="aside">
      ${badge && html`<bdi class="badge">${badge}</bdi>`}
      ${!isGone && row.tokens && html`<a class="button slim" href=${address}>Change</a>`}
      ${row.erasable && html`<button class="slim" onClick=${() => askToErase(row.erasable)}>Erase</button>`}
      ${isGone
        ? html`<button class="slim" onClick=${() => send("screen/bring-back", row, "the return of")}>Bring back</button>`
        : !row.is_final && html`<button class="slim" onClick=${() => takeBack(row)}>Take back</button>`}
    </div>
  </li>`;
}

export function History() {
  const list = useLoaded("screen/history", state.route.params);
  const people = [["", "Everyone"], ...state.project.people.map((name) => [name, name])];
  const { q, by } = state.route.params;
  return html`<div class="stack">
    <${Heading} title="History">
      The changes to answers, texts and labels, the newest first. Take something back, and it is as if it had never been done.
    <//>
    <${SearchBox} name="Words in an answer"><${Filter} name="Person" param="by" options=${people} /><//>
    <${Loaded} from=${list}>${(data) => html`
      <p class="muted small">${q ? `${count(data.total, "row")} found` : count(data.answers, "answer")}</p>
      <${Rows} list=${data} empty=${q || by ? "Nothing matches." : "Nothing has been done yet."}>${Row}<//>`}<//>
    ${state.project.has_blind && html`<p class="muted small">
      Other people's answers on shared text are listed once all its readers have finished.
    </p>`}
  </div>`;
}
