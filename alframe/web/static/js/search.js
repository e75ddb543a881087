// Find a word or phrase, and label its occurrences in a row.

import { get, state } from "./api.js";
import { count, fill, h, number, select } from "./dom.js";
import { excerpt, go, heading, item, legend, list, settings } from "./listing.js";
import { start } from "./session.js";

export async function searchView(main) {
  const { q = "", page = 0 } = settings();
  const found = await get("search", { q, page });
  const box = h("input", { type: "search", value: q, maxLength: 100, dir: "auto", ariaLabel: "Word or phrase", placeholder: "A word or phrase" });
  const suggest = select("Label to suggest", [["", "Suggest the model's label"], ...state.labels.map(({ id, name }) => [id, `Suggest ${name}`])]);
  const place = ([sentence, first, end]) => ({ source: "search", sentence, start: first, end, label: Number(suggest.value) || null });
  const all = h("button.primary", { onclick: () => start(found.run.map(place)) }, `Label ${number(found.run.length)} in a row`);
  const onsubmit = (event) => (event.preventDefault(), go({ q: box.value }));
  const row = (hit) => item(excerpt(hit), null, "Label", () => start([place([hit.sentence, hit.start, hit.end])]));
  const tally = h("span", {}, `${count(found.total, "occurrence")}, ${number(found.open)} not yet labelled`);
  fill(
    main,
    heading("Search", "Case does not matter. End with * to match the start of a word."),
    h("form.controls", { onsubmit }, box, h("button", {}, "Search")),
    found.total > 0 && h("div.controls", {}, found.open > 0 && [all, suggest], tally, legend()),
    q && list(found, row, "No text has that."),
  );
  (found.open ? all : box).focus();
}
