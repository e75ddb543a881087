// The open document. Each edit is saved at once, and says no more than the person did: that these characters have,
// or do not have, these labels. Only confirming a sentence, or finishing the document, says that the rest is nothing.

import { Draft } from "../text/draft.js";
import {
  contains,
  firstWhere,
  hull,
  joined,
  outerFirst,
  overlaps,
  rangeOf,
  touching,
  triple,
  widened,
  without,
} from "../text/ranges.js";
import { Text } from "../text/text.js";
import { labelOf, taskOf } from "./labels.js";
import { enqueue, flush, onRefusal } from "./outbox.js";
import { READING_MS } from "./question.js";
import { get, newKey, post } from "./server.js";
import { notify, state, update } from "./store.js";

const change = (changes) => update({ reading: { ...state.reading, ...changes } });
const given = (spans) => spans.filter((span) => !span.guess);

// The range is the sentence with the selection.
const following = (draft) =>
  draft.with({ range: widened(draft.text.sentenceAt(draft.selection.start), draft.spans), past: [] });

export async function openDocument() {
  const { route } = state;
  update({ reading: {} });
  try {
    await flush();
    const sheet = await get("screen/document", { document: route.params.id });
    if (state.route !== route) return;
    const text = new Text(sheet);
    const word = text.after(Number(route.params.at ?? sheet.place)) ?? text.words[0];
    const draft = word && following(new Draft(text, taskOf(), { spans: sheet.spans }).selectAt(word).unpicked());
    const known = sheet.known.map(rangeOf);
    update({
      reading: { sheet, draft, known, series: newKey(), edits: 0, past: [], shownTo: 0, editedAt: performance.now() },
    });
  } catch (error) {
    if (state.route === route) update({ reading: { fault: error.message } });
  }
}

onRefusal(() => state.route.view === "document" && openDocument());

function say(draft, { range, labels = state.reading.sheet.labels, known = state.reading.known, finishes = false }) {
  const { sheet, series, edits, past, editedAt } = state.reading;
  const isAsked = (span) => overlaps(span, range) && labels.includes(span.label) && labelOf(span.label);
  const before = { draft: state.reading.draft, known: state.reading.known, done: sheet.done, number: edits + 1 };
  const saved = enqueue("screen/answer", {
    ...range,
    document: sheet.document,
    how: "document",
    seen: sheet.seen,
    hidden: sheet.hidden.filter((part) => overlaps(rangeOf(part), range)),
    series,
    number: before.number,
    labels,
    finishes,
    spans: given(draft.spans).filter(isAsked).map(triple),
    suggested: before.draft.spans.filter((span) => span.guess && isAsked(span)).map(triple),
    seconds: (performance.now() - editedAt) / 1000,
  });
  change({
    draft: following(draft),
    known,
    edits: before.number,
    past: [...past, before],
    editedAt: performance.now(),
  });
  return saved;
}

export function edit(step) {
  const before = state.reading.draft;
  const draft = step(before);
  const [old, fresh] = [new Set(before.spans), new Set(draft.spans)];
  const changed = [...before.spans.filter((span) => !fresh.has(span)), ...draft.spans.filter((span) => !old.has(span))];
  if (!changed.length) return change({ draft: following(draft) });
  // A place that was confirmed stays so, for every label.
  const ids = changed.map((span) => span.label);
  const labels = [...new Set(isConfirmed(hull(changed)) ? [...ids, ...state.reading.sheet.labels] : ids)];
  const alike = draft.spans.filter((span) => labels.includes(span.label));
  const range = widened(hull(changed), given(alike));
  // What is said here rules out the suggestions of these labels.
  const ruledOut = touching(alike, range).filter((span) => span.guess);
  say(draft.with({ spans: draft.spans.filter((span) => !ruledOut.includes(span)) }), { range, labels });
}

export function keepSuggestion() {
  const { chosen } = state.reading.draft;
  if (chosen?.guess) edit((draft) => draft.label(chosen.label).select(chosen));
  edit((draft) => draft.select(draft.spans.find((span) => span.guess && span.start >= draft.selection.start)));
}

export function isConfirmed(range) {
  const { known } = state.reading;
  const run = known[firstWhere(known, ({ end }) => end > range.start)];
  return Boolean(run) && contains(run, range);
}

// The sentences without suggestions that are still to confirm. None where all are so, since none then stands out.
export function unaided() {
  const { sheet } = state.reading;
  return sheet.unaided.length === sheet.sentences.length
    ? []
    : sheet.unaided.map(rangeOf).filter((sentence) => !isConfirmed(sentence));
}

export const isRead = () => performance.now() - (state.reading.confirmedAt ?? -Infinity) > READING_MS;

export function confirmSentence() {
  const { draft, known } = state.reading;
  const { range, text } = draft;
  const next = text.after(range.end);
  const [gap] = draft.task.spans ? [] : draft.untagged(range);
  if (gap) {
    notify("The selected word has no tag yet. Press a tag's number.");
    return edit(() => draft.select(gap));
  }
  if (isConfirmed(range) && !draft.inRange.some((span) => span.guess))
    return edit(() => draft.selectAt(next).unpicked());
  const joinsUp = hull([
    range,
    ...known.filter((run) => run.end === text.before(range.start)?.end || run.start === next?.start),
  ]);
  say(draft.fill(draft.inRange).selectAt(next).unpicked(), { range, known: joined([...known, joinsUp]) });
  change({ confirmedAt: performance.now() });
}

export function finish({ withSuggestions }) {
  const { draft } = state.reading;
  const range = hull([...draft.text.sentences, ...draft.spans]);
  const whole = draft.with({ range }).fill(withSuggestions ? draft.spans : given(draft.spans));
  const saved = say(whole, { range, known: [range], finishes: true });
  change({ sheet: { ...state.reading.sheet, done: true } });
  return saved;
}

export function reopen() {
  enqueue("screen/reopen", { document: state.reading.sheet.document });
  change({ sheet: { ...state.reading.sheet, done: false } });
}

export function takeBack() {
  const { series, past } = state.reading;
  if (!past.length) return;
  const { draft, known, done, number } = past.at(-1);
  if (state.reading.sheet.done && !done) reopen();
  enqueue("screen/undo", { series, number });
  change({ draft, known, past: past.slice(0, -1) });
}

export function noteShown(position) {
  state.reading.shownTo = Math.max(state.reading.shownTo, position);
}

export const keepPlace = (document, position) => post("screen/place", { document, position }).catch(() => {});

// Takes the model's newer suggestions, but only below what has been on screen, so that nothing changes once it is read.
export async function refreshSuggestions() {
  const { sheet, series } = state.reading;
  const fresh = await get("screen/suggestions", { document: sheet.document });
  if (state.reading?.series !== series) return;
  const { draft, shownTo } = state.reading;
  const from = Math.max(shownTo, draft.range.end);
  const kept = draft.spans.filter((span) => !span.guess || span.start < from);
  const beyond = kept.filter((span) => span.end > from);
  const added = without(fresh.spans, kept).filter((span) => span.start >= from && !touching(beyond, span).length);
  change({ draft: draft.with({ spans: [...kept, ...added].sort(outerFirst) }) });
}
