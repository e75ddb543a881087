// The list of documents.

import { html } from "../html.js";
import { Filter, Heading, Meter, Rows, SearchBox } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { Remove } from "../parts/removal.js";
import { link } from "../state/route.js";
import { state } from "../state/store.js";
import { count, listed, percent } from "../words.js";

const SHOWS = [
  ["", "All documents"],
  ["open", "Not done by me"],
  ["started", "Started"],
  ["done", "Done"],
];

const Row = ({ document, name, opening, words, share, done_by: doneBy, at }) => html`<li key=${document}>
  <a class="text document" href=${link("document", { id: document, at })}>
    <b><bdi>${name}</bdi></b>
    <span class="muted" dir="auto">${opening}</span>
  </a>
  <div class="aside small muted">
    ${doneBy.length > 0 && html`<span class="badge">Done by <bdi>${listed(doneBy)}</bdi></span>`}
    <span>${count(words, "word")}</span>
    <span class="share"><${Meter} share=${share} name="Labelled" /> ${percent(share)}%</span>
    <${Remove} text=${{ document, name }} />
  </div>
</li>`;

export function Documents() {
  const list = useLoaded("screen/documents", state.route.params);
  return html`<div class="stack">
    <${Heading} title="Documents">
      Open one to read it and label it in place. The bar shows how much of it is labelled.
    <//>
    <${SearchBox} name="Name or words"><${Filter} name="Show" param="show" options=${SHOWS} /><//>
    <${Loaded} from=${list}>${(data) => html`
      <p class="muted small">${count(data.total, "document")}</p>
      <${Rows} list=${data} empty="No document matches.">${Row}<//>`}<//>
  </div>`;
}
