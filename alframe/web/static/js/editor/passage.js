// Draws text with its spans. All of it is inline, so that lines wrap and right-to-left text runs as it should.

import { classes, html } from "../html.js";
import { colourOf, labelOf } from "../state/labels.js";
import { clipped, isSameSpan, outerFirst, rangeOf } from "../text/ranges.js";
import { percent } from "../words.js";

// Draws `within`, with `wrap` around each range and `fill` between them. Where two cross, the later is drawn in parts.
function nest(within, ranges, wrap, fill) {
  const nodes = [];
  let waiting = clipped(ranges, within).sort(outerFirst);
  let at = within.start;
  while (waiting.length) {
    const [outer, ...rest] = waiting;
    const inner = clipped(rest, outer);
    nodes.push(fill({ start: at, end: outer.start }), wrap(outer, nest(outer, inner, wrap, fill), depthOf(inner)));
    waiting = clipped(rest, { start: outer.end, end: within.end }).sort(outerFirst);
    at = outer.end;
  }
  return [...nodes, fill({ start: at, end: within.end })];
}

function depthOf(ranges) {
  const above = (point) => ranges.filter(({ start, end }) => start <= point && point < end).length;
  return Math.min(3, Math.max(0, ...ranges.map(({ start }) => above(start))));
}

// An empty selection is drawn on a side of a word: the start of the next, unless a word ends just there.
function caretOf(text, { start, end }) {
  if (start !== end) return null;
  const [before, after] = [text.before(start), text.after(start)];
  return after && (before?.end !== start || after.start === start)
    ? { side: "start", at: after.start }
    : { side: "end", at: before.end };
}

function drawWords(text, within, caret) {
  const nodes = [];
  let at = within.start;
  const gapTo = (end) => {
    const gap = text.slice({ start: at, end });
    const endsLine = gap.includes("\n") && text.sentenceAt(at)?.start === end;
    return endsLine ? html`<span class="break">${gap}</span>` : gap;
  };
  for (const word of text.wordsIn(within)) {
    const looks = classes("word", caret && word[caret.side] === caret.at && `caret ${caret.side}`);
    nodes.push(
      gapTo(word.start),
      html`<span class=${looks} data-start=${word.start} data-end=${word.end}>${text.slice(word)}</span>`,
    );
    at = word.end;
  }
  return [...nodes, gapTo(within.end)];
}

function origin({ guess, confidence, by }) {
  if (guess) return `Suggested by ${guess}${confidence ? `, ${percent(confidence)}% sure` : ""}`;
  return by ? `Labelled by ${by}` : undefined;
}

const Handle = ({ of, edge }) => html`<span class="handle" data-of=${of} data-edge=${edge} />`;

// `part` is the stretch of the span that this draws: all of it, unless another span or a paragraph's end cuts it.
function Mark({ text, span, part, depth, isChosen, canEdit, children }) {
  const label = labelOf(span.label);
  const [opens, closes] = [part.start === span.start, part.end === span.end];
  const direction = text.direction(span);
  return html`<span class="run" data-direction=${direction}><mark
      class=${classes(span.guess && "guess", isChosen && "chosen")}
      style=${{ ...colourOf(label.id), "--depth": depth }}
      dir=${direction}
      title=${origin(span)}
      data-span=${[span.start, span.end, span.label].join()}
    >
      ${canEdit && opens && html`<${Handle} of="span" edge="start" />`}
      ${children}
      ${closes && html`<bdi class="tag">${label.name}${span.says && html`<span class="says"> · ${span.says}</span>`}</bdi>`}
      ${canEdit && closes && html`<${Handle} of="span" edge="end" />`}
      ${canEdit && closes && html`<span class="remove" title="Remove" />`}
    </mark></span>`;
}

export const shadesOf = ({ disputed, flags }) => [
  ...disputed.map((place) => ({ ...rangeOf(place), kind: "disputed", title: "People differ here" })),
  ...flags.map(({ start, end, comment }) => ({ start, end, kind: "flagged", title: comment })),
];

// `shades` are ranges with a `kind`, which is their class. `range` is drawn as the part to answer for.
export function Passage({ text, within = text, spans, range, shades = [], selection, canEdit, hasBrackets }) {
  const parts = spans.filter((span) => labelOf(span.label)).map((span) => ({ start: span.start, end: span.end, span }));
  const isChosen = (span) => Boolean(selection) && isSameSpan(span, selection);
  const caret = selection && caretOf(text, selection);
  const selected = selection && !caret && !spans.some(isChosen) ? [{ ...selection, kind: "selection" }] : [];

  const shaded = (stretch) =>
    nest(
      stretch,
      [...shades, ...selected],
      ({ kind, title }, nodes) => html`<span class=${kind} title=${title}>${nodes}</span>`,
      (rest) => drawWords(text, rest, caret),
    );
  const mark = (part, nodes, depth) =>
    html`<${Mark} ...${{ text, part, depth, canEdit }} span=${part.span} isChosen=${isChosen(part.span)}>${nodes}<//>`;
  const marked = (stretch) => nest(stretch, parts, mark, shaded);
  const bracket = (edge) => hasBrackets && html`<${Handle} of="range" edge=${edge} />`;
  const ranged = (_, nodes) => html`<span class="range">${bracket("start")}${nodes}${bracket("end")}</span>`;
  return nest(within, range ? [range] : [], ranged, marked);
}
