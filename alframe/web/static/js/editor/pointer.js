// The mouse in the editor. A drag only moves the selection, and the edit is made when it ends, so the text holds still.

import { state } from "../state/store.js";
import { pen } from "../state/tools.js";
import { coincide, hull, isSameSpan } from "../text/ranges.js";

// The word under the pointer, or its letter.
function unitAt(event, text) {
  const element = document.elementsFromPoint(event.clientX, event.clientY).find((found) => found.matches(".word"));
  if (!element) return null;
  const piece = { start: Number(element.dataset.start), end: Number(element.dataset.end) };
  if (!event.altKey && !state.tools.byLetter) return piece;
  const letters = text.lettersOf(piece);
  const bounds = new Range();
  let offset = 0;
  const isUnder = (letter) => {
    bounds.setStart(element.firstChild, offset);
    bounds.setEnd(element.firstChild, (offset += text.slice(letter).length));
    return [...bounds.getClientRects()].some((box) => box.left <= event.clientX && event.clientX <= box.right);
  };
  return letters.find(isUnder) ?? null;
}

function spanOf(target, draft) {
  const [start, end, label] = target.closest("mark")?.dataset.span.split(",").map(Number) ?? [];
  return draft.spans.find((span) => isSameSpan(span, { start, end, label }));
}

function follow(text, onMove, onEnd) {
  const drag = new AbortController();
  const on = (type, act) => addEventListener(type, act, { signal: drag.signal });
  on("pointermove", (event) => {
    const unit = unitAt(event, text);
    if (unit) onMove(unit);
  });
  on("pointerup", () => {
    drag.abort();
    onEnd();
  });
  on("pointercancel", () => drag.abort());
}

function dragEdge(range, edge, { draft, edit }, onEnd) {
  let bounds = { start: range.start, end: range.end };
  const onMove = (unit) => {
    const moved = { ...bounds, [edge]: unit[edge] };
    if (moved.start < moved.end && !coincide(moved, bounds)) edit((now) => now.select((bounds = moved)));
  };
  follow(draft.text, onMove, () => edit((now) => onEnd(now, bounds)));
}

function dragWords(first, clicked, { draft, edit }) {
  let bounds = first;
  let hasMoved = false;
  const onMove = (unit) => {
    if (coincide(hull([first, unit]), bounds)) return;
    [bounds, hasMoved] = [hull([first, unit]), true];
    edit((now) => now.select(bounds));
  };
  // A click on a span selects it. Where spans nest, a second click labels the word inside it.
  const goesInside =
    state.tools.byLetter || (draft.task.nested && clicked === draft.chosen && !draft.selection.passing);
  const selects = clicked && (!goesInside || coincide(clicked, first));
  const onEnd = (now) => {
    if (!now.task.spans) return hasMoved ? now : now.selectAt(first);
    return selects && !hasMoved ? now.select(clicked) : now.select(bounds).label(pen());
  };
  follow(draft.text, onMove, () => edit(onEnd));
}

// `editor` has the `draft` and `edit`, and with brackets the `least` that the range must hold.
export function press(event, editor) {
  const { draft, edit, least } = editor;
  if (event.button) return;
  const span = spanOf(event.target, draft);
  const { of, edge } = event.target.dataset;
  const unit = unitAt(event, draft.text);
  if (event.target.matches(".remove")) edit((now) => now.remove([span]));
  else if (of === "span") dragEdge(span, edge, editor, (now, bounds) => now.select(span).resize(bounds));
  else if (of === "range")
    dragEdge(draft.range, edge, editor, (now, bounds) => now.select(draft.selection).withRange(hull([bounds, least])));
  else if (unit && event.shiftKey) edit((now) => now.resize(hull([now.selection, unit])));
  else if (unit) dragWords(unit, span, editor);
  else if (span) edit((now) => now.select(span));
}
