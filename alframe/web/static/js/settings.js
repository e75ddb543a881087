// Labels, the recipe and the audit's share.

import { get, post } from "./api.js";
import { fill, h, select } from "./dom.js";
import { colourOf } from "./labels.js";
import { heading } from "./listing.js";
import { clearNotice, reporting } from "./notice.js";
import { refresh } from "./session.js";

const field = (name, control) => h("label.field", {}, h("span.muted", {}, name), control);

async function save(path, body) {
  await post(path, body);
  await refresh();
  clearNotice();
}

// Each field is saved as it is left, so that nothing typed is lost by moving on.
function labelForm(label, others, redraw) {
  const saved = h("span.saved", { role: "status" });
  let writing = Promise.resolve();
  const change = (changes) => () => {
    writing = writing.then(reporting(async () => {
      const body = changes();
      await save("labels", { label: label.name, ...body });
      label.name = body.name?.trim() ?? label.name;
      fill(saved, "✓ Saved");
    }));
  };
  const name = h("input", { value: label.name, maxLength: 100, dir: "auto", onchange: change(() => ({ name: name.value })) });
  const definition = h("textarea", { value: label.definition, dir: "auto", onchange: change(() => ({ definition: definition.value })) });
  const words = h("textarea", { value: label.words.join("\n"), dir: "auto", onchange: change(() => ({ words: words.value.split("\n") })) });
  const merge = select(`Merge ${label.name} into`, [["", "Merge into…"], ...others.map((other, i) => [i, other.name])], "", reporting(async () => {
    const into = others[merge.value].name;
    merge.value = "";
    if (!confirm(`Turn every “${label.name}” into “${into}”? This cannot be undone.`)) return;
    await save("labels", { label: label.name, merge_into: into });
    await redraw();
  }));
  return h(
    "div.label-form",
    { style: colourOf(label.id), oninput: () => fill(saved) },
    h("div", {}, field("Name", name), h("div.controls", {}, others.length > 0 && merge, saved)),
    field("Definition", definition),
    field("Word list, one a line", words),
  );
}

export async function settingsView(main) {
  const { labels, recipe, recipes, audit_every: auditEvery } = await get("settings");
  const redraw = () => settingsView(main);
  const name = h("input", { required: true, maxLength: 100, dir: "auto", ariaLabel: "New label", placeholder: "A new label" });
  const add = reporting(async (event) => {
    event.preventDefault();
    await save("labels", { name: name.value });
    await redraw();
  });
  const setting = (key, convert) => reporting((event) => save("settings", { [key]: convert(event.target.value) }).finally(redraw));
  const names = [...new Set([recipe, ...recipes.map((entry) => entry.name)])].sort();
  const shares = [...new Set([0, 3, 6, 12, auditEvery])].map((every) => [every, every ? `One question in ${every}` : "None"]);
  fill(
    main,
    heading("Settings", "They hold for everyone in the project. No change here loses an answer."),
    h(
      "section.panel",
      {},
      h("h2", {}, "Labels"),
      labels.map((label) => labelForm(label, labels.filter((other) => other !== label), redraw)),
      h("form.controls", { onsubmit: add }, name, h("button", {}, "Add"), h("span.muted", {}, "Earlier answers will say nothing about it.")),
    ),
    h(
      "div.columns",
      {},
      h(
        "section.panel",
        {},
        h("h2", {}, "Recipe"),
        select("Recipe", names.map((entry) => [entry, entry]), recipe, setting("recipe", String)),
        h("p.muted", {}, recipes.find((entry) => entry.name === recipe)?.help),
      ),
      h(
        "section.panel",
        {},
        h("h2", {}, "Audit sentences"),
        select("Audit sentences", shares, auditEvery, setting("audit_every", Number)),
        h("p.muted", {}, "They measure the model. More of them give a narrower estimate, sooner."),
      ),
    ),
  );
}
