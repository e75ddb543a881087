// The answers that are most likely to be slips.

import { html } from "../html.js";
import { FactList } from "../parts/facts.js";
import { DocumentLink, Excerpt, Heading, questionAt, Rows } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { state } from "../state/store.js";
import { count, percent } from "../words.js";

const Row = (row) => html`<li key=${[row.document, row.start].join()}>
  <div class="text">
    <div class="compared">
      <span class="small muted">Answer</span><${Excerpt} row=${row} />
      <span class="small muted">Model</span><${Excerpt} row=${row} spans=${row.model} />
    </div>
    <${DocumentLink} row=${row} />
  </div>
  <div class="aside">
    <span class="small muted">${percent(row.chance)}% likely a slip</span>
    <a class="button slim" href=${questionAt(row, "review")}>Check</a>
  </div>
</li>`;

export function Review() {
  const list = useLoaded("screen/review", state.route.params, { isBusy: (data) => data.working });
  return html`<div class="stack">
    <${Heading} title="Review">
      Each answer is checked by a model that was not taught it. The likeliest slips come first.
    <//>
    <${Loaded} from=${list}>${(data) => html`
      <div class="controls">
        ${data.total > 0 && html`<a class="button primary" href="#label?run=review">Check them one by one</a>`}
        <span class="muted" role="status">${data.working ? "Checking the answers…" : count(data.total, "place")}</span>
      </div>
      <${Rows} list=${data} empty=${data.working ? "" : "The model finds no likely slip."}>${Row}<//>`}<//>
    ${state.project.topics.length > 0 && html`<${FactList} path="screen/fact-slips" run="fact-review" how="review" verb="Check" />`}
  </div>`;
}
