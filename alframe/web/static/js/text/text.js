// A stretch of a document, with its words and sentences. Positions count code points from the document's start.

import { clipped, firstWhere, rangeOf } from "./ranges.js";

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const LONGEST_BLOCK = 1500; // characters of a paragraph that are drawn together
const graphemes = new Intl.Segmenter();

const lengthOf = (string) => [...string].length;

export class Text {
  constructor({ text, offset, tokens = [], sentences = [] }) {
    // JavaScript counts an emoji as two, so such a text is held as a list.
    this.characters = /[\ud800-\udfff]/.test(text) ? [...text] : text;
    this.start = offset;
    this.end = offset + this.characters.length;
    this.words = tokens.map(rangeOf);
    this.sentences = sentences.map(rangeOf);
  }

  slice({ start, end }) {
    const part = this.characters.slice(Math.max(start - this.start, 0), end - this.start);
    return Array.isArray(part) ? part.join("") : part;
  }

  wordsIn(range) {
    const first = firstWhere(this.words, (word) => word.end > range.start);
    const last = firstWhere(this.words, (word) => word.start >= range.end);
    return clipped(this.words.slice(first, last), range);
  }

  lettersOf(word) {
    let end = word.start;
    return [...graphemes.segment(this.slice(word))].map(({ segment }) => ({
      start: end,
      end: (end += lengthOf(segment)),
    }));
  }

  // The word, or with `byLetter` the letter, that goes on past a position.
  after(position, byLetter = false) {
    const word = this.words[firstWhere(this.words, ({ end }) => end > position)];
    return word && byLetter ? this.lettersOf(word).find(({ end }) => end > position) : word;
  }

  before(position, byLetter = false) {
    const word = this.words[firstWhere(this.words, ({ start }) => start >= position) - 1];
    return word && byLetter ? this.lettersOf(word).findLast(({ start }) => start < position) : word;
  }

  // The next word or letter in a direction. From inside a word, it is the rest of that word.
  next(position, direction, byLetter) {
    const unit = direction > 0 ? this.after(position, byLetter) : this.before(position, byLetter);
    return unit && clipped([unit], direction > 0 ? { start: position, end: Infinity } : { start: 0, end: position })[0];
  }

  sentenceAt(position) {
    return this.sentences[firstWhere(this.sentences, ({ end }) => end > position)] ?? this.sentences.at(-1);
  }

  // By most of the words, since dir="auto" would follow a foreign name at the start. Null where there are no letters.
  direction(range = this) {
    const words = this.slice(range).match(/\p{L}[\p{L}\p{M}]*/gu);
    return words && (2 * words.filter((word) => RIGHT_TO_LEFT.test(word)).length > words.length ? "rtl" : "ltr");
  }

  // The paragraphs, with long ones in parts. `opens` is true after a line break.
  blocks() {
    const blocks = [];
    for (const sentence of this.sentences) {
      const last = blocks.at(-1);
      const opens = !last || this.slice({ start: last.end, end: sentence.start }).includes("\n");
      if (opens || last.end - last.start > LONGEST_BLOCK) blocks.push({ ...sentence, opens });
      else last.end = sentence.end;
    }
    return blocks.flatMap((block) => this.#parts(block));
  }

  #parts(block) {
    const parts = [];
    let rest = block;
    while (rest.end - rest.start > 3 * LONGEST_BLOCK) {
      const cut = this.after(rest.start + LONGEST_BLOCK).end;
      if (cut >= rest.end) break;
      parts.push({ ...rest, end: cut });
      rest = { start: cut, end: rest.end, opens: false };
    }
    return [...parts, rest];
  }
}
