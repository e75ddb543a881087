// The answers that the model most disagrees with.

import { get } from "./api.js";
import { count, fill, h } from "./dom.js";
import { excerpt, heading, item, list, settings } from "./listing.js";
import { start } from "./session.js";

const POLL_MS = 500;
const ABOUT = "Each answer is checked by a model that was not taught it. Slips tend to be near the top; the rest are hard cases.";

const place = ({ sentence, start: first, end }) => ({ source: "review", sentence, start: first, end });

function row(dispute) {
  const { model, start: first, end } = dispute;
  const versions = [
    h("span.muted", {}, "Given"),
    excerpt(dispute),
    h("span.muted", {}, "Model"),
    excerpt({ ...dispute, spans: model, known: [], start: first, end }),
  ];
  return item(h("div.versions", {}, versions), null, "Check", () => start([place(dispute)]));
}

export async function reviewView(main) {
  const { page = 0 } = settings();
  let found = await get("review", { page, update: 1 });
  const draw = () => {
    const all = h("button.primary", { onclick: () => start(found.rows.map(place)) }, "Check these in a row");
    const tally = found.working ? "Checking the latest answers…" : count(found.total, "disagreement");
    const empty = found.working ? "Checking the answers…" : "The model disagrees with no answer.";
    fill(main, heading("Review", ABOUT), found.total > 0 && h("div.controls", {}, all, tally), list(found, row, empty));
  };
  draw();
  while (found.working && main.isConnected) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    found = await get("review", { page });
    if (!found.working) draw();
  }
}
