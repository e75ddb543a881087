// The question in the Label view. The address says which one, and nothing here reaches the server until it is accepted.
//
//   #label                      the next question, from the usual mix or from a `run`: search, review, disputes, ...
//   #label?back=2               the person's last answer but one
//   #label?answer=7             an answer from History
//   #label?document=…&start=…   a place from a list
//   #label?document=…&marks=…   an attribute or a pair from a list; facts.js answers those
//   #label?draft=…              an unsaved answer
//
// An edited question is held as an unsaved change, and comes back whenever that question does.

import { Draft } from "../text/draft.js";
import {
  coincide,
  differing,
  given,
  hull,
  outerFirst,
  rangeOf,
  touching,
  triple,
  widened,
  without,
} from "../text/ranges.js";
import { Text } from "../text/text.js";
import { quoted } from "../words.js";
import { labelOf, taskOf } from "./labels.js";
import { go, here, link } from "./route.js";
import { discard, flush, hold, onAnswer, send, unsaved } from "./saving.js";
import { newKey, post } from "./server.js";
import { notify, state, update } from "./store.js";

// Nobody has read a question sooner, so a key or click by then was meant for the one before.
export const READING_MS = 300;

const HOLD_MS = 14 * 60_000; // a little less than the server keeps a question for one person
const AS_IT_STANDS = ["seen", "hidden", "disputed", "flags", "versions", "replaces", "skipped", "author"];

const WORDS = ["q", "topic", "attribute"]; // in an address

const idOf = (card) => [card.document, ...card.focus, card.replaces].join("-");
const change = (changes) => update({ question: { ...state.question, ...changes } });
export const isOneOff = ({ back, answer, document, draft } = state.route.params) =>
  Boolean(back || answer || document || draft);

// An address's numbers as numbers.
export const addressOf = ({ params }) =>
  Object.fromEntries(
    Object.entries(params).map(([name, value]) => [
      name,
      name === "exact" ? true : !WORDS.includes(name) && /^\d+$/.test(value) ? Number(value) : value,
    ]),
  );

// What the person has made of a card: its spans, and the `brackets` where they put them.
const untouched = (card) => ({ spans: card.spans, brackets: rangeOf([card.start, card.end]) });

// The range also holds each mark that they made or removed, but only for as long as that is so.
const rangeFor = (card, { spans, brackets }) =>
  widened(hull([brackets, ...differing(given(spans), given(card.spans))]), spans);

// `series` ties together all tries at saving one question, so that they count as one answer.
function show(card, kept = { id: idOf(card), card, ...untouched(card), past: [], series: newKey(), tries: 0 }) {
  const { spans, ...question } = kept.tries ? kept : caughtUp(kept, card);
  const draft = new Draft(new Text(kept.card), taskOf(), { spans, range: rangeFor(question.card, { ...kept, spans }) });
  const [gap] = draft.untagged(draft.range);
  update({
    question: {
      ...question,
      card: { ...question.card, back: card.back, left: card.left },
      draft: draft.moveTo(gap?.start ?? kept.card.focus[0]),
      isTrained: state.project.model.trained,
      shownAt: performance.now(),
    },
  });
}

// An unsaved answer, with what has been marked there since, as a `fresh` card has it.
function caughtUp(kept, fresh) {
  const { card } = kept;
  const [came, went] = [without(given(fresh.spans), given(card.spans)), without(given(card.spans), given(fresh.spans))];
  const isLeft = (span) => !span.guess || !touching(came, span).length;
  const left = without(kept.spans, went).filter(isLeft);
  const now = Object.fromEntries(AS_IT_STANDS.map((name) => [name, fresh[name]]));
  const spans = [...given(fresh.spans), ...card.spans.filter((span) => span.guess && isLeft(span))];
  const current = { ...kept, card: { ...card, ...now, spans } };
  if (!came.length && !went.length) return current;
  const added = state.project.nested ? without(came, left) : came.filter((span) => !touching(left, span).length);
  return { ...current, spans: [...left, ...added].sort(outerFirst), past: [], isCaughtUp: true };
}

export function showReply({ card, fact, document, working }) {
  if (document !== undefined) return go(link("document", { id: document, turn: 1 }), { replace: true });
  if (card) show(card, unsaved(idOf(card))?.kept);
  else if (fact) update({ question: { fact, shownAt: performance.now() } });
  else update({ question: { isOver: true, isWorking: working } });
  const { back } = state.route.params;
  const shown = card ?? fact;
  if (back && Number(back) !== shown?.back) {
    go(here({ back: shown?.back }), { replace: true });
    notify(shown?.back ? "This is your first answer." : "You have no answers to go back to.");
  }
}

// Shows what the address names, or else the unsaved change with this id.
export async function openQuestion(id = state.route.params.draft) {
  const { route } = state;
  change({ isLoading: true, fault: null });
  try {
    await flush();
    const { kept, refusal } = (id && unsaved(id)) || {};
    if (id && !kept) return state.route === route && go(here({ draft: null }), { replace: true });
    const address = kept ? addressOfCard(refusal?.card ?? kept.card) : addressOf(route);
    const reply = await post("screen/card", { address });
    if (state.route !== route) return;
    if (!kept) return showReply(reply);
    show(reply.card, refusal ? { ...kept, tries: 0, series: newKey() } : kept);
    keep(state.question);
  } catch (error) {
    if (state.route === route) update({ question: { fault: error.message } });
  }
}

