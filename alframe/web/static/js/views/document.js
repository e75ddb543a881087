// One document, labelled in place.

import { Editor, hasGaps } from "../editor/editor.js";
import { focusFacts, SentenceFacts } from "../editor/facts.js";
import { ifInSight } from "../editor/keys.js";
import { Sheet, usePlace } from "../editor/sheet.js";
import { cursor, useRangeInSight } from "../editor/sight.js";
import { classes, html, useEffect, useLayoutEffect } from "../html.js";
import { confirm, Meter, questionAt } from "../parts/lists.js";
import { flag, showGuidelines } from "../parts/notes.js";
import { Remove } from "../parts/removal.js";
import * as reading from "../state/reading.js";
import { follow, go, link } from "../state/route.js";
import { waiting } from "../state/saving.js";
import { state } from "../state/store.js";
import { rangeOf, touching } from "../text/ranges.js";
import { count, listed, number, percent } from "../words.js";

const NEWS_MS = 1000;

function askToFinish() {
  const { draft } = state.reading;
  const done = (withSuggestions) => async () =>
    (await reading.finish({ withSuggestions })) && state.route.params.turn && go(link("label"));
  const open = draft.spans.filter((span) => span.guess).length;
  const text = draft.task.spans
    ? "Every word with no mark will count as none of your labels."
    : "Words with no tag stay unknown.";
  if (!open) return confirm("Mark this document as done?", text, { "Mark as done": done(false) });
  confirm(
    "Mark this document as done?",
    `It has ${count(open, "dashed suggestion")} that you have not confirmed. ${text}`,
    {
      "Keep the suggestions": done(true),
      "Drop the suggestions": done(false),
    },
  );
}

// Someone who only checks the suggestions would have the sentences without any stored as having nothing.
function finish() {
  const { sheet, draft } = state.reading;
  const passed = reading.unaided().filter((sentence) => !touching(draft.spans, sentence).length);
  if (sheet.done) return;
  if (!passed.length) return askToFinish();
  confirm(
    "Have you read the dotted sentences?",
    `The model suggests nothing in them, and you have left ${count(passed.length, "such sentence")} without a mark.`,
    {
      "Show me": () => reading.moveTo(passed[0].start),
      "There is nothing to mark": askToFinish,
    },
  );
}

function Suggestions({ sheet }) {
  const isShared = sheet.hidden.length > 0;
  if (sheet.unaided.length === sheet.sentences.length) {
    return isShared
      ? "Several people label this, so you see no suggestions and only your own marks."
      : "This text tests the model, so nothing is suggested.";
  }
  const dotted = html` <span class="unaided">Dotted sentences</span> get none:
    ${isShared ? " they test the model, or go blind to several people." : " they test the model."}`;
  return html`<mark class="guess sample">Dashed marks</mark> are suggestions.${reading.unaided().length > 0 && dotted}`;
}

function nextAfter({ after }) {
  if (state.route.params.turn) return link("label");
  return after === null ? null : link("document", { id: after });
}

function Turning({ sheet: { rank, before, after } }) {
  const turn = (id, sign, name) =>
    id !== null &&
    html`<a class="button slim quiet" href=${link("document", { id })} aria-label=${name} title=${name}>${sign}</a>`;
  return html`<span class="turning small muted">
    ${turn(before, "‹", "The document before")}
    ${number(rank + 1)} of ${number(state.project.documents)}
    ${turn(after, "›", "The document after")}
  </span>`;
}

function Differences({ sheet: { document, disputed } }) {
  return (
    disputed.length > 0 &&
    html`<p class="small">
    People differ on <span class="disputed">${count(disputed.length, "place")}</span>.${" "}
    <a href=${questionAt({ document, ...rangeOf(disputed[0]) }, "dispute")}>
      Settle ${disputed.length > 1 ? "the first" : "it"}
    </a>
  </p>`
  );
}

