// What the Label view says around a question: what to do, why it was asked, and what others made of it.

import { useKeys } from "../editor/keys.js";
import { Passage } from "../editor/passage.js";
import { html } from "../html.js";
import { Status } from "../parts/status.js";
import { labelOf } from "../state/labels.js";
import { goBack } from "../state/question.js";
import { go, here, link } from "../state/route.js";
import { state } from "../state/store.js";
import { clipped, hull } from "../text/ranges.js";
import { either, listed, number } from "../words.js";

export const VERSION_KEYS = [..."abcdehikmn"];
const LESSON_ANSWERS = 3;
const NAMED_LABELS = 5;
const NEARBY_CHARACTERS = 16;

const RUNS = {
  search: ["Going through a search", "Every place is answered"],
  review: ["Checking likely slips", "No likely slips are left"],
  disputes: ["Settling differences", "No differences are left"],
  audit: ["Labelling test sentences", "No test sentences are left"],
  finish: ["Finishing sentences", "Every started sentence is finished"],
  spans: ["Marking only", "Nothing is left to mark"],
  facts: ["Attributes and relations only", "Nothing is left to ask about the marks so far"],
  "fact-review": ["Checking likely slips", "No likely slips are left"],
  "fact-disputes": ["Settling differences", "No differences are left"],
};

const REASONS = {
  starter: "The model is still getting its questions ready.",
  browse: "Only what is between the brackets is saved.",
  dispute: "Press a version's letter, or mark the place yourself.",
  finish: "Only part of this sentence was labelled.",
  audit: "This random sentence tests the model, so nothing is suggested.",
  review: "A model that was not taught this answer disagrees with it.",
  search: "Only what is between the brackets is saved.",
};

function task({ card, draft }) {
  if (card.versions) return "People differ here. Which is right?";
  if (card.skipped) return "You skipped this. It stays skipped unless you answer it.";
  if (card.replaces)
    return card.author === state.person
      ? "Your earlier answer. Keep it, or change it."
      : `The answer by ${card.author}. Keep it, or change it.`;
  if (card.how === "review") return "Is this answer right? Accept it, or correct it.";
  if (!draft.task.spans) return "Give each word between the brackets its tag.";
  const names = card.labels.map((id) => labelOf(id)?.name).filter(Boolean);
  return `Mark every ${names.length > NAMED_LABELS ? "mention of your labels" : either(names)} between the brackets.`;
}

export function Prompt({ card, draft, isTrained, isCaughtUp }) {
  const reason = card.how === "model" ? isTrained && "The model expects to learn most here." : REASONS[card.how];
  const notes = [
    !card.replaces && reason,
    isCaughtUp && "The marks here were changed since you began, and are shown with your edits.",
    card.is_test &&
      ["search", "browse", "finish"].includes(card.how) &&
      "This sentence tests the model, so the model suggests nothing.",
    card.blind && "Several people label this. Nobody sees another's answer.",
    card.holder && `${card.holder} has this sentence open too.`,
    card.changed_by?.length && `${listed(card.changed_by)} changed it since; this is how it stands now.`,
  ];
  return html`<div class="prompt">
    <h1>${card.how === "audit" && html`<span class="badge">Test sentence</span>`}${task({ card, draft })}</h1>
    <p class="small">${notes.filter(Boolean).join(" ")}</p>
  </div>`;
}

export function Lesson({ card }) {
  if (card.given >= LESSON_ANSWERS || card.versions) return null;
  const marking = state.project.has_spans
    ? html`<b>Choose a label</b>, then click a word or drag over several.`
    : html`<b>Press a tag's number</b> to tag the selected word.`;
  return html`<ol class="lesson">
    <li><span>${marking}</span></li>
    <li>
      <span>
        A <mark class="guess sample">dashed mark</mark> is a suggestion. Leave it if it is right, or change it.
      </span>
    </li>
    <li>
      <span><b>Accept</b> when all is right${state.project.has_spans && ", even if there is nothing to mark"}.</span>
    </li>
  </ol>`;
}

