// The Label view: one question at a time.

import { Editor, hasGaps } from "../editor/editor.js";
import { isReversed } from "../editor/keys.js";
import { Passage, shadesOf } from "../editor/passage.js";
import { press } from "../editor/pointer.js";
import { reveal, useRangeInSight } from "../editor/sight.js";
import { classes, html, useLayoutEffect } from "../html.js";
import { DocumentLink } from "../parts/lists.js";
import { flag, Flags, showGuidelines } from "../parts/notes.js";
import * as question from "../state/question.js";
import { unsaved } from "../state/saving.js";
import { state } from "../state/store.js";
import { hull, rangeOf, touching } from "../text/ranges.js";
import { FactQuestion } from "./fact.js";
import { Kinds, Lesson, Over, Prompt, RunBar, Versions, VERSION_KEYS } from "./label-words.js";

const { edit, goBack, isChanged, warn } = question;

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
  const shades = shadesOf(card);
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

function Question({ id, card, draft, past, tries, warning, isLoading, shownAt }) {
  const wasSeen = useRangeInSight(`${id} ${shownAt}`, draft.range);
  useLayoutEffect(() => {
    scrollTo(0, 0);
    for (const part of [".versions", ".area .range", ".prompt"]) reveal(document.querySelector(part));
  }, [shownAt]);

  const [isAsItWas, stage] = [question.isAsItWas(), unsaved(id)?.stage];
  const isUnchosen = Boolean(card.versions) && !card.replaces && !past.length && !isChanged();
  // The second click of a double click was meant for the question before.
  const once = (act) => (event) => event.detail < 2 && question.isReady() && act();
  const answerShown = () => {
    if (hasGaps(draft, question)) return;
    if (isUnchosen) return warn("Choose a version by its letter, or mark the place yourself.");
    return wasSeen() ? question.answer() : warn("There is more between the brackets. Read on, then accept.");
  };
  const accept = once(isAsItWas ? question.goOn : answerShown);
  const choose = (spans) =>
    once(() => {
      edit((now) => now.fill(spans));
      question.answer();
    });
  const versionKeys = (card.versions ?? []).map(({ spans }, index) => [VERSION_KEYS[index], choose(spans)]);
  const isSkip = isAsItWas && card.skipped;
  const keys = {
    Enter: accept,
    " ": accept,
    a: isSkip && once(answerShown),
    f: () => flag(card.document, draft, question.showFlag),
    s: once(question.skip),
    u: goBack,
    w: () => edit((now) => now.withRange(sentencesOf(now))),
    "[": () => widen(isReversed(draft) ? 1 : -1),
    "]": () => widen(isReversed(draft) ? -1 : 1),
    ...Object.fromEntries(versionKeys),
  };
  const buttons = html`
    <button class=${classes(!isUnchosen && "primary")} id="accept" onClick=${accept}>
      ${isSkip ? "Leave it skipped" : isAsItWas ? "Keep" : "Accept"} <kbd>Enter</kbd>
    </button>
    <button onClick=${isSkip ? keys.a : keys.s}>${isSkip ? "Accept" : "Skip"} <kbd>${isSkip ? "A" : "S"}</kbd></button>
    ${stage === "waiting" && html`<span class="muted late" role="status">Saving…</span>`}
    <span class="gap" />
    ${isChanged() && html`<button class="quiet" onClick=${question.startAgain}>Discard</button>`}
    <${Kinds} />
    <button class="quiet" onClick=${goBack}>Back <kbd>U</kbd></button>`;
  return html`<${Editor}
    ...${{ model: question, draft, past, keys, buttons }}
    warning=${warning || (tries > 0 && stage === "editing" && "You changed this after accepting it. Accept it again.")}
    stage=${{ "data-how": card.how, "aria-busy": Boolean(stage === "waiting" || isLoading) }}
  >
    <${RunBar} card=${card} />
    <${Prompt} ...${state.question} />
    <${Lesson} card=${card} />
    <${Reading} card=${card} draft=${draft} />
    <${Versions} card=${card} draft=${draft} choose=${choose} />
    <div class="origin">
      <${DocumentLink} row=${card} />
      <button class="slim quiet" onClick=${showGuidelines}>Guidelines <kbd>G</kbd></button>
      <button class="slim quiet" onClick=${keys.f}>Flag <kbd>F</kbd></button>
    </div>
    <${Flags} flags=${card.flags} />
  <//>`;
}

export function Label() {
  const { draft, fact, isWorking, isOver, fault } = state.question ?? {};
  if (fact) return html`<${FactQuestion} ...${state.question} />`;
  if (draft) return html`<${Question} ...${state.question} />`;
  if (isWorking) return html`<p class="empty">Checking the answers…</p>`;
  if (isOver) return html`<${Over} />`;
  if (!fault) return html`<p class="empty late">Loading…</p>`;
  return html`<div class="empty">
    <h1>This question cannot be shown</h1>
    <p role="alert">${fault}</p>
    <div class="controls">
      <button onClick=${() => question.openQuestion()}>Try again</button>
      <a class="button" href="#label">Go to the next question</a>
    </div>
  </div>`;
}
