// Spans being edited, in a question or a whole document. A draft never changes: each step gives a new one.
//
//   range      what the person is answering for. It never cuts a span.
//   spans      {start, end, label}, with `guess` naming the source of a suggestion
//   selection  a range, which has a `label` when it is one of the spans. It is `passing` if the person did not
//              pick it: it is where the page began, or the span that they have just made.
//   past       the three as they were before each edit

import { coincide, contains, hull, isSameSpan, outerFirst, overlaps, touching, widened } from "./ranges.js";

const plain = ({ start, end }) => ({ start, end });
const answered = ({ start, end, label }) => ({ start, end, label });

export class Draft {
  constructor(text, task, { range, spans, selection, past = [] }) {
    Object.assign(this, { text, task, range, spans, selection, past });
  }

  toJSON() {
    return { range: this.range, spans: this.spans, selection: this.selection, past: this.past };
  }

  with(changes) {
    return new Draft(this.text, this.task, { ...this.toJSON(), ...changes });
  }

  get chosen() {
    return this.spans.find((span) => isSameSpan(span, this.selection));
  }

  get inRange() {
    return touching(this.spans, this.range);
  }

  untagged(range) {
    const spans = touching(this.spans, range);
    return this.text.wordsIn(range).filter((word) => !spans.some((span) => overlaps(span, word)));
  }

  // Selecting

  select(selection) {
    return selection ? this.with({ selection }) : this;
  }

  // Selects a word, or the span that it stands for. Where spans nest, that is only a span of just that word.
  selectAt(word) {
    if (!word) return this;
    return this.select(this.spans.find((span) => (this.task.nested ? coincide : overlaps)(span, word)) ?? word);
  }

  unpicked() {
    return this.select({ ...this.selection, passing: true });
  }

  letGo() {
    return this.select(plain(this.selection));
  }

  step(direction, byLetter) {
    const { start, end } = this.selection;
    const entersSpan = (this.task.nested || byLetter) && !contains(this.text.after(start, byLetter), this.selection);
    const unit =
      direction > 0
        ? this.text.after(entersSpan ? start : end, byLetter)
        : this.text.before(entersSpan ? end : start, byLetter);
    return byLetter ? this.select(unit) : this.selectAt(unit);
  }

  // To the next span in reading order, where an outer span comes before those inside it.
  jump(direction, among = this.spans) {
    const index = among.indexOf(this.chosen);
    if (index >= 0) return this.select(among[index + direction]);
    const { start } = this.selection;
    return this.select(
      direction > 0 ? among.find((span) => span.start >= start) : among.findLast((span) => span.start <= start),
    );
  }

  // To the next word that begins so, going round to the start of the range.
  seek(letters) {
    const begins = (word) => this.text.slice(word).toLowerCase().startsWith(letters.toLowerCase());
    const stretches = [
      { start: this.selection.start, end: this.range.end },
      this.range,
      { start: this.range.end, end: Infinity },
    ];
    return this.selectAt(stretches.flatMap((stretch) => this.text.wordsIn(stretch)).find(begins));
  }

  // Editing

  #edit({ spans = this.spans, selection = this.selection, range = this.range }, reach = []) {
    const { past, ...before } = this.toJSON();
    return this.with({
      spans: spans.toSorted(outerFirst),
      selection,
      range: widened(hull([range, ...reach]), spans),
      past: [...past, before],
    });
  }

  // Adds spans, in place of `old` and of those that cannot stand beside them.
  #put(added, old, selection) {
    const clashes = (span) => added.some((other) => (this.task.nested ? isSameSpan : overlaps)(span, other));
    const gone = this.spans.filter((span) => span === old || clashes(span));
    return this.#edit({ spans: [...this.spans.filter((span) => !gone.includes(span)), ...added], selection }, [
      ...added,
      ...gone,
    ]);
  }

  label(label) {
    if (this.task.spans) {
      const span = { ...plain(this.selection), label };
      return this.#put([span], this.chosen, { ...span, passing: true });
    }
    const tagged = this.text.wordsIn(this.selection).map((word) => ({ ...word, label }));
    const draft = this.#put(tagged, null, this.selection);
    return draft.selectAt(this.selection.end < draft.range.end ? this.text.after(this.selection.end) : tagged.at(-1));
  }

  // Gives the selection new bounds, and its span too if it is one.
  resize(bounds) {
    if (!this.task.spans || !this.chosen) return this.select(bounds);
    const span = { ...plain(bounds), label: this.chosen.label };
    return coincide(span, this.chosen) ? this : this.#put([span], this.chosen, span);
  }

  // Moves an edge by a word or a letter. Pushed past the other edge, it moves that one.
  nudge(edge, direction, byLetter) {
    const { start, end } = this.selection;
    const [after, before] = [(at) => this.text.after(at, byLetter), (at) => this.text.before(at, byLetter)];
    const isSingle = after(start).end >= end;
    const movesEnd = isSingle ? direction > 0 : edge === "end";
    const bounds = movesEnd
      ? { start, end: (direction > 0 ? after(end) : before(before(end).start))?.end }
      : { start: (direction > 0 ? after(after(start).end) : before(start))?.start, end };
    return bounds.start < bounds.end ? this.resize(bounds) : this;
  }

  remove(gone = this.chosen ? [this.chosen] : this.spans.filter((span) => this.#isUnderSelection(span))) {
    if (!gone.length) return this;
    return this.#edit(
      { spans: this.spans.filter((span) => !gone.includes(span)), selection: plain(this.selection) },
      gone,
    );
  }

  #isUnderSelection(span) {
    return this.task.nested ? contains(this.selection, span) : overlaps(this.selection, span);
  }

  // Puts these spans in the range, in place of those that are there.
  fill(spans) {
    const outside = this.spans.filter((span) => !overlaps(span, this.range));
    return this.#edit({ spans: [...outside, ...spans.map(answered)], selection: plain(this.selection) }, spans);
  }

  withRange(range) {
    return coincide(widened(range, this.spans), this.range) ? this : this.#edit({ range });
  }

  takeBack() {
    return this.past.length ? this.with({ ...this.past.at(-1), past: this.past.slice(0, -1) }) : this;
  }

  // As it was before any edit. This is an edit too, so it can be taken back.
  startAgain() {
    return this.past.length ? this.#edit(this.past[0]) : this;
  }
}
