// The line under the question: answers, quality, and what the model is doing.

import { events, state } from "./api.js";
import { count, fill, h, percent } from "./dom.js";

export const statusLine = h("footer.status");

export function modelText({ behind, problem, ready, recipe }) {
  if (problem) return problem;
  if (behind === null || !recipe) return "The model is reading the texts";
  const learning = behind ? "The model is learning" : "The model is up to date";
  return ready < 1 ? `${learning} · word vectors ${percent(ready)}% ready` : learning;
}

events.addEventListener("state", () => {
  const { answers, f1, metric, model, stop_reason: stopReason } = state;
  const quality = f1 && `${metric} about ${percent(f1.value)} (${percent(f1.low)} to ${percent(f1.high)})`;
  fill(
    statusLine,
    h("span", { id: "answers" }, count(answers, "answer")),
    quality && h("a", { href: "#progress" }, quality[0].toUpperCase() + quality.slice(1)),
    stopReason && h("a.enough", { href: "#progress", title: stopReason }, "✓ You could stop here"),
    h("span.model", { "data-state": model.problem ? "problem" : model.behind === 0 ? "ready" : "busy" }, modelText(model)),
  );
});
