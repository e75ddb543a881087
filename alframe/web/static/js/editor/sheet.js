// The text of a whole document. Only the paragraphs near the window are drawn word by word.

import { classes, Component, html, useLayoutEffect, useMemo } from "../html.js";
import { Flags } from "../parts/notes.js";
import * as reading from "../state/reading.js";
import { state } from "../state/store.js";
import { clipped, firstWhere, overlaps, triple } from "../text/ranges.js";
import { Passage, shadesOf } from "./passage.js";
import { press } from "./pointer.js";
import { cursor } from "./sight.js";

const AHEAD = "800px";

class Block extends Component {
  static #owners = new WeakMap();
  static #near = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) Block.#owners.get(target).setState({ isNear: isIntersecting });
    },
    { rootMargin: AHEAD },
  );

  componentDidMount() {
    Block.#owners.set(this.base, this);
    Block.#near.observe(this.base);
  }

  componentWillUnmount() {
    Block.#near.unobserve(this.base);
  }

  shouldComponentUpdate({ text, block, ...drawn }, { isNear }) {
    this.wasNear ||= isNear || drawn.selection; // once drawn it stays so, since its height would change
    const [before, now] = [this.drawn, this.wasNear && JSON.stringify(drawn)];
    this.drawn = now;
    return now !== before;
  }

  render({ text, block, labels, flags, ...drawn }) {
    const canEdit = state.project.has_spans;
    const isDrawn = this.wasNear || drawn.selection;
    const looks = classes("passage", block.opens && "opens", !canEdit && "tagged-words");
    this.direction ??= text.direction(block);
    // A flag's comment comes after the sentence with its words.
    const cuts = [...new Set([block.start, ...flags.map(({ at }) => at), block.end])].sort((one, other) => one - other);
    const part = (end, index) => html`
      <${Passage} ...${{ text, canEdit, ...drawn }} within=${{ start: cuts[index], end }} />
      <${Flags} flags=${flags.filter(({ at }) => at === end)} />`;
    return html`<p class=${looks} dir=${this.direction} data-end=${block.end}>
      ${isDrawn ? cuts.slice(1).map(part) : text.slice(block)}
    </p>`;
  }
}

// For each block, the ranges that touch it.
function dealt(blocks, ranges) {
  const hands = blocks.map(() => []);
  for (const range of ranges) {
    for (let index = firstWhere(blocks, ({ end }) => end > range.start); blocks[index]?.start < range.end; index++)
      hands[index].push(range);
  }
  return hands;
}

export function Sheet({ sheet, draft, known }) {
  const { text, selection, range } = draft;
  const blocks = useMemo(() => text.blocks(), [text]);
  const shaded = (ranges, kind) => ranges.map((run) => ({ ...run, kind }));
  const spans = dealt(blocks, draft.spans.map((span) => ({ ...span, says: sheet.says[triple(span)] })));
  const shades = dealt(blocks, [
    ...shaded(known, "known"),
    ...shaded(reading.unaided(), "unaided"),
    ...shadesOf(sheet),
  ]);
  const flags = sheet.flags.map((flag) => ({ ...flag, at: text.sentenceAt(flag.start).end }));
  // A block is drawn again when what it is given changes, and so when a label is renamed.
  const labels = state.project.labels.map(({ id, name }) => id + name).join();
  return html`<article class="sheet" onPointerDown=${(event) => press(event, { draft, edit: reading.edit })}>
    ${blocks.map((block, index) => html`<${Block}
      ...${{ text, block, labels }}
      spans=${spans[index]}
      shades=${clipped(shades[index], block)}
      range=${overlaps(range, block) ? range : null}
      selection=${selection.start <= block.end && block.start <= selection.end ? selection : null}
      flags=${flags.filter(({ at }) => block.start < at && at <= block.end)}
    />`)}
  </article>`;
}

// Notes how far the person has seen, and where to open again: where they last worked, or as far as they have read on
// from there. Scrolling up does not count, since that is also the way to the tabs.
export function usePlace({ selection, range }) {
  useLayoutEffect(() => {
    let place = Math.min(selection.start, range.end - 1);
    const blockAt = (y) => {
      const blocks = document.querySelector(".sheet").children;
      const index = firstWhere(blocks, (block) => block.getBoundingClientRect().bottom > y);
      return blocks[Math.min(index, blocks.length - 1)];
    };
    const look = () => {
      if (cursor()?.getBoundingClientRect().bottom < 0)
        place = Math.max(place, Number(blockAt(innerHeight / 3).previousSibling?.dataset.end ?? 0));
      reading.notePlace(place, Number(blockAt(innerHeight).dataset.end));
    };
    addEventListener("scroll", look);
    look();
    return () => removeEventListener("scroll", look);
  }, [selection]);
}
