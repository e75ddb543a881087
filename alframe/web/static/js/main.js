// Starts the page, and draws the view that the address names.

import { html } from "./html.js";
import { Frame, keepDrawn } from "./parts/frame.js";
import { askName, storedName } from "./parts/person.js";
import { openQuestion, renewHold } from "./state/question.js";
import { openDocument } from "./state/reading.js";
import { follow, onRoute } from "./state/route.js";
import { flush, sendHeld, waiting } from "./state/saving.js";
import { get } from "./state/server.js";
import { notify, state, update, WELCOME } from "./state/store.js";
import { Document } from "./views/document.js";
import { Documents } from "./views/documents.js";
import { Download } from "./views/download.js";
import { Files, Tagging } from "./views/files.js";
import { History } from "./views/history.js";
import { Label } from "./views/label.js";
import { Progress } from "./views/progress.js";
import { Results } from "./views/results.js";
import { Review } from "./views/review.js";
import { Search } from "./views/search.js";
import { Settings } from "./views/settings.js";
import { Team } from "./views/team.js";

const POLL_MS = 2000;
const VIEWS = {
  label: Label,
  documents: Documents,
  document: Document,
  search: Search,
  files: Files,
  results: Results,
  new: Tagging,
  review: Review,
  history: History,
  team: Team,
  progress: Progress,
  download: Download,
  settings: Settings,
};

const NoLabels = () => html`<div class="empty">
  <h1>This project has no labels yet</h1>
  <a class="button primary" href="#settings">Add them in Settings</a>
</div>`;

keepDrawn(() => {
  const { project, person, route } = state;
  const isUsable = project?.labels.length || ["settings", "files"].includes(route.view);
  const View = project && person && (isUsable ? VIEWS[route.view] : NoLabels);
  return html`<${Frame}>${View && html`<${View} key=${state.person} />`}<//>`;
});

onRoute((route) => {
  if (!Object.hasOwn(VIEWS, route.view)) route.view = "label";
  sendHeld();
  const isNewView = route.view !== state.route.view;
  update({ route, reading: null, ...(isNewView && { question: null, notice: null }) });
  if (isNewView) document.querySelector("main")?.focus({ preventScroll: true });
  if (!state.person || !state.project) return;
  if (route.view === "label") openQuestion();
  if (route.view === "document") openDocument();
});

// Keeps the counts fresh, and takes up what an outage cut short.
async function poll() {
  const [wasStarted, wasOut] = [state.project, state.outage];
  await get("state").catch(() => {});
  if (state.project && !state.outage) {
    const isStuck = state.question?.isWorking || state.question?.fault;
    if (!wasStarted && !state.person) askName();
    if (!wasStarted || isStuck || (wasOut && state.reading?.fault)) follow();
    if (state.person && (!wasStarted || waiting().some(({ fault }) => fault))) flush();
    if (sessionStorage.getItem(WELCOME)) notify(sessionStorage.getItem(WELCOME));
    sessionStorage.removeItem(WELCOME);
    renewHold().catch(() => {});
  }
  setTimeout(poll, POLL_MS);
}

addEventListener("storage", () => update()); // another tab kept or saved a change
update({ person: storedName() });
poll();
