// Starts the page, and shows the view that the address names.

import { get, state } from "./api.js";
import { browseView } from "./browse.js";
import { fill, h } from "./dom.js";
import { historyView } from "./history.js";
import { keyOf } from "./keys.js";
import { clearNotice, isNoticeShown, notify, reporting } from "./notice.js";
import { identify } from "./person.js";
import { progressView } from "./progress.js";
import { questionView } from "./question.js";
import { reviewView } from "./review.js";
import { searchView } from "./search.js";
import { refresh, resume } from "./session.js";
import { settingsView } from "./settings.js";

const POLL_MS = 2000;
const VIEWS = new Map([
  ["#label", questionView],
  ["#search", searchView],
  ["#review", reviewView],
  ["#history", historyView],
  ["#browse", browseView],
  ["#progress", progressView],
  ["#settings", settingsView],
]);
const main = document.querySelector("main");
const help = document.querySelector("#help");

function route() {
  const [named] = location.hash.split("?");
  const name = VIEWS.has(named) ? named : "#label";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === name ? "page" : null;
  // An element for each visit, so that a slow reply cannot draw over a later view.
  const page = h("div.page", { "data-view": name.slice(1) });
  fill(main, page).focus({ preventScroll: true });
  return VIEWS.get(name)(page);
}

async function watch() {
  try {
    if (!document.hidden) await get("state").then(() => clearNotice("connection"));
  } catch (error) {
    if (!isNoticeShown()) notify("No connection.", error.message, "connection");
  }
  setTimeout(watch, POLL_MS);
}

async function open() {
  await get("state");
  document.title = `${state.name} · alframe`;
  fill(document.querySelector("#project"), state.name);
  await identify();
  await resume();
  addEventListener("hashchange", reporting(route));
  setTimeout(watch, POLL_MS);
  await route();
}

document.querySelector("#person").onclick = () => identify(true).then(refresh).then(() => main.focus());
document.querySelector("#show-help").onclick = () => (main.focus(), help.showModal());
document.addEventListener("keydown", (event) => keyOf(event) === "?" && help.showModal());
reporting(open)();
