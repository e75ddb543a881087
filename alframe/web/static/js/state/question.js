// The question in the Label view. The address says which one, and nothing here reaches the server until it is accepted.
//
//   #label                      the next question, from the usual mix or from a `run`: search, review, disputes, ...
//   #label?back=2               the person's last answer but one
//   #label?answer=7             an answer from History
//   #label?document=…&start=…   a place from a list
//   #label?draft=…              an unsaved answer
//
// An edited question is kept on a shelf until it is saved or discarded, and comes back whenever that question does.

import { Draft } from "../text/draft.js";
import { coincide, hull, overlaps, rangeOf, touching, triple, without } from "../text/ranges.js";
import { Text } from "../text/text.js";
import { labelOf, taskOf } from "./labels.js";
import { flush } from "./outbox.js";
import { go, here, link } from "./route.js";
import { newKey, post } from "./server.js";
import { Shelf } from "./shelf.js";
import { notify, state, update } from "./store.js";

// Nobody has read a question sooner, so a key or click by then was meant for the one before.
export const READING_MS = 300;

const HOLD_MS = 14 * 60_000; // a little less than the server keeps a question for one person

export const drafts = new Shelf("drafts");

const idOf = (card) => [card.document, ...card.focus, card.replaces].join("-");
const change = (changes) => update({ question: { ...state.question, ...changes } });
const isOneOff = ({ back, answer, document, draft } = state.route.params) =>
  Boolean(back || answer || document || draft);

// An address's numbers as numbers.
const addressOf = ({ params }) =>
  Object.fromEntries(
    Object.entries(params).map(([name, value]) => [
      name,
      name === "exact" ? true : name !== "q" && /^\d+$/.test(value) ? Number(value) : value,
    ]),
  );

function firstDraft(card) {
  const draft = new Draft(new Text(card), taskOf(), { range: rangeOf([card.start, card.end]), spans: card.spans });
  const focus = rangeOf(card.focus);
  const [first] = draft.text.wordsIn(focus);
  if (!draft.task.spans) return draft.selectAt(draft.untagged(draft.range)[0] ?? first);
  const isWhole = coincide(focus, draft.text.sentenceAt(focus.start));
  return draft.select(touching(card.spans, focus)[0] ?? (isWhole ? first : focus)).unpicked();
}

// `series` ties together all tries at saving one question, so that they count as one answer.
function begun(card) {
  const kept = drafts.get(idOf(card));
  const shown = { id: idOf(card), shownAt: performance.now() };
  if (!kept) return { ...shown, card, draft: firstDraft(card), series: newKey(), tries: 0 };
  const { back, left } = card;
  return {
    ...shown,
    ...kept,
    card: { ...kept.card, back, left },
    draft: new Draft(new Text(kept.card), taskOf(), kept.draft),
  };
}

function show({ card, document, working }) {
  if (document !== undefined) return go(link("document", { id: document, turn: 1 }), { replace: true });
  update({ question: card ? begun(card) : { isOver: true, isWorking: working } });
  const { back } = state.route.params;
  if (back && Number(back) !== card?.back) {
    go(here({ back: card?.back }), { replace: true });
    notify(card?.back ? "This is your first answer." : "You have no answers to go back to.");
  }
}

export async function openQuestion() {
  const { route } = state;
  const kept = route.params.draft && drafts.get(route.params.draft);
  if (route.params.draft) return kept ? show(kept) : go(here({ draft: null }), { replace: true });
  change({ isLoading: true, isSaving: false, fault: null });
  try {
    await flush();
    const reply = await post("screen/card", { address: addressOf(route) });
    if (state.route === route) show(reply);
  } catch (error) {
    if (state.route === route) update({ question: { fault: error.message } });
  }
}

export function isChanged({ card, draft } = state.question) {
  const isSame = draft.spans.length === card.spans.length && !without(draft.spans, card.spans).length;
  return !isSame || !coincide(draft.range, card);
}

function keep(question) {
  const { id, card, draft, series, tries } = question;
  if (isChanged(question) || tries) drafts.set(id, { card, draft, series, tries });
  else drafts.delete(id);
  update({ question });
}

