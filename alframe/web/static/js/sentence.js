// Draws a sentence with its spans. Tokens stay inline, so that lines wrap and right-to-left text runs as it should.

import { state } from "./api.js";
import { h } from "./dom.js";
import { colourOf, labelOf } from "./labels.js";

// `shown` is the stretch to draw. With a `draft`, spans get edges to drag and the selection is lit.
export function drawSentence(passage, { spans, start, end, shown = [0, passage.tokens.length], focus, draft }) {
  const { tokens, gaps } = passage;
  const starting = new Map(spans.map((span) => [span[0], span]));
  const known = new Set(passage.known.map(String));
  const offered = new Set(passage.spans.map(String));
  const selectedSpan = draft?.selectedSpan;

  function token(i) {
    const element = h("span.token", { "data-token": i }, tokens[i]);
    element.classList.toggle("focus", Boolean(focus) && focus[0] <= i && i < focus[1]);
    element.classList.toggle("selected", Boolean(draft) && !selectedSpan && draft.from <= i && i < draft.to);
    return element;
  }

  function mark(span) {
    const [first, last, id] = span;
    const label = labelOf(id);
    const edge = (side) => draft?.hasSpans && h("span.edge", { "data-edge": side });
    const remove = draft?.hasSpans && h("button.remove", { tabIndex: -1, ariaLabel: `Remove ${label.name}` });
    const words = h("span.words", {}, run(first, last, false));
    const tag = h("bdi.tag", { title: label.definition }, label.name, remove);
    const element = h("mark", { "data-span": first, style: colourOf(label.id) }, edge("start"), words, tag, edge("end"));
    element.classList.toggle("guess", offered.has(String(span)) && !known.has(String(span)));
    element.classList.toggle("selected", span === selectedSpan);
    return element;
  }

  function run(first, last, withSpans = true) {
    const nodes = [];
    for (let i = first; i < last; ) {
      const span = withSpans && starting.get(i);
      nodes.push(span ? mark(span) : token(i));
      i = span ? span[1] : i + 1;
      if (i < last) nodes.push(gaps[i - 1]);
    }
    return nodes;
  }

  const [first, last] = covering(shown, spans);
  const parts = [first > 0 && "… "];
  if (start === undefined) parts.push(run(first, last));
  else {
    const [from, to] = covering([start, end], spans);
    parts.push(h("span.beyond", {}, run(first, from), from > first && gaps[from - 1]));
    parts.push(h("span.range", {}, run(from, to)));
    parts.push(h("span.beyond", {}, to < last && gaps[to - 1], run(to, last)));
  }
  const element = h("p.sentence", { dir: directionOf(tokens) }, parts, last < tokens.length && " …");
  element.classList.toggle("tagged-words", !state.has_spans);
  return element;
}

function covering([start, end], spans) {
  const cut = spans.filter((span) => span[0] < end && start < span[1]);
  return [Math.min(start, cut[0]?.[0] ?? start), Math.max(end, cut.at(-1)?.[1] ?? end)];
}

// By most of the words, since dir="auto" would follow a foreign name at the start.
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;

export function directionOf(tokens) {
  const words = tokens.filter((token) => /\p{L}/u.test(token));
  return 2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr";
}
