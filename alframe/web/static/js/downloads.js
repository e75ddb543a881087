// Taking the results away as files.

import { request } from "./api.js";
import { h, select } from "./dom.js";
import { clearNotice, reporting } from "./notice.js";

async function download(button, path) {
  const { textContent } = button;
  Object.assign(button, { disabled: true, textContent: "Preparing…" });
  try {
    const response = await request(`download/${path}`);
    const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    clearNotice();
  } finally {
    Object.assign(button, { disabled: false, textContent });
  }
}

export function downloads({ formats, has_student: hasStudent }) {
  const format = select("Format of the labels", formats.map((name) => [name, name]));
  const button = (text, path) => h("button", { onclick: reporting((event) => download(event.target, path())) }, text);
  const offer = (title, text, ...controls) => h("div.offer", {}, h("h3", {}, title), h("p.muted", {}, text), h("div.controls", {}, controls));
  return h(
    "section.panel",
    {},
    h("h2", {}, "Download"),
    h(
      "div.offers",
      {},
      offer("Mentions", "A spreadsheet of all that people and the model found, a row for each.", button("Download mentions", () => "mentions")),
      offer("Labels", "The texts with people's answers only.", button("Download labels", () => `labels?format=${encodeURIComponent(format.value)}`), format),
      offer(
        "Model",
        "A tagger trained on every answer, for “alframe predict”.",
        button("Download model", () => "model"),
        hasStudent && button("Download fast model", () => "fast-model"),
      ),
    ),
  );
}
