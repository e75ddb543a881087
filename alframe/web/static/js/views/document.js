// One document, labelled in place. Only the paragraphs near the window are drawn word by word.

import { useEditorKeys } from "../editor/keys.js";
import { Palette } from "../editor/palette.js";
import { Passage } from "../editor/passage.js";
import { press } from "../editor/pointer.js";
import { reveal, useRangeInSight } from "../editor/sight.js";
import { classes, Component, html, useEffect, useLayoutEffect, useMemo } from "../html.js";
import { keepFocus } from "../parts/frame.js";
import { confirm, Meter } from "../parts/lists.js";
import { flag, Flags, showGuidelines } from "../parts/notes.js";
import { Status } from "../parts/status.js";
import { outbox } from "../state/outbox.js";
import * as reading from "../state/reading.js";
import { follow, go, link } from "../state/route.js";
import { state } from "../state/store.js";
import { clipped, firstWhere, overlaps, rangeOf } from "../text/ranges.js";
import { count, percent } from "../words.js";

const AHEAD = "800px";
const PLACE_MS = 400;
const SUGGESTIONS_MS = 1500;

class Block extends Component {
  static #owners = new WeakMap();
  static #near = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) Block.#owners.get(target).setState({ isNear: isIntersecting });
  }, { rootMargin: AHEAD });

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
    return html`<p class=${classes("passage", block.opens && "opens", !canEdit && "tagged-words")} dir=${(this.direction ??= text.direction(block))} data-end=${block.end}>
      ${isDrawn ? html`<${Passage} ...${{ text, canEdit, ...drawn }} within=${block} />` : text.slice(block)}
    </p>`;
  }
}

// For each block, the ranges that touch it.
function dealt(blocks, ranges) {
  const hands = blocks.map(() => []);
  for (const range of ranges) {
    for (let index = firstWhere(blocks, ({ end }) => end > range.start); blocks[index]?.start < range.end; index++) hands[index].push(range);
  }
  return hands;
}

const isAllUnaided = (sheet) => sheet.unaided.length === sheet.sentences.length;

