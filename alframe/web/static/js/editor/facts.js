// In a document: what is said of the marks in the open sentence, or of the chosen mark alone.

import { html, useState } from "../html.js";
import { useLoaded } from "../parts/loading.js";
import { saveFact } from "../state/facts.js";
import { catchUp } from "../state/reading.js";
import { get } from "../state/server.js";

export const focusFacts = () => document.querySelector("#facts :is(button, input)")?.focus();

function Identifier({ item, choose }) {
  const [names, setNames] = useState([]);
  const list = `names-${item.marks[0].join("-")}`;
  const search = async ({ target }) => {
    const q = target.value;
    const reply = await get("screen/identifiers", { label: item.marks[0][2], q }).catch(() => ({ names: [] }));
    if (target.value === q) setNames(reply.names);
  };
  return html`<div>
    <bdi>${item.words[0]}</bdi>
    <input
      key=${item.identifier}
      list=${list}
      aria-label="Identifier of ${item.words[0]}"
      placeholder="Identifier: search by name"
      maxlength="100"
      autocomplete="off"
      defaultValue=${item.identifier}
      onInput=${search}
      onChange=${({ target }) => choose({ ...item, attribute: "identifier" }, { value: target.value })}
    />
    <datalist id=${list}>${names.map(([name, value]) => html`<option value=${value}>${name}</option>`)}</datalist>
  </div>`;
}

const Options = ({ item, choose }) => html`<div role="group" aria-label=${item.words.join(" and ")}>
  ${item.attribute && html`<bdi>${item.words[0]}, ${item.attribute}</bdi>`}
  ${item.options.map(({ words, value, is_reversed, given, people }) => html`<button
    class="slim"
    aria-pressed=${given}
    onClick=${() => given || choose(item, { value, is_reversed })}
  >
    <bdi>${words}</bdi>${people.length > 0 && ` (${people.join(", ")})`}
  </button>`)}
</div>`;

export function SentenceFacts({ document, draft: { range, chosen } }) {
  const { data, isStale } = useLoaded("screen/facts", { document, ...range });
  if (!data || isStale) return null;
  const isShown = ({ marks }) => !chosen || marks.some(([start, end]) => start === chosen.start && end === chosen.end);
  const choose = async (item, choice) =>
    (await saveFact({ ...item, document }, { ...choice, how: "document", seen: data.seen })) && catchUp();
  const rows = (items, Row) =>
    items.filter(isShown).map((item) => html`<${Row} key=${[item.marks, item.attribute].join()} ...${{ item, choose }} />`);
  const all = [...rows(data.items, Options), ...rows(data.identified, Identifier)];
  const leave = (event) => event.key === "Escape" && event.target.blur();
  return (
    all.length > 0 &&
    html`<div id="facts" role="group" aria-label="Facts of this sentence" onKeyDown=${leave}>
      <kbd title="Press R to come here, Tab to move, and Esc to leave">R</kbd>
      <div>${all}</div>
    </div>`
  );
}
