// How the person's next click or key will act.
//
//   pen       the label that the mouse gives
//   byLetter  whether selecting goes by letters, for part of a word
//   digits    the first digit of a label that has two
//   jump      while the start of a word is being typed: its `letters`, and the selection that it began `from`

import { labelOf } from "./labels.js";
import { state, update } from "./store.js";

export const setTools = (changes) => update({ tools: { ...state.tools, ...changes } });

export const pen = () => (labelOf(state.tools.pen) ?? state.project.labels[0]).id;
