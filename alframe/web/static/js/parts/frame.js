// What surrounds every view: the tabs, the messages and the dialog.

import { useKeys } from "../editor/keys.js";
import { classes, html, render, useLayoutEffect, useRef } from "../html.js";
import { follow, link } from "../state/route.js";
import { showDialog, state, subscribe } from "../state/store.js";
import { busySlots } from "../state/uploads.js";
import { number } from "../words.js";
import { progressOf } from "./drop.js";
import { Help } from "./help.js";
import { Messages } from "./messages.js";
import { askName, Name } from "./person.js";

// Each tab's views, with their names. The first is the one that it opens.
const TABS = {
  Label: { label: "Label" },
  Documents: { documents: "All documents", search: "Search", files: "Add or remove" },
  Results: { results: "What was found", new: "New documents", download: "Download" },
  Quality: { progress: "Progress", review: "Review", team: "Team", history: "History" },
  Settings: { settings: "Settings" },
};

// A control that is clicked does not take the keyboard, so Enter still accepts.
export const keepFocus = (event) => event.target.closest("button, a") && event.preventDefault();

// The view that the tabs show as open.
function shownView() {
  const { view, params } = state.route;
  return view === "document" ? (params.turn ? "label" : "documents") : view;
}

function Tab({ name, views }) {
  const onClick = () => location.hash === link(views[0]) && follow();
  const waiting = views.includes("team") && state.project ? state.project.disputes + state.project.flags : 0;
  return html`<a href=${link(views[0])} aria-current=${views.includes(shownView()) ? "page" : undefined} onClick=${onClick}>
    ${name}${waiting > 0 && html`<span class="badge" title="Differences and flags" aria-hidden="true">
      ${number(waiting)}
    </span>`}
  </a>`;
}

function Within() {
  const [name, views] = Object.entries(TABS).find(([, views]) => Object.hasOwn(views, state.route.view)) ?? ["", {}];
  return Object.keys(views).length > 1 && html`<nav class="within" aria-label=${name} onMouseDown=${keepFocus}>
    ${Object.entries(views).map(([view, name]) => html`<${Tab} name=${name} views=${[view]} />`)}
  </nav>`;
}

// Files that are on their way in another view.
const Elsewhere = () =>
  busySlots().map((slot) => {
    const [view, kind] = slot.name === "new" ? ["new"] : ["files", slot.name.split(" ")[1]];
    return view !== state.route.view && html`<aside class="banner" aria-label="Your files">
      <span>${progressOf(slot).text}</span><a href=${link(view, { kind })}>Show</a>
    </aside>`;
  });

const OFFLINE = "The stronger model cannot be downloaded without a network, so a weaker one stands in. You can go on: no answer is wasted.";

const ModelProblem = ({ problem, is_offline: isOffline }) =>
  html`<aside class=${classes("banner", !isOffline && "fault")} id="model-problem" aria-label="The model">
    <span dir="auto" title=${isOffline ? problem : undefined}>${isOffline ? OFFLINE : problem}</span>
  </aside>`;

function Dialog({ Content }) {
  const element = useRef();
  useLayoutEffect(() => element.current.showModal(), []);
  const close = () => state.dialog === Content && showDialog(null);
  const onClose = () => (state.person || Content !== Name ? close() : element.current.showModal());
  return html`<dialog ref=${element} aria-labelledby="dialog-title" onClose=${onClose}>
    <${Content} close=${close} />
  </dialog>`;
}

const Icon = ({ name = "alframe" }) => html`<img src="static/icon.svg" alt=${name} width="24" height="24" />`;

// Draws the page after each change of the state.
export function keepDrawn(page) {
  let isDue = false;
  subscribe(() => {
    if (isDue) return;
    isDue = true;
    queueMicrotask(() => {
      isDue = false;
      render(page(), document.getElementById("app"));
    });
  });
}

// For a page outside any project.
export const PlainFrame = ({ corner, children }) => html`
  <header><span class="brand"><${Icon} name="" />alframe</span><span class="corner">${corner}</span></header>
  <section class="banners" aria-label="Messages" aria-live="polite"><${Messages} /></section>
  <main>${children}</main>
  ${state.dialog && html`<${Dialog} key=${state.dialog} Content=${state.dialog} />`}`;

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
        ${project?.has_home ? html`<a href="../../"><${Icon} name="" />Projects</a><span class="muted">/</span>` : html`<${Icon} />`}
        <bdi>${project?.name}</bdi>
      </span>
      <nav aria-label="Views">${Object.entries(TABS).map(([name, views]) => html`<${Tab} name=${name} views=${Object.keys(views)} />`)}</nav>
      <span class="corner">
        ${person && html`<button id="person" class="quiet" title="Change who is labelling" onClick=${askName}>
          <bdi>${person}</bdi>
        </button>`}
        <button class="quiet" onClick=${() => showDialog(Help)}>Help <kbd>?</kbd></button>
      </span>
    </header>
    <${Within} />
    <section class="banners" ref=${banners} aria-label="Messages" aria-live="polite" onMouseDown=${keepFocus}>
      <${Messages} />
    </section>
    ${project?.model.problem && html`<${ModelProblem} ...${project.model} />`}
    <${Elsewhere} />
    <main tabindex="-1" data-view=${route.view}>${children}</main>
    ${dialog && html`<${Dialog} key=${dialog} Content=${dialog} />`}`;
}
