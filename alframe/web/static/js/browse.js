// The texts as people and the model tag them.

import { get, state } from "./api.js";
import { count, fill, h, select } from "./dom.js";
import { excerpt, go, heading, item, legend, list, settings } from "./listing.js";
import { start } from "./session.js";
import { modelText } from "./status.js";

function row(passage) {
  const place = { source: "browse", sentence: passage.sentence, start: 0, end: passage.tokens.length };
  return item(excerpt(passage), null, "Edit", () => start([place]));
}

export async function browseView(main) {
  const { page = 0, label = "" } = settings();
  const found = await get("browse", { page, label });
  const options = [["", "All sentences"], ...state.labels.map(({ id, name }) => [id, `With ${name}`])];
  const filter = select("Which sentences", options, label, (event) => go({ label: event.target.value }));
  fill(
    main,
    heading("Browse", `Your texts with their labels. ${modelText(state.model).replace(/\.$/, "")}.`),
    h("div.controls", {}, filter, count(found.total, "sentence"), legend()),
    list(found, row, "No sentence has that label yet."),
  );
}
