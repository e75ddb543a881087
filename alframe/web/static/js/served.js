// Starts the page of a served model, which tags dropped files and typed text.

import { html, useLayoutEffect, useState } from "./html.js";
import { WholeText } from "./parts/found.js";
import { keepDrawn, PlainFrame } from "./parts/frame.js";
import { Heading, Panel, Swatch } from "./parts/lists.js";
import { NewDocuments } from "./parts/new-documents.js";
import { follow, onRoute } from "./state/route.js";
import { request } from "./state/server.js";
import { state, update } from "./state/store.js";
import { count } from "./words.js";

const PAUSE_MS = 200; // without typing
const POLL_MS = 5000; // a project's labels may change

const ask = async (path, body) => (await request(`../${path}`, body && { method: "POST", body: JSON.stringify(body) })).json();

function Trial() {
  const [text, setText] = useState("");
  const [tagged, setTagged] = useState(null);
  useLayoutEffect(() => {
    let isWanted = true;
    const tag = () =>
      ask("tag", { texts: [text.toWellFormed()] }).then(
        ({ documents: [{ spans }], notice }) => isWanted && setTagged({ text, spans, notice }),
        ({ message }) => isWanted && setTagged({ fault: message }),
      );
    const timer = setTimeout(text.trim() ? tag : () => setTagged(null), PAUSE_MS);
    return () => ((isWanted = false), clearTimeout(timer));
  }, [text]);
  const spans = tagged?.spans?.map((span) => ({ ...span, says: Object.values(span.attributes ?? {}).join(", ") }));
  return html`<${Panel} title="Or try a text">
    <div class="field"><label>
      <span class="muted">Type or paste it here. It is tagged as you write.</span>
      <textarea rows="4" dir="auto" value=${text} onInput=${({ target }) => setText(target.value)} />
    </label></div>
    <p role="status" class=${tagged?.fault ? "bad" : "muted small"}>
      ${tagged?.fault ?? (spans && `${count(spans.length, "mention")}. ${tagged.notice ?? ""}`.trim())}
    </p>
    ${spans && html`<${WholeText} id="tagged" text=${tagged.text} spans=${spans} />`}
  <//>`;
}

keepDrawn(() => html`<${PlainFrame}>${state.project && html`<div class="stack">
  <${Heading} title="Tag documents">
    ${state.project.labels.length ? "This model finds" : "There is no model yet."}
    ${state.project.labels.map((label) => html` <${Swatch} label=${label} />`)}
  <//>
  <${NewDocuments} />
  <${Trial} />
  <p class="muted small">
    Programs send <code>{"texts": ["…"]}</code> to <code>POST /tag</code>. See the <a href="openapi.json">OpenAPI description</a>.
  </p>
</div>`}<//>`);

async function poll() {
  await ask("health").then(({ labels, has_spans }) => {
    update({ project: { id: "served", labels: labels.map((name, at) => ({ id: at + 1, name })), merged: {}, has_spans } });
  }, () => {});
  setTimeout(poll, POLL_MS);
}

onRoute(({ params }) => update({ route: { view: "new", params } }));
follow();
poll();
