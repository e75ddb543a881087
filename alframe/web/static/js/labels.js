// Each label's colour and digits.

import { state } from "./api.js";
import { h } from "./dom.js";

const DIGITS = [..."1234567890"];
const HUES = [85, 245, 150, 350, 300, 195, 45, 120, 270, 20];

// A page that was open during a merge may still hold the id of the label that went.
export const labelOf = (id) => state.labels.find((label) => label.id === state.merged[id]) ?? { id, name: "?" };

export const colourOf = (id) => ({ "--hue": HUES[(id - 1) % HUES.length] + 11 * Math.floor((id - 1) / HUES.length) });

export const swatch = (label) => h("span.swatch", { style: colourOf(label.id) }, h("bdi", {}, label.name));

// The digits of each label, in order. With over ten labels the last digits start pairs, so no key waits for another.
export function codes(total = state.labels.length) {
  const singles = Math.max(0, 10 - Math.ceil(Math.max(0, total - 10) / 9));
  return [...DIGITS.slice(0, singles), ...DIGITS.slice(singles).flatMap((first) => DIGITS.map((next) => first + next))];
}
