// Every answer as its author gave it, and what became of it.

import { classes, html } from "../html.js";
import { DocumentLink, Excerpt, Filter, Heading, Rows, SearchBox, Withheld } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { link } from "../state/route.js";
import { save } from "../state/saving.js";
import { newKey } from "../state/server.js";
import { notify, state } from "../state/store.js";
import { count, listed, moment } from "../words.js";

const FATES = { answer: "Changed", skip: "Changed", withdraw: "Withdrawn", undo: "Undone" };

async function withdraw({ id }) {
  const series = newKey();
  const act = () => save("the undoing of a withdrawal", "screen/undo", { series, number: 0 });
  if (await save("the withdrawal of an answer", "screen/withdraw", { answer: id, series }))
    notify("The answer is withdrawn.", { name: "Undo", act });
}

function Row(row) {
  const { id, person, time, kind, fate, changed_by: changedBy } = row;
  if (row.hidden) return html`<${Withheld} key=${id} person=${person} what="An answer" />`;
  const badge = fate
    ? `${FATES[fate.kind]} by ${fate.person}`
    : kind === "skip"
      ? "Skipped"
      : changedBy.length > 0 && `Changed by ${listed(changedBy)}`;
  const address =
    ["document", "import"].includes(row.how) && row.cut[1]
      ? link("document", { id: row.document, at: row.start })
      : link("label", { answer: id, from: location.hash });
  return html`<li key=${id} class=${classes(fate && "gone")}>
    <div class="text">
      <${Excerpt} row=${row} />
      <span class="small muted">
        <b><bdi class="author">${person}</bdi></b> · ${moment(time)} · <${DocumentLink} row=${row} />
      </span>
    </div>
    <div class="aside">
      ${badge && html`<bdi class="badge">${badge}</bdi>`}
      ${!fate && html`
        <a class="button slim" href=${address}>Change</a>
        <button class="slim" onClick=${() => withdraw(row)}>Withdraw</button>`}
    </div>
  </li>`;
}

export function History() {
  const list = useLoaded("screen/history", state.route.params);
  const people = [["", "Everyone"], ...state.project.people.map((name) => [name, name])];
  return html`<div class="stack">
    <${Heading} title="History">Each answer as its author gave it, the newest first.<//>
    <${SearchBox} name="Words in an answer"><${Filter} name="Person" param="by" options=${people} /><//>
    <${Loaded} from=${list}>${(data) => html`
      <p class="muted small">${count(data.total, "answer")}</p>
      <${Rows} list=${data} empty="No answers here yet.">${Row}<//>`}<//>
  </div>`;
}