const addressOfCard = ({ replaces, document, start, end, versions }) =>
  replaces ? { answer: replaces } : { document, start, end, how: versions ? "dispute" : "browse" };

export const isChanged = ({ card, draft } = state.question) =>
  !coincide(draft.range, card) || differing(draft.inRange, touching(card.spans, card)).length > 0;

const isSaving = () => unsaved(state.question.id)?.stage === "waiting";

function keep(question, request) {
  const { id, card, draft, brackets, past, series, tries } = question;
  const what = `your answer to ${quoted(draft.text.slice(draft.range))}`;
  const kept = { id, card, spans: draft.spans, brackets, past, series, tries };
  if (isChanged(question) || tries)
    hold(id, { what, at: link("label", { draft: id }), document: card.document, kept, ...request });
  else discard(id);
  update({ question });
}

function remake(draft, { spans, brackets }, past) {
  const range = rangeFor(state.question.card, { spans, brackets });
  keep({ ...state.question, draft: draft.with({ spans, range }), brackets, past, warning: null });
}

const remembered = ({ past, draft, brackets } = state.question) => [
  ...past,
  { spans: draft.spans, brackets, position: draft.selection.start },
];

export function edit(step) {
  const { draft: before, brackets, isLoading } = state.question ?? {};
  if (!before || isLoading) return;
  const draft = step(before);
  if (draft.spans === before.spans && draft.range === before.range) return change({ draft });
  remake(draft, { spans: draft.spans, brackets: draft.range === before.range ? brackets : draft.range }, remembered());
}

export function takeBack() {
  const { draft, past } = state.question;
  const last = past.at(-1);
  if (last) remake(draft.with({ spans: last.spans }).moveTo(last.position), last, past.slice(0, -1));
}

// This is an edit too, so it can be taken back.
export function startAgain() {
  const { card, draft } = state.question;
  change({ tries: 0, series: newKey() });
  remake(draft.with({ spans: card.spans }).moveTo(card.focus[0]), untouched(card), remembered());
}

export const goBack = () => go(here({ back: Number(state.route.params.back ?? 0) + 1, answer: null, draft: null }));

// Leaves a question that was opened on its own.
export function goOn() {
  const { back, from } = state.route.params;
  if (back) go(here({ back: back - 1 || null }));
  else go(from?.startsWith("#") ? from : here({ draft: null, answer: null, document: null, marks: null }));
}

export function isReady() {
  const { draft, isLoading, shownAt } = state.question;
  return Boolean(draft) && !isLoading && !isSaving() && (isChanged() || performance.now() - shownAt > READING_MS);
}

// Whether this is an earlier answer or skip, to which the person has done nothing.
export const isAsItWas = ({ card, tries } = state.question) => Boolean(card.replaces) && !tries && !isChanged();

// In a run through a list, skipping only passes over the place. Otherwise it is stored, and is not asked again.
export function passOver({ left }, store) {
  if (isOneOff()) goOn();
  else if (left) go(here({ skip: Number(state.route.params.skip ?? 0) + 1 }), { replace: true });
  else store();
}

export const skip = () => passOver(state.question.card, () => answer("skip"));

export function answer(kind = "answer") {
  const { id, card, draft, series, tries, shownAt } = state.question;
  const { document, focus, how, seen, labels, replaces, hidden } = card;
  const body = {
    ...{ document, focus, how, seen, labels, replaces, hidden, kind, series },
    ...draft.range,
    number: tries + 1,
    spans: draft.inRange.filter((span) => labelOf(span.label)).map(triple),
    suggested: touching(card.spans, draft.range)
      .filter((span) => span.guess)
      .map(triple),
    seconds: (performance.now() - shownAt) / 1000,
    then: isOneOff() ? null : addressOf(state.route),
  };
  keep({ ...state.question, tries: tries + 1, warning: null }, { path: "screen/answer", body });
  send(id);
}

onAnswer(({ id }, reply) => {
  if (state.question?.id !== id || state.question.isLoading) return;
  const left = unsaved(id); // if it was refused, or edited on its way
  if (left?.refusal?.card) openQuestion(id); // it was answered in another tab
  if (left || !reply) return;
  update({ notice: null });
  if (isOneOff()) goOn();
  else showReply(reply);
});

// Tells the server which sentence is open here, and hears whether somebody else has it too, or has flagged it.
export async function renewHold() {
  const { id, card, shownAt } = state.question ?? {};
  if (!card || card.blind || card.replaces || performance.now() - shownAt > HOLD_MS) return;
  const news = await post("screen/hold", { sentence: card.sentence });
  if (state.question?.id === id) change({ card: { ...state.question.card, ...news } });
}

export function showFlag(flag) {
  const { card } = state.question ?? {};
  if (card?.document === flag.document && touching([flag], new Text(card)).length)
    change({ card: { ...card, flags: [...card.flags.filter(({ key }) => key !== flag.key), flag] } });
}

export const warn = (warning) => change({ warning });
