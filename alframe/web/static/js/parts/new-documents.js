// Files that are dropped to be tagged, on a project's screen or on the page of a served model.

import { html } from "../html.js";
import { go, link } from "../state/route.js";
import { state } from "../state/store.js";
import { slot } from "../state/uploads.js";
import { count, listed } from "../words.js";
import { Busy, DOCUMENTS, DropZone } from "./drop.js";
import { COUNTING_MS, Found } from "./found.js";
import { confirm } from "./lists.js";
import { Loaded, useLoaded } from "./loading.js";
import { needsChoice, Notes, Preview, useRead } from "./preview.js";
import { Saver } from "./saver.js";

function Tagged({ files }) {
  const list = useLoaded(`${files.path}/found`, { show: "documents", ...state.route.params }, { waitMs: COUNTING_MS });
  return html`<${Loaded} from=${list}>${(data) => html`<${Found} data=${data} />`}<//>`;
}

const Copies = ({ files, made }) => html`<div class="panel stack tight" id="copies">
  <h2>Copies with the names taken out</h2>
  <p>${count(made.texts, "text")}, with ${count(made.removed, "placeholder")}. This finds names. It does not make a text anonymous in law.</p>
  ${made.lines.map((line) => html`<p class="small muted">${line}</p>`)}
  ${made.doubts.length > 0 && html`<p class="small">The most doubtful words that were left in: <bdi>${listed(made.doubts.map(({ text }) => text))}</bdi>.</p>`}
  <div class="controls"><${Saver} what="copies" from=${files.path}>Download the copies<//></div>
</div>`;

// With `onAdded`, they can join the project.
export function NewDocuments({ onAdded }) {
  const files = slot("new", (dropped, step) => {
    const { read, tag, add } = dropped.done;
    if (!step) return dropped.run("read");
    if (add) return onAdded(add), dropped.discard();
    if (step === "read" && !tag && !needsChoice(read)) return dropped.run("tag");
    if (step === "tag" && state.route.view === "new") go(link("new"), { replace: true });
  });
  const [read, { tag, redact }] = [useRead(files), files.done];
  if (!tag)
    return html`
      <${Busy} slot=${files} looks="panel" />
      ${!read && !files.isBusy && html`<${DropZone} slot=${files} title="Drop new documents here">${DOCUMENTS}<//>`}
      ${read && html`<div class="panel stack">
        <${Preview} slot=${files} read=${read} />
        ${read.texts > 0 && !files.isBusy && html`<button class="primary" onClick=${() => files.run("tag")}>Tag them</button>`}
      </div>`}`;
  const copy = (pseudonyms) => () => files.run("redact", { pseudonyms });
  const askToCopy = () =>
    confirm("Make copies with the names taken out?", "Only what the model was taught to mark is taken out. Each name becomes its label, as in [person], or its label with a number, as in [person 3].", {
      "With labels": copy(false),
      "With numbers": copy(true),
    });
  return html`
    <div class="panel stack" id="tagged-files">
      <div class="controls">
        <p class="verdict"><b>${count(tag.mentions, "mention")}</b> in ${count(read.texts, "text")}</p>
        <span class="gap" />
        <${Saver} what="workbook" from=${files.path} primary>Download the workbook<//>
        ${state.project.has_spans && html`<button disabled=${files.isBusy} onClick=${askToCopy}>Take the names out…</button>`}
        ${onAdded && html`<button disabled=${files.isBusy} onClick=${() => files.run("add")}>Add to the project</button>`}
        <button class="quiet" onClick=${() => (files.discard(), go(link("new")))}>Tag other files</button>
      </div>
      <${Busy} slot=${files} />
      ${tag.cautions.map((text) => html`<p class="caution">${text}</p>`)}
      <${Notes} result=${read} />
    </div>
    ${redact && html`<${Copies} files=${files} made=${redact} />`}
    <${Tagged} key=${files.upload.id} files=${files} />`;
}
