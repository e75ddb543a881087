// The project's labels, with each one's colour and number key.

import { state } from "./store.js";

const DIGITS = [..."1234567890"];
const HUES = [85, 245, 150, 350, 300, 195, 45, 120, 270, 20];

// A page that was open during a merge may still hold the id of the label that went.
export function labelOf(id) {
  const { labels, merged } = state.project;
  return labels.find((label) => label.id === (merged[id] ?? id));
}

export const colourOf = (id) => ({ "--hue": HUES[(id - 1) % HUES.length] + 11 * Math.floor((id - 1) / HUES.length) });

// A label keeps its digits when another is merged or deleted. With over ten, the last digits start pairs, so that no
// key has to wait for another.
export function digitsOf(label) {
  const total = state.project.newest_label;
  const singles = Math.max(0, 10 - Math.ceil(Math.max(0, total - 10) / 9));
  const pairs = DIGITS.slice(singles).flatMap((first) => DIGITS.map((second) => first + second));
  return [...DIGITS.slice(0, singles), ...pairs][label.id - 1] ?? "";
}

export const taskOf = ({ has_spans: spans, nested } = state.project) => ({ spans, nested });
