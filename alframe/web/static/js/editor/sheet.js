// The text of a whole document. Only the paragraphs near the window are drawn word by word.

import { classes, Component, html, useEffect, useMemo } from "../html.js";
import * as reading from "../state/reading.js";
import { state } from "../state/store.js";
import { clipped, firstWhere, overlaps } from "../text/ranges.js";
import { disputedShades, Passage } from "./passage.js";
import { press } from "./pointer.js";

const AHEAD = "800px";
const PLACE_MS = 400;

export const cursor = () => document.querySelector(".sheet :is(.selection, .chosen)");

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

  render({ text, block, labels, ...drawn }) {
    const canEdit = state.project.has_spans;
    const isDrawn = this.wasNear || drawn.selection;
    const looks = classes("passage", block.opens && "opens", !canEdit && "tagged-words");
    this.direction ??= text.direction(block);
    return html`<p class=${looks} dir=${this.direction} data-end=${block.end}>
      ${isDrawn ? html`<${Passage} ...${{ text, canEdit, ...drawn }} within=${block} />` : text.slice(block)}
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
  const spans = dealt(blocks, draft.spans);
  const shades = dealt(blocks, [
    ...shaded(known, "known"),
    ...shaded(reading.unaided(), "unaided"),
    ...disputedShades(sheet),
  ]);
  // A block is drawn again when what it is given changes, and so when a label is renamed.
  const labels = state.project.labels.map(({ id, name }) => id + name).join();
  return html`<article class="sheet" onPointerDown=${(event) => press(event, { draft, edit: reading.edit })}>
    ${blocks.map((block, index) => html`<${Block}
      ...${{ text, block, labels }}
      spans=${spans[index]}
      shades=${clipped(shades[index], block)}
      range=${overlaps(range, block) ? range : null}
      selection=${overlaps(selection, block) ? selection : null}
    />`)}
  </article>`;
}

// Tells the server how far down the person is, and the state how far they have seen.
export function usePlace(number) {
  useEffect(() => {
    let timer;
    const blockAt = (y) => {
      const blocks = document.querySelector(".sheet")?.children ?? [];
      return blocks[
        Math.min(
          firstWhere(blocks, (block) => block.getBoundingClientRect().bottom > y),
          blocks.length - 1,
        )
      ];
    };
    const keep = () => {
      const box = cursor()?.getBoundingClientRect();
      const isInSight = box?.top > 0 && box.bottom < innerHeight;
      const scrolledTo = Number(blockAt(innerHeight / 3)?.previousSibling?.dataset.end ?? 0);
      reading.keepPlace(number, isInSight ? state.reading.draft.selection.start : scrolledTo);
    };
    const onMove = () => {
      if (!state.reading?.sheet) return;
      reading.noteShown(Number(blockAt(innerHeight)?.dataset.end ?? 0));
      clearTimeout(timer);
      timer = setTimeout(keep, PLACE_MS);
    };
    const events = new AbortController();
    for (const type of ["scroll", "keyup", "pointerup"]) addEventListener(type, onMove, { signal: events.signal });
    onMove();
    return () => {
      events.abort();
      clearTimeout(timer);
    };
  }, [number]);
}
