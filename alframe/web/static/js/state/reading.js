// The open document. Each edit is saved at once, and says no more than the person did: that these characters have,
// or do not have, these labels. Only confirming a sentence, or finishing the document, says that the rest is nothing.

import { Draft } from "../text/draft.js";
import {
  contains,
  differing,
  firstWhere,
  given,
  hull,
  joined,
  outerFirst,
  overlaps,
  rangeOf,
  touching,
  triple,
  widened,
} from "../text/ranges.js";
import { Text } from "../text/text.js";
import { labelOf, taskOf } from "./labels.js";
import { READING_MS } from "./question.js";
import { here, link } from "./route.js";
import { allUnsaved, discard, flush, hold, onAnswer, save, waiting } from "./saving.js";
import { get, newKey } from "./server.js";
import { state, update } from "./store.js";

const change = (changes) => update({ reading: { ...state.reading, warning: null, ...changes } });

// The range is the sentence that the person is in.
const within = (draft, position) => draft.with({ range: widened(draft.text.sentenceAt(position), draft.spans) });
const movedTo = (draft, position) => within(draft.moveTo(position), position);

export const moveTo = (position) => change({ draft: movedTo(state.reading.draft, position) });

export async function openDocument() {
  const { route } = state;
  update({ reading: {} });
  try {
    await flush();
    const sheet = await get("screen/document", { document: route.params.id });
    if (state.route !== route) return;
    const text = new Text(sheet);
    const word = text.after(Number(route.params.at ?? sheet.place)) ?? text.words[0];
    const draft = word && movedTo(new Draft(text, taskOf(), { spans: sheet.spans }), word.start);
    const known = sheet.known.map(rangeOf);
    history.replaceState(null, "", here({ at: null })); // from now on, it opens where it was left
    update({
      reading: { sheet, draft, known, series: newKey(), edits: 0, past: [], shownTo: 0, editedAt: performance.now() },
    });
    dropStale();
  } catch (error) {
    if (state.route === route) update({ reading: { fault: error.message } });
  }
}

export function notePlace(position, shownTo) {
  const { document } = state.reading.sheet;
  state.reading.shownTo = Math.max(state.reading.shownTo, shownTo);
  hold(`place-${document}`, { path: "screen/place", body: { document, position } });
}

function saveHere(path, body) {
  const { document, name } = state.reading.sheet;
  const at = link("document", { id: document, at: body.start });
  return save(`an edit of ${name}`, path, { document, ...body }, { at, document });
}

// A confirmation that came too late is not kept: the person is shown the document as it is, and confirms again.
function dropStale() {
  for (const { id, document, refusal, fault } of allUnsaved()) {
    if (!refusal?.stale || document !== state.reading.sheet.document) continue;
    discard(id);
    warn(`Not saved. ${fault}`);
  }
}

// What was refused must not stay on the screen as if it were saved.
onAnswer(({ document }, reply) => {
  if (reply || !state.reading?.draft || document !== state.reading.sheet.document) return;
  dropStale();
  catchUp({ shows: true });
});

function say(draft, { range, labels = state.reading.sheet.labels, known = state.reading.known, finishes = false }) {
  const { sheet, series, edits, past, editedAt, draft: old } = state.reading;
  const isAsked = (span) => overlaps(span, range) && labels.includes(span.label) && labelOf(span.label);
  const position = finishes ? old.range.start : range.start;
  const before = { spans: old.spans, known: state.reading.known, finishes, position, number: edits + 1 };
  const saved = saveHere("screen/answer", {
    ...range,
    how: "document",
    seen: sheet.seen,
    hidden: sheet.hidden.filter((part) => overlaps(rangeOf(part), range)),
    series,
    number: before.number,
    labels,
    finishes,
    spans: given(draft.spans).filter(isAsked).map(triple),
    suggested: old.spans.filter((span) => span.guess && isAsked(span)).map(triple),
    seconds: (performance.now() - editedAt) / 1000,
  });
  change({ draft, known, edits: before.number, past: [...past, before], editedAt: performance.now() });
  return saved;
}

export function edit(step) {
  const before = state.reading?.draft;
  if (!before) return;
  const draft = step(before);
  const [old, fresh] = [new Set(before.spans), new Set(draft.spans)];
  const changed = [...before.spans.filter((span) => !fresh.has(span)), ...draft.spans.filter((span) => !old.has(span))];
  if (!changed.length) return change({ draft: draft.hasSelection ? within(draft, draft.selection.start) : draft });
  // A place that was confirmed stays so, for every label.
  const ids = changed.map((span) => span.label);
  const labels = [...new Set(isConfirmed(hull(changed)) ? [...ids, ...state.reading.sheet.labels] : ids)];
  const alike = draft.spans.filter((span) => labels.includes(span.label));
  const range = widened(hull(changed), given(alike));
  // What is said here rules out the suggestions of these labels.
  const ruledOut = touching(alike, range).filter((span) => span.guess);
  const spans = draft.spans.filter((span) => !ruledOut.includes(span));
  say(within(draft.with({ spans }), range.start), { range, labels });
}