function Sheet({ sheet, draft, known }) {
  const { text, selection, range } = draft;
  const blocks = useMemo(() => text.blocks(), [text]);
  const disputed = sheet.disputed.map((place) => ({ ...rangeOf(place), kind: "disputed", title: "People differ here" }));
  const unaided = isAllUnaided(sheet) ? [] : sheet.unaided.map(rangeOf).filter((sentence) => !reading.isConfirmed(sentence));
  const shaded = (ranges, kind) => ranges.map((run) => ({ ...run, kind }));
  const spans = dealt(blocks, draft.spans);
  const shades = dealt(blocks, [...shaded(known, "known"), ...shaded(unaided, "unaided"), ...disputed]);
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
function usePlace(number) {
  useEffect(() => {
    let timer;
    const blockAt = (y) => {
      const blocks = document.querySelector(".sheet")?.children ?? [];
      return blocks[Math.min(firstWhere(blocks, (block) => block.getBoundingClientRect().bottom > y), blocks.length - 1)];
    };
    const keep = () => {
      const cursor = document.querySelector(".sheet :is(.selection, .chosen)")?.getBoundingClientRect();
      const isInSight = cursor?.top > 0 && cursor.bottom < innerHeight;
      reading.keepPlace(number, isInSight ? state.reading.draft.selection.start : Number(blockAt(innerHeight / 3)?.previousSibling?.dataset.end ?? 0));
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
    return () => (events.abort(), clearTimeout(timer));
  }, [number]);
}

function askToFinish() {
  const { draft } = state.reading;
  const done = (withSuggestions) => async () => (await reading.finish({ withSuggestions })) && state.route.params.turn && go(link("label"));
  const open = draft.spans.filter((span) => span.guess).length;
  const text = draft.task.spans ? "Every word with no mark will count as none of your labels." : "Words with no tag stay unknown.";
  if (!open) return confirm("Mark this document as done?", text, { "Mark as done": done(false) });
  confirm("Mark this document as done?", `It has ${count(open, "dashed suggestion")} that you have not confirmed. ${text}`, {
    "Keep the suggestions": done(true),
    "Drop the suggestions": done(false),
  });
}

// Someone who only checks the suggestions would have the sentences without any stored as having nothing.
function finish() {
  const { sheet } = state.reading;
  const passed = isAllUnaided(sheet) ? [] : reading.passedOver();
  if (sheet.done) return;
  if (!passed.length) return askToFinish();
  confirm("Have you read the dotted sentences?", `The model suggests nothing in them, and you have left ${count(passed.length, "such sentence")} without a mark.`, {
    "Show me": () => reading.edit((draft) => draft.selectAt(draft.text.after(passed[0].start)).unpicked()),
    "There is nothing to mark": askToFinish,
  });
}

function Legend({ sheet }) {
  const isShared = sheet.hidden.length > 0;
  const why = isShared ? "they test the model, or someone else labels them too without seeing your marks" : "they test the model";
  const unaided = isAllUnaided(sheet)
    ? (isShared ? "Someone else labels this too, so you see no suggestions and only your own marks." : "This text tests the model, so nothing is suggested.")
    : html`<mark class="guess sample">Dashed marks</mark> are suggestions.
      ${sheet.unaided.length > 0 && html` <span class="unaided">Dotted sentences</span> get none: ${why}.`}`;
  return html`<p class="small">Marks are saved as you make them. Grey text is not confirmed yet. ${unaided}</p>`;
}

function Open({ sheet, draft, known, past, series }) {
  const { selection, text } = draft;
  const wasSeen = useRangeInSight(series, draft.range);
  const cursor = () => document.querySelector(".sheet :is(.selection, .chosen)");
  useLayoutEffect(() => (selection.start > text.words[0].start ? cursor()?.scrollIntoView({ block: "center" }) : scrollTo(0, 0)), [series]);
  useLayoutEffect(() => reveal(cursor()), [selection.start, selection.end]);
  usePlace(sheet.document);
  useEffect(() => {
    const timer = state.project.model.behind === 0 && setTimeout(() => reading.refreshSuggestions().catch(() => {}), SUGGESTIONS_MS);
    return () => clearTimeout(timer);
  }, [state.project.model.behind === 0 && state.project.revision]);

  const confirmShown = (event) => event.detail < 2 && reading.isRead() && wasSeen() && reading.confirmSentence();
  const flagIt = () => flag(sheet.document, selection, text.slice(selection));
  useEditorKeys({ draft, edit: reading.edit }, {
    Enter: confirmShown,
    a: reading.keepSuggestion,
    z: reading.takeBack,
    u: reading.takeBack,
    d: finish,
    f: flagIt,
    g: showGuidelines,
  });
  const share = text.sentences.filter((sentence) => reading.isConfirmed(sentence)).length / text.sentences.length;
  const waiting = outbox.keys().length;
  return html`<div class="editor" onMouseDown=${keepFocus}>
    <section class="stage">
      <div class="prompt">
        <div class="heading">
          <h1><bdi>${sheet.name}</bdi>${sheet.done && html`<span class="badge">Done</span>`}</h1>
          <button class="slim quiet" onClick=${showGuidelines}>Guidelines <kbd>G</kbd></button>
        </div>
        <${Legend} sheet=${sheet} />
      </div>
      <${Flags} flags=${sheet.flags} />
      <${Sheet} ...${{ sheet, draft, known }} />
      <div class="actions">
        <button class="primary" onClick=${confirmShown}>Confirm sentence <kbd>Enter</kbd></button>
        ${sheet.done ? html`<button onClick=${reading.reopen}>Reopen</button>` : html`<button onClick=${finish}>Done <kbd>D</kbd></button>`}
        ${sheet.done && sheet.next !== null && html`<a class="button" href=${link("document", { id: sheet.next })}>Next document</a>`}
        <span class="share small muted"><${Meter} share=${share} name="Sentences confirmed" /> ${percent(share)}%</span>
        <span class=${classes("small muted", waiting && "late")} id="saved">${waiting ? "Saving…" : past.length > 0 && "Saved"}</span>
        <span class="gap" />
        <button class="quiet" onClick=${flagIt}>Flag <kbd>F</kbd></button>
        <button class="quiet" disabled=${!past.length} onClick=${reading.takeBack}>Undo <kbd>Z</kbd></button>
      </div>
    </section>
    <${Palette} draft=${draft} edit=${reading.edit} />
    <${Status} />
  </div>`;
}

export function Document() {
  const { sheet, draft, fault, series } = state.reading ?? {};
  if (draft) return html`<${Open} key=${series} ...${state.reading} />`;
  if (!sheet && !fault) return html`<p class="empty late">Loading…</p>`;
  return html`<div class="empty">
    <h1>${fault ? "This document cannot be shown" : "This document has no words"}</h1>
    ${fault && html`<p role="alert">${fault}</p><button onClick=${follow}>Try again</button>`}
    <a href="#documents">All documents</a>
  </div>`;
}
