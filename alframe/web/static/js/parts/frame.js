// What surrounds every view: the tabs, the messages and the dialog.

import { useKeys } from "../editor/keys.js";
import { html, useLayoutEffect, useRef } from "../html.js";
import { follow, link } from "../state/route.js";
import { showDialog, state } from "../state/store.js";
import { number } from "../words.js";
import { Help } from "./help.js";
import { Messages } from "./messages.js";
import { askName } from "./person.js";

const TABS = ["Label", "Documents", "Search", "Review", "History", "Team", "Progress", "Download", "Settings"];

// A control that is clicked does not take the keyboard, so Enter still accepts.
export const keepFocus = (event) => event.target.closest("button, a") && event.preventDefault();

function Tab({ name }) {
  const view = name.toLowerCase();
  const { view: open, params } = state.route;
  const isCurrent = view === (open === "document" ? (params.turn ? "label" : "documents") : open);
  const onClick = () => location.hash === link(view) && follow();
  const waiting = view === "team" && state.project ? state.project.disputes + state.project.flags : 0;
  return html`<a href=${link(view)} aria-current=${isCurrent ? "page" : undefined} onClick=${onClick}>
    ${name}${waiting > 0 && html`<span class="badge" title="Differences and flags" aria-hidden="true">
      ${number(waiting)}
    </span>`}
  </a>`;
}

function Dialog({ Content }) {
  const element = useRef();
  useLayoutEffect(() => element.current.showModal(), []);
  const close = () => state.dialog === Content && showDialog(null);
  const onClose = () => (state.person ? close() : element.current.showModal());
  return html`<dialog ref=${element} aria-labelledby="dialog-title" onClose=${onClose}>
    <${Content} close=${close} />
  </dialog>`;
}

export function Frame({ children }) {
  const { project, person, dialog, route } = state;
  useKeys((key) => key === "?" && (() => showDialog(Help)));
  const banners = useRef();
  useLayoutEffect(() => {
    const measure = () => document.documentElement.style.setProperty("--banners", `${banners.current.offsetHeight}px`);
    new ResizeObserver(measure).observe(banners.current);
  }, []);
  useLayoutEffect(() => {
    if (project) document.title = `${project.name} · alframe`;
  });
  return html`
    <header onMouseDown=${keepFocus}>
      <span class="brand">
        <img src="static/icon.svg" alt="alframe" width="24" height="24" />
        <bdi>${project?.name}</bdi>
      </span>
      <nav aria-label="Views">${TABS.map((name) => html`<${Tab} name=${name} />`)}</nav>
      <span class="corner">
        ${person && html`<button id="person" class="quiet" title="Change who is labelling" onClick=${askName}>
          <bdi>${person}</bdi>
        </button>`}
        <button class="quiet" onClick=${() => showDialog(Help)}>Help <kbd>?</kbd></button>
      </span>
    </header>
    <section class="banners" ref=${banners} aria-label="Messages" aria-live="polite" onMouseDown=${keepFocus}>
      <${Messages} />
    </section>
    ${project?.model.problem && html`<aside class="banner fault" id="model-problem" aria-label="The model">
      <span dir="auto">${project.model.problem}</span>
    </aside>`}
    <main tabindex="-1" data-view=${route.view}>${children}</main>
    ${dialog && html`<${Dialog} key=${dialog} Content=${dialog} />`}`;
}
