// An answer being edited. Positions count tokens, ranges are half-open, and a span is [start, end, label].
// `spans` covers the whole sentence; only those from `start` to `end` are part of the answer.

const overlaps = (span, start, end) => span[0] < end && start < span[1];
const positions = (start, end) => Array.from({ length: end - start }, (_, i) => start + i);

export class Draft {
  constructor(card, hasSpans) {
    Object.assign(this, { card, hasSpans, start: card.start, end: card.end, spans: card.spans, past: [] });
    const [first, last] = card.focus;
    const isWhole = last - first === card.tokens.length;
    if (!hasSpans) this.selectAt(this.untagged(card.start, card.end)[0] ?? first);
    else if (isWhole) this.selectAt(first);
    else this.select(...(this.spans.find((span) => overlaps(span, first, last)) ?? card.focus));
  }

  get length() {
    return this.card.tokens.length;
  }

  get answer() {
    return { start: this.start, end: this.end, spans: this.spans.filter((span) => overlaps(span, this.start, this.end)) };
  }

  get selectedSpan() {
    return this.spans.find((span) => span[0] === this.from && span[1] === this.to);
  }

  get selectedText() {
    return textOf(this.card, this.from, this.to);
  }

  spanAt(token) {
    return this.spans.find((span) => overlaps(span, token, token + 1));
  }

  untagged(start, end) {
    return positions(start, end).filter((token) => !this.spanAt(token));
  }

  select(from, to) {
    Object.assign(this, { from, to });
  }

  selectAt(token) {
    if (token >= 0 && token < this.length) this.select(...(this.spanAt(token) ?? [token, token + 1]));
  }

  step(direction) {
    this.selectAt(direction > 0 ? this.to : this.from - 1);
  }

  jump(direction) {
    const next = direction > 0 ? this.spans.find((s) => s[0] >= this.to) : this.spans.findLast((s) => s[1] <= this.from);
    if (next) this.select(...next);
  }

  // Moves an edge of the selection, and of its span if it is one. Pushed past the other edge, it moves that one.
  nudge(edge, direction) {
    const isSingle = this.to - this.from === 1;
    const movesEnd = isSingle ? direction > 0 : edge === "end";
    const [from, to] = movesEnd ? [this.from, this.to + direction] : [this.from + direction, this.to];
    if (from >= 0 && to <= this.length) this.resize(from, to);
  }

  resize(from, to) {
    const own = this.hasSpans && this.selectedSpan;
    this.select(from, to);
    if (!own) return;
    this.remember();
    this.cover(Math.min(from, own[0]), Math.max(to, own[1]));
    const trimmed = this.spans
      .filter((span) => span !== own)
      .map(([start, end, label]) => (start < from ? [start, Math.min(end, from), label] : [Math.max(start, to), end, label]));
    this.put([...trimmed.filter((span) => span[0] < span[1]), [from, to, own[2]]]);
  }

  label(label) {
    const { from, to } = this;
    this.remove();
    this.put([...this.spans, ...(this.hasSpans ? [[from, to, label]] : positions(from, to).map((i) => [i, i + 1, label]))]);
    if (!this.hasSpans && to < this.end) this.step(1);
  }

  remove(from = this.from, to = this.to) {
    this.remember();
    this.cover(from, to);
    this.put(this.spans.filter((span) => !overlaps(span, from, to)));
  }

  widen(start, end) {
    this.remember();
    this.cover(Math.max(start, 0), Math.min(end, this.length));
  }

  takeBack(edits = 1) {
    Object.assign(this, this.past.splice(-edits)[0]);
  }

  // The range never cuts a span, or the rest of that span would be lost.
  cover(start, end) {
    const cut = this.spans.filter((span) => overlaps(span, start, end));
    this.start = Math.min(this.start, start, ...cut.map((span) => span[0]));
    this.end = Math.max(this.end, end, ...cut.map((span) => span[1]));
  }

  put(spans) {
    this.spans = spans.sort((one, other) => one[0] - other[0]);
  }

  remember() {
    this.past.push({ start: this.start, end: this.end, spans: this.spans });
  }
}

export const textOf = ({ tokens, gaps }, start, end) =>
  positions(start, end).map((i) => tokens[i] + (i < end - 1 ? gaps[i] : "")).join("");
