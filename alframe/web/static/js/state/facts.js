// Answers about attributes, relations and identifiers. Each is one choice, so it is sent as it is made.

import { addressOf, goOn, isOneOff, passOver, READING_MS, showReply } from "./question.js";
import { go, here, link } from "./route.js";
import { save } from "./saving.js";
import { notify, state, update } from "./store.js";

// `item` has a `document`, `marks`, their `words` and perhaps an `attribute`. A later choice replaces an unsent one.
export function saveFact({ document, marks, words, attribute }, choice) {
  const id = JSON.stringify([document, marks, attribute]);
  const body = { document, marks, attribute, ...choice };
  return save(`your answer about ${words.join(" and ")}`, "screen/fact", body, { id, document });
}

export const isFactReady = ({ isLoading, shownAt } = state.question) =>
  !isLoading && performance.now() - shownAt > READING_MS;

async function send(choice) {
  const { question, route } = state;
  const { fact, shownAt } = question;
  const seconds = (performance.now() - shownAt) / 1000;
  update({ question: { ...question, isLoading: true } });
  const then = isOneOff() ? null : addressOf(route);
  const reply = await saveFact(fact, { ...choice, how: fact.how, seen: fact.seen, seconds, then });
  if (state.route !== route || state.question?.fact !== fact) return;
  if (!reply) return go(here({}), { replace: true }); // it was refused, and the question may be gone
  update({ notice: null });
  if (then) showReply(reply);
  else goOn();
}

export function answerFact({ value, is_reversed, suggested }) {
  send({ value, is_reversed, corrects: !suggested && state.question.fact.options.some((option) => option.suggested) });
}

export const skipFact = () => passOver(state.question.fact, () => send({ is_skip: true }));

// Opens the sentence as an ordinary question. A fact about a mark that changes no longer counts.
export function correctMarks() {
  const { document, start, end } = state.question.fact;
  go(link("label", { document, start, end, from: location.hash }));
  notify("Correct the marks, and accept. The questions then go on.");
}

export const factAt = ({ document, marks, attribute }, how) =>
  link("label", { document, marks: marks.join(";"), attribute, how, from: location.hash });
