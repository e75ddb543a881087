// A question about a span's attribute, or about how two spans are related. One key answers it.

import { useKeys } from "../editor/keys.js";
import { Passage } from "../editor/passage.js";
import { classes, html, useLayoutEffect } from "../html.js";
import { keepFocus } from "../parts/frame.js";
import { DocumentLink } from "../parts/lists.js";
import { showGuidelines } from "../parts/notes.js";
import { Status } from "../parts/status.js";
import { answerFact, correctMarks, isFactReady, skipFact } from "../state/facts.js";
import { goBack, goOn } from "../state/question.js";
import { Text } from "../text/text.js";
import { listed } from "../words.js";
import { Kinds, RunBar } from "./label-words.js";

const REASONS = {
  audit: "This random question tests the model, so nothing is suggested.",
  "second-opinion": "Several people answer this. Nobody sees another's answer.",
  review: "A model that was not taught this answer disagrees with it.",
  dispute: "People differ here.",
  history: "This was answered before. Keep it, or change it.",
};

const asked = ({ attribute, words }) =>
  attribute ? `${words[0]}: which ${attribute}?` : `How are ${words[0]} and ${words[1]} related here?`;

export function FactQuestion({ fact, shownAt, isLoading }) {
  const text = new Text(fact);
  const usual = fact.options.find((option) => option.given) ?? fact.options.find((option) => option.suggested);
  // The second click of a double click was meant for the question before.
  const once = (act) => (event) => event.detail < 2 && isFactReady() && act();
  const choose = (option) => once(() => answerFact(option));
  const isKept = usual?.given && fact.how === "history";
  const accept = usual && (isKept ? once(goOn) : choose(usual));
  const keys = {
    ...Object.fromEntries(fact.options.slice(0, 9).map((option, index) => [index + 1, choose(option)])),
    ...{ Enter: accept, " ": accept, s: once(skipFact), w: once(correctMarks), u: goBack, g: showGuidelines },
  };
  useKeys((key) => keys[key]);
  useLayoutEffect(() => scrollTo(0, 0), [shownAt]);
  const option = (each, index) => html`<button
    class=${classes("fact-option", each === usual && "usual")}
    onClick=${choose(each)}
  >
    ${index < 9 && html`<kbd>${index + 1}</kbd>`}
    <bdi>${each.words}</bdi>
    <span class="small muted">
      ${each.given ? "answered" : each.suggested ? "suggested" : each.people.length > 0 && listed(each.people)}
    </span>
  </button>`;
  const context = (side, within) =>
    html`<div class="context ${side}" tabindex=${within.start < within.end ? 0 : undefined}>
      <p class="passage" dir=${text.direction(within)}>${text.slice(within)}</p>
    </div>`;
  return html`<div class="fact" onMouseDown=${keepFocus}>
    <section class="stage" data-how=${fact.how} aria-busy=${Boolean(isLoading)}>
      <${RunBar} card=${fact} />
      <div class="prompt">
        <h1 dir="auto">${fact.how === "audit" && html`<span class="badge">Test question</span>`}${asked(fact)}</h1>
        <p class="small">
          ${REASONS[fact.how]} ${fact.spans.some((span) => span.guess) && "Answering confirms the dashed marks."}
        </p>
      </div>
      <div class="reading">
        ${context("before", { start: text.start, end: fact.start })}
        <div class="area">
          <p class="passage" dir=${text.direction(fact)}>
            <${Passage} text=${text} within=${{ start: fact.start, end: fact.end }} spans=${fact.spans} />
          </p>
        </div>
        ${context("after", { start: fact.end, end: text.end })}
      </div>
      <div class="fact-options" role="group" aria-label="Answers">${fact.options.map(option)}</div>
      <div class="origin">
        <${DocumentLink} row=${fact} />
        <button class="slim quiet" onClick=${showGuidelines}>Guidelines <kbd>G</kbd></button>
      </div>
      <div class="actions">
        ${usual && html`<button class="primary" id="accept" onClick=${accept}>
          ${isKept ? "Keep" : "Accept"} <kbd>Enter</kbd>
        </button>`}
        <button onClick=${keys.s}>Skip <kbd>S</kbd></button>
        <button onClick=${keys.w}>A mark is wrong <kbd>W</kbd></button>
        <span class="gap" />
        <${Kinds} />
        <button class="quiet" onClick=${goBack}>Back <kbd>U</kbd></button>
      </div>
    </section>
    <${Status} />
  </div>`;
}
