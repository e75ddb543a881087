// Why a question was asked, in a heading and a sentence.

import { h } from "./dom.js";
import { textOf } from "./draft.js";

const UNTAUGHT = "It knows nothing yet. Searching for an example that you know gives it a quicker start.";

export function reasonFor(card) {
  const isWhole = card.focus[1] - card.focus[0] === card.tokens.length;
  const subject = isWhole ? "this sentence" : ["“", h("bdi", {}, textOf(card, ...card.focus)), "”"];
  return {
    model: ["Model's choice", card.scores ? ["It expects to learn most from ", subject, "."] : UNTAUGHT],
    starter: ["At random", "The model is still getting its next questions ready."],
    "word-list": ["Word list", [subject, " is in a word list, and gives the model an early example."]],
    audit: ["Audit", "A random sentence that measures the model. Label all of it: nothing is suggested, to keep the test fair."],
    search: ["Search", ["You searched for ", subject, "."]],
    review: ["Review", ["The model disagrees with the answer on ", subject, ". Correct it, or accept it as it is."]],
    browse: ["Correction", "You chose this sentence."],
    history: ["Earlier answer", "Accepting replaces the earlier answer."],
  }[card.source];
}

export const scoresOf = (card) =>
  Object.entries(card.scores ?? {}).map(([name, value]) => `${name} ${value.toFixed(2)}`).join(" · ");
