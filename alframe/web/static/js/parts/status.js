// The line under the editor: answers, quality, and what the model is doing.

import { html } from "../html.js";
import { state } from "../state/store.js";
import { count, duration, number, percent } from "../words.js";

// Long work, such as a download.
export function workText({ doing, done, total, unit, seconds_left: left }) {
  const amount =
    unit === "bytes" && total
      ? `${number(Math.round(done / 1e6))} of ${number(Math.round(total / 1e6))} MB`
      : total && `${percent(done / total)}%`;
  return `${doing}${amount ? `: ${amount}` : "…"}${left ? `, about ${duration(left)} left` : ""}`;
}

export function modelText({ behind, problem, ready, recipe, work }) {
  if (problem) return "The model has a problem";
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
    <span class="model" data-state=${model.problem ? "problem" : model.behind === 0 ? "ready" : "busy"}>
      ${modelText(model)}
    </span>
  </div>`;
}