export function RunBar({ card }) {
  const { run, q } = state.route.params;
  if (card.back) {
    return html`<div class="run-bar">
      <span>${number(card.back)} back</span>
      <a href=${here({ back: null })}>Return to the open question</a>
    </div>`;
  }
  return (
    RUNS[run] &&
    html`<div class="run-bar">
    <span>${RUNS[run][0]}${q && html` for “<bdi>${q}</bdi>”`}${card.left > 0 && ` · ${number(card.left)} left`}</span>
    <a href="#label">Back to the usual questions</a>
  </div>`
  );
}

// Which kind of question to get.
export function Kinds() {
  const { topics } = state.project;
  const { run, topic, ...others } = state.route.params;
  if (!topics.length || Object.keys(others).length || ![undefined, "spans", "facts"].includes(run)) return null;
  const kinds = [
    ["All questions", {}],
    ["Marks", { run: "spans" }],
    ...(topics.length > 1 ? [["Attributes and relations", { run: "facts" }]] : []),
    ...topics.map(({ name }) => [name, { run: "facts", topic: name }]),
  ];
  const onChange = ({ target }) => {
    target.blur();
    go(target.value);
  };
  return html`<select class="slim" aria-label="Kind of question" value=${link("label", { run, topic })} onChange=${onChange}>
    ${kinds.map(([words, params]) => html`<option value=${link("label", params)}>${words}</option>`)}
  </select>`;
}

const whose = (people, spans) =>
  people.length ? `${listed(people)}${spans.length ? "" : ": nothing"}` : "Nothing to mark";

// Each person's version of a dispute, or the model's version of a likely slip.
export function Versions({ card, draft: { text }, choose }) {
  const near = { start: card.start - NEARBY_CHARACTERS, end: card.end + NEARBY_CHARACTERS };
  const sentence = hull([card, text.sentenceAt(card.start)]);
  const [within] = clipped(
    [hull(text.words.filter((word) => near.start < word.end && word.start < near.end))],
    sentence,
  );
  const drawn = (spans) => html`<span class="passage" dir=${text.direction(within)}>
    <${Passage} ...${{ text, within, spans }} range=${{ start: card.start, end: card.end }} />
  </span>`;
  if (card.model)
    return html`<div class="versions"><div class="version"><b>The model would say</b>${drawn(card.model)}</div></div>`;
  return (
    card.versions &&
    html`<div class="versions">
    ${card.versions.map(({ people, spans }, index) => html`<button class="version" onClick=${choose(spans)}>
      <b>${VERSION_KEYS[index] && html`<kbd>${VERSION_KEYS[index].toUpperCase()}</kbd>`} ${whose(people, spans)}</b>
      ${drawn(spans)}
    </button>`)}
  </div>`
  );
}

export function Over() {
  const { run, skip } = state.route.params;
  useKeys((key) => key === "u" && goBack);
  if (!state.project.documents)
    return html`<div class="empty">
      <h1>This project has no texts yet</h1>
      <a class="button primary" href="#files">Add documents</a>
    </div>`;
  return html`<div class="empty" id="over">
    <h1>${skip ? "That was the last one" : (RUNS[run]?.[1] ?? "Nothing is left to ask")}</h1>
    <p>${run ? "Your answers are saved." : "Every sentence is answered, skipped, or open on someone else's screen."}</p>
    <div class="controls">
      <a class="button primary" href=${run ? "#label" : "#results"}>
        ${run ? "Back to the usual questions" : "See the results"}
      </a>
      ${skip && html`<a class="button" href=${here({ skip: null })}>Go through the skipped ones</a>`}
      <button onClick=${goBack}>Back <kbd>U</kbd></button>
    </div>
    <${Status} />
  </div>`;
}
