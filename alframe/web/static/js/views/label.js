// The Label view: one question at a time.

import { isReversed, useEditorKeys } from "../editor/keys.js";
import { Palette } from "../editor/palette.js";
import { disputedShades, Passage } from "../editor/passage.js";
import { press } from "../editor/pointer.js";
import { reveal, useRangeInSight } from "../editor/sight.js";
import { classes, html, useLayoutEffect } from "../html.js";
import { keepFocus } from "../parts/frame.js";
import { DocumentLink } from "../parts/lists.js";
import { flag, Flags, showGuidelines } from "../parts/notes.js";
import { Status } from "../parts/status.js";
import { accept, discard, edit, goBack, isChanged, isReady, openQuestion, skip, warn } from "../state/question.js";
import { state } from "../state/store.js";
import { hull, rangeOf, touching } from "../text/ranges.js";
import { Lesson, Over, Prompt, RunBar, Versions, VERSION_KEYS } from "./label-words.js";

const sentencesOf = ({ text, range }) => hull([range, ...touching(text.sentences, range)]);

const widen = (direction) =>
  edit((draft) => {
    const word = direction > 0 ? draft.text.after(draft.range.end) : draft.text.before(draft.range.start);
    return word ? draft.withRange(hull([draft.range, word])) : draft;
  });

// The sentence in large type, between the text that comes before and after it. Marks may reach into that too.
function Reading({ card, draft }) {
  const { text, spans, range, selection, task } = draft;
  const middle = sentencesOf(draft);
  const shades = disputedShades(card);
  const answered = spans.filter((span) => task.spans && !span.guess);
  const context = (
    side,
    within,
  ) => html`<div class="context ${side}" tabindex=${within.start < within.end ? 0 : undefined}>
    <p class="passage" dir=${text.direction(within)}>
      <${Passage} ...${{ text, within, selection, shades }} spans=${answered} />
    </p>
  </div>`;
  return html`<div class="reading" onPointerDown=${(event) => press(event, { draft, edit, least: rangeOf(card.focus) })}>
    ${context("before", { start: text.start, end: middle.start })}
    <div class="area">
      <p class=${classes("passage", !task.spans && "tagged-words")} dir=${text.direction(middle)}>
        <${Passage}
          ...${{ text, spans, range, selection, shades }}
          within=${middle}
          canEdit=${task.spans}
          hasBrackets
        />
      </p>
    </div>
    ${context("after", { start: middle.end, end: text.end })}
  </div>`;
}

function Question({ question }) {
  const { id, card, draft, fault, isSaving, isLoading } = question;
  const wasSeen = useRangeInSight(`${id} ${question.shownAt}`, draft.range);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    for (const part of [".versions", ".area .range"]) reveal(document.querySelector(part));
  }, [question.shownAt]);
  useLayoutEffect(
    () => reveal(document.querySelector(".area :is(.selection, .chosen)")),
    [draft.selection.start, draft.selection.end],
  );

  const isUnchosen = Boolean(card.versions) && !draft.past.length;
  // The second click of a double click was meant for the question before.
  const once = (act) => (event) => event.detail < 2 && isReady() && act();
  const acceptShown = () => {
    const [gap] = draft.task.spans ? [] : draft.untagged(rangeOf(card.focus));
    if (gap) {
      edit((now) => now.select(gap));
      return warn("The selected word has no tag yet. Press a tag's number.");
    }
    if (isUnchosen) return warn("Choose a version by its letter, or mark the place yourself.");
    return wasSeen() ? accept() : warn("There is more between the brackets. Read on, then accept.");
  };
  const choose = (spans) =>
    once(() => {
      edit((now) => now.fill(spans));
      accept();
    });
  const versionKeys = (card.versions ?? []).map(({ spans }, index) => [VERSION_KEYS[index], choose(spans)]);
  const flagIt = () => flag(card.document, draft.range, draft.text.slice(draft.range));
  const undo = () => edit((now) => now.takeBack());
  useEditorKeys(
    { draft, edit },
    {
      Enter: once(acceptShown),
      " ": once(acceptShown),
      s: once(skip),
      u: goBack,
      z: undo,
      f: flagIt,
      g: showGuidelines,
      w: () => edit((now) => now.withRange(sentencesOf(now))),
      "[": () => widen(isReversed(draft) ? 1 : -1),
      "]": () => widen(isReversed(draft) ? -1 : 1),
      ...Object.fromEntries(versionKeys),
    },
  );

  const main = card.stands && !isChanged() ? "Keep" : "Accept";
  return html`<div class="editor" onMouseDown=${keepFocus}>
    <section class="stage" data-how=${card.how} aria-busy=${Boolean(isSaving || isLoading)}>
      <${RunBar} card=${card} />
      <${Prompt} card=${card} draft=${draft} />
      <${Lesson} card=${card} />
      <${Reading} card=${card} draft=${draft} />
      <${Versions} card=${card} draft=${draft} choose=${choose} />
      <div class="origin">
        <${DocumentLink} row=${card} />
        <button class="slim quiet" onClick=${showGuidelines}>Guidelines <kbd>G</kbd></button>
        <button class="slim quiet" onClick=${flagIt}>Flag <kbd>F</kbd></button>
      </div>
      <${Flags} flags=${card.flags} />
      <div class="actions">
        ${fault && html`<p class="bad" role="alert">${fault}</p>`}
        <button class=${classes(!isUnchosen && "primary")} id="accept" onClick=${once(acceptShown)}>
          ${main} <kbd>Enter</kbd>
        </button>
        <button onClick=${once(skip)}>Skip <kbd>S</kbd></button>
        ${isSaving && html`<span class="muted late" role="status">Saving…</span>`}
        <span class="gap" />
        ${isChanged() && html`<button class="quiet" onClick=${discard}>Discard</button>`}
        <button class="quiet" disabled=${!draft.past.length} onClick=${undo}>Undo <kbd>Z</kbd></button>
        <button class="quiet" onClick=${goBack}>Back <kbd>U</kbd></button>
      </div>
    </section>
    <${Palette} draft=${draft} edit=${edit} />
    <${Status} />
  </div>`;
}

export function Label() {
  const { question } = state;
  if (question?.draft) return html`<${Question} question=${question} />`;
  if (question?.isWorking) return html`<p class="empty">Checking the answers…</p>`;
  if (question?.isOver) return html`<${Over} />`;
  if (!question?.fault) return html`<p class="empty late">Loading…</p>`;
  return html`<div class="empty">
    <h1>This question cannot be shown</h1>
    <p role="alert">${question.fault}</p>
    <div class="controls">
      <button onClick=${openQuestion}>Try again</button>
      <a class="button" href="#label">Go to the next question</a>
    </div>
  </div>`;
}