export function keepSuggestion() {
  const { chosen, selection } = state.reading.draft;
  if (chosen?.guess) edit((draft) => draft.label(chosen.label));
  edit((draft) => draft.select(draft.spans.find((span) => span.guess && span.start >= selection.start)));
}

const holds = (known, range) => contains(known[firstWhere(known, ({ end }) => end > range.start)] ?? {}, range);

export const isConfirmed = (range) => holds(state.reading.known, range);

// The sentences without suggestions that are still to confirm. None where all are so, since none then stands out.
export function unaided() {
  const { sheet } = state.reading;
  return sheet.unaided.length === sheet.sentences.length
    ? []
    : sheet.unaided.map(rangeOf).filter((sentence) => !isConfirmed(sentence));
}

export const isRead = () => performance.now() - (state.reading.confirmedAt ?? -Infinity) > READING_MS;

export const warn = (warning) => change({ warning });

export function confirmSentence() {
  const { draft, known } = state.reading;
  const { range, text } = draft;
  const next = text.after(range.end);
  const onward = next?.start ?? range.start;
  if (isConfirmed(range) && !draft.inRange.some((span) => span.guess)) return moveTo(onward);
  const joinsUp = hull([
    range,
    ...known.filter((run) => run.end === text.before(range.start)?.end || run.start === next?.start),
  ]);
  say(movedTo(draft.fill(draft.inRange), onward), { range, known: joined([...known, joinsUp]) });
  change({ confirmedAt: performance.now() });
}

export function finish({ withSuggestions }) {
  const { draft } = state.reading;
  const range = hull([...draft.text.sentences, ...draft.spans]);
  const whole = draft.with({ range }).fill(withSuggestions ? draft.spans : given(draft.spans));
  const saved = say(within(whole, draft.range.start), { range, known: [range], finishes: true });
  change({ sheet: { ...state.reading.sheet, done: true } });
  return saved;
}

export function reopen() {
  saveHere("screen/reopen", {});
  change({ sheet: { ...state.reading.sheet, done: false }, editedAt: performance.now() });
}

export function takeBack() {
  const { sheet, series, past, draft } = state.reading;
  if (!past.length) return;
  const { spans, known, finishes, position, number } = past.at(-1);
  saveHere("screen/undo", { series, number });
  change({
    sheet: { ...sheet, done: sheet.done && !finishes },
    draft: movedTo(draft.with({ spans }), position),
    known,
    past: past.slice(0, -1),
    editedAt: performance.now(),
  });
}

// Asks how the document stands. Labels that were changed elsewhere are only announced, in `changedBy`, until the page
// `shows` them. Newer suggestions come in below what has been on screen. So nothing moves while it is being read.
export async function catchUp({ shows = false } = {}) {
  await flush();
  const { sheet, series, editedAt } = state.reading ?? {};
  if (!sheet || waiting().length) return;
  const fresh = await get("screen/sheet", { document: sheet.document }).catch((error) => ({ error }));
  if (state.reading?.series !== series) return;
  if (fresh.error) return fresh.error.refusal && update({ reading: { fault: fresh.error.message } });
  if (state.reading.editedAt !== editedAt) return shows && catchUp({ shows });
  const { draft, shownTo, past, warning } = state.reading;
  const [marks, known] = [given(fresh.spans), fresh.known.map(rangeOf)];
  const shown = given(draft.spans).flatMap((span) =>
    labelOf(span.label) ? { ...span, label: labelOf(span.label).id } : [],
  );
  const news = differing(marks, shown);
  const differs = news.length > 0 || draft.spans.some((span) => span.guess && holds(known, span));
  if (differs && !shows) {
    const changedBy = [...new Set(news.map(({ by }) => by))].filter((name) => name && name !== state.person);
    return change({ changedBy, warning });
  }
  const from = differs ? 0 : Math.max(shownTo, draft.range.end);
  const read = draft.spans.filter((span) => span.guess && span.start < from);
  const beyond = read.filter((span) => span.end > from);
  const unread = fresh.spans.filter((span) => span.guess && span.start >= from && !touching(beyond, span).length);
  const now = draft.with({ spans: [...marks, ...read, ...unread].sort(outerFirst) });
  change({
    sheet: { ...state.reading.sheet, ...fresh },
    draft: differs ? movedTo(now, draft.range.start) : now,
    known,
    past: differs ? [] : past,
    changedBy: null,
    warning,
  });
}
