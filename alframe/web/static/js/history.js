// Every answer, newest first, to look at or change.

import { get } from "./api.js";
import { count, fill, h, select } from "./dom.js";
import { excerpt, go, heading, item, list, settings } from "./listing.js";
import { person } from "./person.js";
import { start } from "./session.js";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

function row(answer) {
  const badge = answer.kind === "skip" ? "Skipped" : answer.source === "audit" && "Audit";
  const note = [badge && h("b.badge", {}, badge), h("span.muted", {}, h("bdi", {}, answer.person), h("br"), TIME.format(new Date(answer.time)))];
  return item(excerpt(answer), note, "Change", () => start([{ answer: answer.id }]));
}

export async function historyView(main) {
  const { page = 0, whose = "" } = settings();
  const found = await get("history", { page, person: whose && person });
  const filter = select("Whose answers", [["", "Everyone's"], ["mine", "Mine"]], whose, (event) => go({ whose: event.target.value }));
  fill(
    main,
    heading("History", "Any answer can be changed or withdrawn. The model follows."),
    h("div.controls", {}, filter, count(found.total, "question")),
    list(found, row, "There are no answers yet."),
  );
}
