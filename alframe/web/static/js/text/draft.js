// Spans being edited, in a question or a whole document. A draft never changes: each step gives a new one.
//
//   range      what the person is answering for
//   spans      {start, end, label}, with `guess` naming the source of a suggestion
//   selection  what a label would be given to: a range, which has a `label` when it is one of the spans
//
// Only the person selects, and an edit uses the selection up. It is then empty: a caret, from which the keys go on.
// Where every word gets a tag, a click marks nothing, so there one word is always selected.

import { coincide, contains, isSameSpan, outerFirst, overlaps, touching } from "./ranges.js";

const plain = ({ start, end }) => ({ start, end });
const answered = ({ start, end, label }) => ({ start, end, label });

export class Draft {
  constructor(text, task, { range, spans, selection }) {
    Object.assign(this, { text, task, range, spans, selection });
  }

  with(changes) {
    return new Draft(this.text, this.task, { ...this, ...changes });
  }

  get hasSelection() {
    return this.selection.start < this.selection.end;
  }

  get chosen() {
    return this.spans.find((span) => isSameSpan(span, this.selection));
  }

  get inRange() {
    return touching(this.spans, this.range);
  }

  // The words that still need a tag, in a task where each does.
  untagged(range) {
    const spans = touching(this.spans, range);
    return this.task.spans ? [] : this.text.wordsIn(range).filter((word) => !touching(spans, word).length);
  }

  // Selecting

  select(selection) {
    return selection ? this.with({ selection }) : this;
  }

  // Selects a word, or the span that it stands for. Where spans nest, that is only a span of just that word.
  selectAt(word, direction = 1) {
    if (!word) return this;
    const spans = this.spans.filter((span) => (this.task.nested ? coincide : overlaps)(span, word));
    return this.select(spans.at(direction > 0 ? 0 : -1) ?? word);
  }

  moveTo(position) {
    if (this.task.spans) return this.select({ start: position, end: position });
    return this.selectAt(this.text.after(position) ?? this.text.words.at(-1));
  }

  letGo() {
    return this.moveTo(this.selection.start);
  }

  step(direction, byLetter) {
    const { start, end } = this.selection;
    const entersSpan = (this.task.nested || byLetter) && this.text.after(start, byLetter)?.end < end;
    const from = entersSpan === direction > 0 ? start : end;
    const unit = this.text.next(from, direction, byLetter);
    return byLetter ? this.select(unit) : this.selectAt(unit, direction);
  }

  // To the next span in reading order, where an outer span comes before those inside it.
  jump(direction) {
    const [index, { start }] = [this.spans.indexOf(this.chosen), this.selection];
    if (index >= 0) return this.select(this.spans[index + direction]);
    return this.select(
      direction > 0 ? this.spans.find((span) => span.end > start) : this.spans.findLast((span) => span.start < start),
    );
  }

  // To the next word that begins so, in the range if it has one. From such a word, to the next anywhere.
  seek(letters) {
    const { text, selection, range } = this;
    const begins = (word) => text.slice(word).toLowerCase().startsWith(letters.toLowerCase());
    const onward = text.words.filter((word) => word.start >= selection.end);
    const near = text.wordsIn(selection).some(begins)
      ? []
      : [...onward.filter((word) => overlaps(word, range)), ...text.wordsIn(range)];
    return letters ? this.selectAt([...near, ...onward, ...text.words].find(begins)) : this;
  }

  // Editing

  // Adds spans, in place of `old` and of those that cannot stand beside them.
  #put(added, old) {
    const clashes = (span) => added.some((other) => (this.task.nested ? isSameSpan : overlaps)(span, other));
    const kept = this.spans.filter((span) => span !== old && !clashes(span));
    return this.with({ spans: [...kept, ...added].sort(outerFirst) });
  }

  label(label) {
    const { selection, range, text } = this;
    if (!this.hasSelection) return this;
    if (this.task.spans) return this.#put([{ ...plain(selection), label }], this.chosen).moveTo(selection.end);
    const tagged = text.wordsIn(selection).map((word) => ({ ...word, label }));
    return this.#put(tagged).moveTo(selection.end < range.end ? selection.end : tagged.at(-1).start);
  }

  // Gives the selection new bounds, and its span too if it is one.
  resize(bounds) {
    if (!this.task.spans || !this.chosen) return this.select(bounds);
    const span = { ...plain(bounds), label: this.chosen.label };
    return coincide(span, this.chosen) ? this : this.#put([span], this.chosen).select({ ...bounds, ...span });
  }

  // Moves the selection's free edge by a word or a letter, or else its start. As in a text editor, the end is free
  // until the selection is stretched backwards from its first word.
  stretch(direction, byLetter, atStart) {
    if (!this.hasSelection) return this.step(direction, byLetter);
    const { start, end, isBackward } = this.selection;
    const next = (from, way) => this.text.next(from, way, byLetter);
    const isSingle = next(start, 1).end >= end;
    const movesStart = isSingle ? direction < 0 : atStart || Boolean(isBackward);
    const bounds = movesStart
      ? { start: (direction < 0 ? next(start, -1) : next(next(start, 1).end, 1))?.start, end }
      : { start, end: (direction > 0 ? next(end, 1) : next(next(end, -1).start, -1))?.end };
    return bounds.start < bounds.end ? this.resize({ ...bounds, isBackward: movesStart && !atStart }) : this;
  }

  remove(gone = this.chosen ? [this.chosen] : this.spans.filter((span) => this.#isUnderSelection(span))) {
    if (!gone.length) return this;
    return this.with({ spans: this.spans.filter((span) => !gone.includes(span)) }).moveTo(gone[0].start);
  }

  #isUnderSelection(span) {
    return this.hasSelection && (this.task.nested ? contains : overlaps)(this.selection, span);
  }

  // Puts these spans in the range, in place of those that are there.
  fill(spans) {
    const outside = this.spans.filter((span) => !overlaps(span, this.range));
    return this.with({ spans: [...outside, ...spans.map(answered)].sort(outerFirst) }).letGo();
  }

  withRange(range) {
    return coincide(range, this.range) ? this : this.with({ range });
  }

  // Esc. Where spans nest, it first leaves a span's words selected, so that a label adds another.
  escape() {
    return this.task.nested && this.chosen ? this.select(plain(this.selection)) : this.letGo();
  }
}
