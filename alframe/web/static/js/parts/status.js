// Work under way, and the line under the editor: answers, quality, and what the model is doing.

import { classes, html } from "../html.js";
import { state } from "../state/store.js";
import { count, duration, number, percent } from "../words.js";
import { Meter } from "./lists.js";

// Long work, such as a download.
export function workText({ doing, done, total, unit, seconds_left: left }) {
  const amount =
    unit === "bytes" && total
      ? `${number(Math.round(done / 1e6))} of ${number(Math.round(total / 1e6))} MB`
      : total && `${percent(done / total)}%`;
  return `${doing}${amount ? `: ${amount}` : "…"}${left ? `, about ${duration(left)} left` : ""}`;
}

export const shareOf = (work) => (work?.total ? work.done / work.total : null);

// How far something has come, with a button that stops it.
export const Working = ({ work, text = workText(work), share = shareOf(work), looks, stop = "Stop", onStop }) =>
  html`<div class=${classes("controls busy", looks)}>
    <${Meter} name="Progress" share=${share} />
    <span role="status">${text}</span>
    <button class="slim" onClick=${onStop}>${stop}</button>
  </div>`;

const hasFailed = (model) => Boolean(model.problem) && !model.is_offline;

export function modelText(model) {
  const { behind, ready, recipe, work } = model;
  if (hasFailed(model)) return "The model has a problem";
  if (behind === null || !recipe) return "The model is reading the texts";
  const learning = behind ? "The model is learning" : "The model is up to date";
  if (work) return `${learning} · ${workText(work)}`;
  return ready < 1 ? `${learning} · the stronger model is not ready yet` : learning;
}

export function Status() {
  const { answers, f1, model, stop_reason: stopReason } = state.project;
  return html`<div class="status">
    <span id="answers">${count(answers, "answer")}</span>
    ${f1 && html`<a href="#progress">The model scores about ${percent(f1.value)} out of 100 (${percent(f1.low)} to ${percent(f1.high)})</a>`}
    ${stopReason && html`<a class="good" href="#progress">✓ You could stop here</a>`}
    <span class="model" data-state=${hasFailed(model) ? "problem" : model.behind === 0 ? "ready" : "busy"}>
      ${modelText(model)}
    </span>
  </div>`;
}