export function edit(step) {
  const { draft, isLoading } = state.question;
  if (draft && !isLoading)
    keep({ ...state.question, draft: step(draft), fault: state.question.tries ? state.question.fault : null });
}

export function discard() {
  keep({ ...state.question, draft: state.question.draft.startAgain(), tries: 0, fault: null, series: newKey() });
}

export const goBack = () => go(here({ back: Number(state.route.params.back ?? 0) + 1, answer: null, draft: null }));

// Leaves a question that was opened on its own.
export function goOn() {
  const { back, from, run, q, label } = state.route.params;
  if (back) go(here({ back: back - 1 || null }));
  else go(from?.startsWith("#") ? from : here({ draft: null, answer: null, document: null, run, q, label }));
}

export function isReady() {
  const { draft, isLoading, isSaving, shownAt } = state.question;
  return Boolean(draft) && !isLoading && !isSaving && (isChanged() || performance.now() - shownAt > READING_MS);
}

export function accept() {
  const { card, tries } = state.question;
  return card.stands && !tries && !isChanged() ? goOn() : send("answer");
}

// In a run through a list, skipping only passes over the place. Otherwise it is stored, and is not asked again.
export function skip() {
  const { card } = state.question;
  if (isOneOff()) goOn();
  else if (card.left) go(here({ skip: Number(state.route.params.skip ?? 0) + 1 }), { replace: true });
  else send("skip");
}

async function send(kind) {
  const { route } = state;
  keep({ ...state.question, tries: state.question.tries + 1, isSaving: true, fault: null });
  const { id, card, draft, series, tries, shownAt } = state.question;
  const isStillShown = () => state.route === route && state.question.series === series;
  try {
    const reply = await post("screen/answer", {
      ...Object.fromEntries(
        ["document", "focus", "how", "seen", "labels", "replaces", "hidden"].map((name) => [name, card[name]]),
      ),
      ...draft.range,
      kind,
      series,
      number: tries,
      spans: draft.inRange.filter((span) => labelOf(span.label)).map(triple),
      suggested: touching(card.spans, draft.range)
        .filter((span) => span.guess)
        .map(triple),
      seconds: (performance.now() - shownAt) / 1000,
      then: isOneOff() ? null : addressOf(route),
    });
    const isEditedSince = (drafts.get(id)?.draft.past.length ?? draft.past.length) !== draft.past.length;
    if (!isEditedSince) drafts.delete(id);
    if (!isStillShown()) return update();
    if (isEditedSince)
      return change({ isSaving: false, fault: "You changed this while it was being saved. Accept it again." });
    update({ notice: null });
    if (isOneOff()) goOn();
    else show(reply);
  } catch (error) {
    if (!isStillShown()) return;
    if (error.reply?.card) merge(error.reply.card, error.message);
    else
      change({
        isSaving: false,
        fault: `Not saved. ${error.message} Your answer is kept here, so you can accept it again.`,
      });
  }
}

// The question was answered in another tab meanwhile. Shows that answer, with the labels that were added here on top.
function merge(card, fault) {
  const { id, card: old, draft: own } = state.question;
  const added = without(own.inRange, old.spans).filter((span) => overlaps(span, new Text(card)));
  const wide = firstDraft(card).withRange(hull([card, own.range]));
  const draft = added.reduce((merged, span) => merged.select(rangeOf([span.start, span.end])).label(span.label), wide);
  drafts.delete(id);
  keep({ id: idOf(card), card, draft, series: newKey(), tries: 0, shownAt: performance.now(), fault });
}

// Tells the server which sentence is open here, and hears whether somebody else has it too.
export async function renewHold() {
  const { id, card, shownAt } = state.question ?? {};
  if (!card || card.blind || card.replaces || performance.now() - shownAt > HOLD_MS) return;
  const { holder } = await post("screen/hold", { sentence: card.sentence });
  if (state.question?.id === id && state.question.card.holder !== holder)
    change({ card: { ...state.question.card, holder } });
}

export const warn = (fault) => change({ fault });
