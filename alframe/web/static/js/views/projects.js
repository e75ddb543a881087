// The home page: the projects of one folder, and the ways to get another.

import { html, useState } from "../html.js";
import { Busy, Chooser, useDrop } from "../parts/drop.js";
import { confirm, Swatch } from "../parts/lists.js";
import { Loaded, useLoaded } from "../parts/loading.js";
import { Saver } from "../parts/saver.js";
import { post } from "../state/server.js";
import { complain, notify, showDialog } from "../state/store.js";
import { slot } from "../state/uploads.js";
import { count, moment } from "../words.js";
import { documents, enter } from "./new-project.js";

const SHOWN_LABELS = 6;
const SAMPLES = [
  ["news", "News articles", "Find people, organisations and places."],
  ["reports", "Case reports", "Find drugs, their effects, and which causes which."],
];

let which = null; // of the samples was chosen

// A sample or an archive, on its way to being a project.
const arriving = (name) =>
  slot(name, (files, step) => {
    if (!step) return files.run(name, { which });
    if (step !== "earlier" && files.done[name]) enter(files.done[name]);
    files.discard();
  });

function invite({ name, invitation }) {
  const address = new URL(invitation, location.href).href;
  showDialog(({ close }) => html`<div class="stack narrow">
    <h2 id="dialog-title">Invite somebody to <bdi>${name}</bdi></h2>
    <p>Whoever has this address can read, label and change this project. They see no other.</p>
    <input aria-label="The project's address" readonly value=${address} onFocus=${({ target }) => target.select()} />
    <button onClick=${close}>Close</button>
  </div>`);
}

function Project({ project, reload }) {
  const { name, address, labels, documents, changed, invitation } = project;
  const erase = () => post("delete", { name }).then(() => notify(`${name} is deleted.`), ({ message }) => complain(message)).finally(reload);
  const warning = "Its texts and every answer will be deleted for good. Your original files and any archives are not touched.";
  return html`<li>
    <div class="text stack tight">
      <a class="project" href=${address}><bdi>${name}</bdi></a>
      <p class="controls small muted">
        ${labels.slice(0, SHOWN_LABELS).map((label) => html`<${Swatch} label=${label} />`)}
        ${labels.length > SHOWN_LABELS && html`<span>and ${labels.length - SHOWN_LABELS} more</span>`}
        ${documents !== null && html`<span>${count(documents, "document")}</span>`}
        ${changed > 0 && html`<span>${moment(1000 * changed)}</span>`}
      </p>
    </div>
    <div class="aside">
      ${invitation && html`<button class="slim quiet" onClick=${() => invite(project)}>Invite…</button>`}
      <${Saver} what="archive" params=${{ name }} looks="slim quiet">Download archive<//>
      <button class="slim quiet" aria-label="Delete ${name}"
        onClick=${() => confirm(`Delete ${name}?`, warning, { Delete: erase }, { isFinal: true })}>Delete…</button>
    </div>
  </li>`;
}

function chooseFolder(folder, reload) {
  function Folder({ close }) {
    const [fault, setFault] = useState(null);
    const onSubmit = (event) => {
      event.preventDefault();
      post("folder", { name: event.target.elements.folder.value }).then(() => (close(), reload()), ({ message }) => setFault(message));
    };
    return html`<form class="stack narrow" onSubmit=${onSubmit}>
      <h2 id="dialog-title">Where are projects kept?</h2>
      <p class="muted">This page will show the projects in that folder, and make new ones there. None is moved.</p>
      <input name="folder" aria-label="The folder's path" defaultValue=${folder} required />
      ${fault && html`<p class="fault-box" role="alert">${fault}</p>`}
      <div class="controls"><button class="primary">Use this folder</button><button type="button" onClick=${close}>Cancel</button></div>
    </form>`;
  }
  showDialog(Folder);
}

const Welcome = () => html`<div class="panel welcome stack">
  <h2>From documents to a table of what they mention</h2>
  <ol>
    <li><b>Bring your documents</b><span>Word, PDF, e-mail or a spreadsheet. No outside service sees them.</span></li>
    <li><b>Answer some questions</b><span>Mark what you are looking for. The model learns from each answer.</span></li>
    <li><b>Get the results</b><span>Browse all that it found, download a workbook, and tag new documents.</span></li>
  </ol>
</div>`;

export function Projects() {
  const home = useLoaded("home", {}, { isBusy: (data) => data.is_making });
  const [archive, sample, started] = [arriving("open"), arriving("sample"), documents()];
  const trySample = (chosen) => ((which = chosen), sample.send([]));
  const [page, forArchive] = [useDrop(started), useDrop(archive)];
  const onDrop = (event) => {
    if (!event.dataTransfer.files.length) return;
    const isArchive = event.dataTransfer.files[0].name.endsWith(".alfproject");
    page.onDragLeave();
    (isArchive ? forArchive : page).onDrop(event);
    if (!isArchive) location.hash = "new";
  };
  return html`<div class="stack form home" ...${page} onDrop=${onDrop}>
    <div class="controls">
      <h1>Projects</h1>
      <span class="gap" />
      <div class="controls">
        <${Chooser} slot=${archive} accept=".alfproject">Open an archive<//>
        <a class="button primary" href="#new">${started.upload ? "Go on with the new project" : "New project"}</a>
      </div>
    </div>
    <${Busy} slot=${archive} looks="panel" />
    <${Loaded} from=${home}>${({ projects, folder, can_move: canMove }) => html`
      ${projects.length
        ? html`<ul class="rows">${projects.map((each) => html`<${Project} key=${each.name} project=${each} reload=${home.reload} />`)}</ul>`
        : html`<${Welcome} />`}
      <section class="stack" aria-labelledby="samples">
        <h2 id="samples">Try a sample</h2>
        <${Busy} slot=${sample} looks="panel" />
        <div class="columns samples">${SAMPLES.map(([name, title, words]) => html`
          <button class="tile" disabled=${sample.isBusy} onClick=${() => trySample(name)}>
            <strong>${title}</strong><span class="muted small">${words}</span>
          </button>`)}
        </div>
        <p class="controls small muted">
          Both are made up, and use the quick model, which needs no download. <${Saver} what="samples" looks="slim">Download their files<//>
        </p>
      </section>
      <p class="controls small muted folder">
        <span>Projects are kept in <code>${folder}</code></span>
        ${canMove && html`<button class="slim" onClick=${() => chooseFolder(folder, home.reload)}>Change…</button>`}
      </p>`}<//>
  </div>`;
}
