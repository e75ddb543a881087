// What the list views share: a heading, rows of sentences, and pages.

import { h, number } from "./dom.js";
import { drawSentence } from "./sentence.js";

const AROUND = 12; // words on each side of a row's range

// The view's settings live in the address, so that reloading and coming back keep them.
export const settings = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));

export function go(changes) {
  location.hash = `${location.hash.split("?")[0]}?${new URLSearchParams({ ...settings(), page: 0, ...changes })}`;
}

export const heading = (title, text) => h("div.heading", {}, h("h1", {}, title), h("p.muted", {}, text));

export function excerpt(row, spans = row.spans) {
  const { start, end, tokens } = row;
  const shown = start === undefined ? undefined : [Math.max(0, start - AROUND), Math.min(tokens.length, end + AROUND)];
  return drawSentence(row, { spans, start, end, shown });
}

export function item(content, note, action, onclick) {
  return h("li", {}, h("div.text", {}, content), h("div.aside", {}, note, h("button", { onclick }, action)));
}

export function list({ rows, page, pages }, draw, empty) {
  if (!rows.length && !page) return h("p.empty", {}, empty);
  const turn = (text, to) => h("button", { disabled: to < 0 || to >= pages, onclick: () => go({ page: to }) }, text);
  const pager = h("div.pager", {}, turn("Previous", page - 1), `Page ${number(page + 1)} of ${number(pages)}`, turn("Next", page + 1));
  return [h("ul.rows", {}, rows.map(draw)), (pages > 1 || page > 0) && pager];
}

export const legend = () =>
  h("span.legend", {}, h("mark", {}, "by a person"), h("mark.guess", {}, "by the model"));
