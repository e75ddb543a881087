// Starts the home page.

import { html } from "./html.js";
import { PlainFrame, keepDrawn } from "./parts/frame.js";
import { follow, onRoute } from "./state/route.js";
import { get } from "./state/server.js";
import { state, update } from "./state/store.js";
import { NewProject } from "./views/new-project.js";
import { Projects } from "./views/projects.js";

const POLL_MS = 2000;

keepDrawn(() => {
  const isNew = state.route.view === "new";
  const back = isNew && html`<a class="button quiet" href="#">All projects</a>`;
  return html`<${PlainFrame} corner=${back}><${isNew ? NewProject : Projects} /><//>`;
});
onRoute((route) => update({ route, notice: null }));
follow();
setInterval(() => state.outage && get("home").catch(() => {}), POLL_MS);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // or Back would show an old list
