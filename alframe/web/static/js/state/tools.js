// How the person's next click or key will act.
//
//   pen       the label that the mouse gives
//   byLetter  whether selecting goes by letters, for part of a word
//   digits    the first digit of a label that has two
//   letters   the start of a word to jump to, while one is being typed

import { labelOf } from "./labels.js";
import { state, update } from "./store.js";

export const setTools = (changes) => update({ tools: { ...state.tools, ...changes } });

export const pen = () => (labelOf(state.tools.pen) ?? state.project.labels[0]).id;