function Open({ sheet, draft, known, past, series, changedBy, warning }) {
  const { selection, text } = draft;
  const wasSeen = useRangeInSight(series, draft.range);
  useLayoutEffect(
    () => (selection.start > text.words[0].start ? cursor()?.scrollIntoView({ block: "center" }) : scrollTo(0, 0)),
    [series],
  );
  usePlace(draft);
  useEffect(() => {
    const timer = setTimeout(reading.catchUp, NEWS_MS);
    return () => clearTimeout(timer);
  }, [state.project.revision, state.project.model.behind === 0]);

  // Nobody confirms a text whose labels are no longer those on their screen.
  const showChanges = () => reading.catchUp({ shows: true });
  const markDone = changedBy ? showChanges : finish;
  const confirmShown = (event) => {
    if (changedBy) showChanges();
    else if (event.detail < 2 && reading.isRead() && wasSeen() && !hasGaps(draft, reading)) reading.confirmSentence();
  };
  const keep = () => ifInSight({ draft, edit: reading.edit }, reading.keepSuggestion);
  const flagIt = () => flag(sheet.document, draft, () => reading.catchUp());
  const keys = { Enter: confirmShown, a: keep, u: reading.takeBack, d: markDone, f: flagIt, r: focusFacts };
  const share = text.sentences.filter(reading.isConfirmed).length / text.sentences.length;
  const isSaving = waiting().some(({ what }) => what);
  const buttons = html`
    ${state.project.has_facts && html`<${SentenceFacts} document=${sheet.document} draft=${draft} />`}
    ${changedBy && html`<p class="caution controls" role="alert">
      <span>This document was changed ${changedBy.length ? `by ${listed(changedBy)}` : "elsewhere"}.</span>
      <button class="slim" onClick=${showChanges}>Show the changes</button>
    </p>`}
    ${sheet.done ? html`
      <a class="button primary" href=${nextAfter(sheet) ?? "#documents"}>
        ${nextAfter(sheet) ? "Next document" : "All documents"}
      </a>
      <button onClick=${reading.reopen}>Reopen</button>` : html`
      <button class="primary" onClick=${confirmShown}>Confirm sentence <kbd>Enter</kbd></button>
      <button onClick=${markDone}>Done <kbd>D</kbd></button>`}
    <span class="share small muted"><${Meter} share=${share} name="Sentences confirmed" /> ${percent(share)}%</span>
    <span class=${classes("small muted", isSaving && "late")} id="saved">
      ${isSaving ? "Saving…" : past.length > 0 && "Saved"}
    </span>
    <span class="gap" />
    <button class="quiet" onClick=${flagIt}>Flag <kbd>F</kbd></button>`;
  return html`<${Editor} ...${{ model: reading, draft, past, warning, keys, buttons }}>
    <div class="prompt">
      <div class="heading">
        <h1><bdi>${sheet.name}</bdi>${sheet.done && html`<span class="badge">Done</span>`}</h1>
        <span class="gap" />
        ${!state.route.params.turn && html`<${Turning} sheet=${sheet} />`}
        <${Remove} text=${sheet} />
        <button class="slim quiet" onClick=${showGuidelines}>Guidelines <kbd>G</kbd></button>
      </div>
      <p class="small">
        Marks are saved as you make them. Grey text is not confirmed yet. <${Suggestions} sheet=${sheet} />
      </p>
      <${Differences} sheet=${sheet} />
    </div>
    <${Sheet} ...${{ sheet, draft, known }} />
  <//>`;
}

export function Document() {
  const { sheet, draft, fault, series } = state.reading ?? {};
  if (draft) return html`<${Open} key=${series} ...${state.reading} />`;
  if (!sheet && !fault) return html`<p class="empty late">Loading…</p>`;
  return html`<div class="empty">
    <h1>${fault ? "This document cannot be shown" : "This document has no words"}</h1>
    ${fault && html`<p role="alert">${fault}</p><button onClick=${follow}>Try again</button>`}
    <a href="#documents">All documents</a>
  </div>`;
}
