// Copies of the texts with the names taken out: making them, what is likely left, and the doubts to go through.

import { html, useState } from "../html.js";
import { link } from "../state/route.js";
import { save } from "../state/saving.js";
import { post } from "../state/server.js";
import { state } from "../state/store.js";
import { count } from "../words.js";
import { Panel } from "./lists.js";
import { useLoaded } from "./loading.js";
import { Saver } from "./saver.js";

const AIMS = [0.9, 0.95, 0.98, 0.99];
const DAY_MS = 86_400_000; // the encoder reads every word
const LISTS = { always: "Always remove", never: "Never remove" };

const list = (names, remove) => save("a list for the copies", "screen/redaction/names", { names, remove });

const Choices = ({ names, onDone = () => {} }) =>
  Object.entries(LISTS).map(([remove, title]) => html`
    <button class="slim" disabled=${!names.length} onClick=${() => (list(names, remove), onDone())}>${title}</button>`);

function Lists({ listed }) {
  const [typed, setTyped] = useState("");
  const names = typed.split("\n").map((name) => name.trim()).filter(Boolean);
  const named = (remove) => Object.keys(listed).filter((name) => listed[name] === remove);
  return html`<details>
    <summary>Your lists: ${named("always").length} always removed, ${named("never").length} never</summary>
    <div class="stack tight">
      <div class="field"><label>
        <span>Names, one on each line</span>
        <textarea rows="3" dir="auto" value=${typed} onInput=${({ target }) => setTyped(target.value)} />
      </label></div>
      <div class="controls"><${Choices} names=${names} onDone=${() => setTyped("")} /></div>
      ${Object.entries(LISTS).map(([remove, title]) => named(remove).length > 0 && html`<div class="controls small">
        ${title}:
        ${named(remove).map((name) => html`<button class="slim quiet" aria-label="Take ${name} off the list"
          onClick=${() => list([name], null)}><bdi>${name}</bdi> ×</button>`)}
      </div>`)}
    </div>
  </details>`;
}

const Labels = ({ staying }) => html`<div class="controls" role="group" aria-label="The labels to take out">
  Take out
  ${state.project.labels.map(({ id, name }) => html`<label class="controls" key=${id}>
    <input type="checkbox" checked=${!staying.includes(name)}
      onChange=${({ target }) => save("a label for the copies", "screen/redaction/label", { label: id, goes: target.checked })} />
    <bdi>${name}</bdi>
  </label>`)}
</div>`;

const Doubts = ({ doubts }) => doubts.length > 0 && html`<details open id="doubts">
  <summary>The most doubtful words that were left in. Go through these first.</summary>
  <div class="stack">${doubts.map(({ text, file, context }) => html`<div class="stack tight" key=${text}>
    <div class="controls">
      <a href=${link("search", { q: text })}><bdi>${text}</bdi></a>
      <${Choices} names=${[text]} />
    </div>
    <p class="small muted">${file}: <bdi>${context}</bdi></p>
  </div>`)}</div>
</details>`;

function Made({ made, listed, isAsChosen }) {
  const isCurrent = made.is_current && isAsChosen;
  return html`
    <div class="stack tight" role="status">
      <p>${count(made.texts, "text")}, with ${count(made.removed, "placeholder")}.</p>
      ${made.lines.map((line) => html`<p class=${line.startsWith(" ") && "small muted"}>${line.replaceAll("`", "")}</p>`)}
      ${!isCurrent && html`<p class="caution">Something has changed since. Make the copies again.</p>`}
    </div>
    ${isCurrent && html`<div class="controls">
      <${Saver} what="copies" primary>Download the copies<//>
      ${made.pseudonyms && html`<${Saver} what="real-names">The real names, not for sharing<//>`}
    </div>`}
    <${Doubts} doubts=${made.doubts.filter(({ text }) => !Object.hasOwn(listed, text))} />`;
}

export function Redaction() {
  const { data, reload } = useLoaded("screen/redaction");
  const [chosen, setChosen] = useState({});
  const [work, setWork] = useState({});
  if (!data) return null;
  const { made, listed, staying } = data;
  const { recall, pseudonyms } = { recall: 0.98, pseudonyms: false, ...made, ...chosen };
  const make = () => {
    setWork({ isBusy: true });
    post("screen/redaction", { recall, pseudonyms }, DAY_MS)
      .then(() => setWork({}), ({ message }) => setWork({ fault: `No copies were made. ${message}` }))
      .finally(reload);
  };
  const isAsChosen = made?.recall === recall && made.pseudonyms === pseudonyms;
  return html`<${Panel} title="Copies with the names taken out" id="redaction">
    <p class="muted">
      Each text as a plain file, without these labels, web and e-mail addresses, and long numbers. People's names go only
      if you have taught a label for them. This does not make a text anonymous in law.
    </p>
    <${Labels} staying=${staying} />
    <label class="controls">Aim to cover
      <select value=${recall} onChange=${({ target }) => setChosen({ ...chosen, recall: Number(target.value) })}>
        ${AIMS.map((aim) => html`<option value=${aim}>${Math.round(100 * aim)}% of the names</option>`)}
      </select>
    </label>
    <label class="controls">
      <input type="checkbox" checked=${pseudonyms}
        onChange=${({ target }) => setChosen({ ...chosen, pseudonyms: target.checked })} />
      Give each name a number, as in [PER 3]
    </label>
    <${Lists} listed=${listed} />
    <div class="controls">
      <button disabled=${work.isBusy} onClick=${make}>${work.isBusy ? "Making the copies…" : "Make the copies"}</button>
    </div>
    ${work.fault && html`<p class="bad" role="alert">${work.fault}</p>`}
    ${made && !work.isBusy && html`<${Made} ...${{ made, listed, isAsChosen }} />`}
  <//>`;
}
