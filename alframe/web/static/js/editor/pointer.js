// The mouse in the editor. A drag only moves the selection, and the edit is made when it ends, so the text holds still.
// It leaves nothing selected but a mark that was clicked.

import { state } from "../state/store.js";
import { pen, setTools } from "../state/tools.js";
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

// Selects what the pointer reaches, which is at first `bounds`. `finish` is given the draft and, if it moved, where to.
function drag({ draft, edit }, { bounds, reach, finish, repeats }) {
  const events = new AbortController();
  const on = (type, act) => addEventListener(type, act, { signal: events.signal });
  const editThis = (step) => edit((now) => (now.text === draft.text ? step(now) : now)); // if it is still shown
  let moved = null;
  on("pointermove", (event) => {
    const unit = unitAt(event, draft.text);
    const reached = unit && reach(unit);
    if (!reached || reached.start >= reached.end || coincide(reached, moved ?? bounds)) return;
    moved = reached;
    editThis((now) => now.select(moved));
  });
  on("mousedown", ({ detail }) => detail > 1 && !repeats && events.abort()); // a double click counts once
  on("pointerup", () => editThis((now) => finish(now, moved)));
  on("pointercancel", () => editThis((now) => now.letGo()));
  for (const type of ["pointerup", "pointercancel"]) on(type, () => events.abort());
}

function dragEdge(editor, { start, end }, edge, finish) {
  drag(editor, { bounds: { start, end }, reach: (unit) => ({ start, end, [edge]: unit[edge] }), finish });
}

// A click on a span selects it. Where spans nest, a second click labels the word inside it.
function dragWords(editor, first, clicked) {
  const { task, chosen } = editor.draft;
  const isAgain = task.nested && clicked && clicked === chosen;
  const goesInside = state.tools.byLetter || isAgain;
  const selects = clicked && (!goesInside || coincide(clicked, first));
  const finish = (now, moved) => {
    if (!task.spans) return moved ? now : now.selectAt(first);
    return selects && !moved ? now.select(clicked) : now.select(moved ?? first).label(pen());
  };
  drag(editor, { bounds: first, reach: (unit) => hull([first, unit]), finish, repeats: isAgain });
}

// `editor` has the `draft` and `edit`, and with brackets the `least` that the range must hold.
export function press(event, editor) {
  const { draft, least } = editor;
  if (event.button) return;
  const span = spanOf(event.target, draft);
  const { of, edge } = event.target.dataset;
  const unit = unitAt(event, draft.text);
  const click = (finish) => drag(editor, { reach: () => null, finish });
  const resize = (now, moved) => (moved ? now.select(span).resize(moved).letGo() : now.select(span));
  const bracket = (now, moved) => now.withRange(moved ? hull([moved, least]) : now.range).letGo();
  setTools({ jump: null, digits: "" });
  if (event.target.matches(".remove")) click((now) => now.remove([span]));
  else if (of === "span") dragEdge(editor, span, edge, resize);
  else if (of === "range") dragEdge(editor, draft.range, edge, bracket);
  else if (unit && event.shiftKey && draft.hasSelection) click((now) => now.resize(hull([now.selection, unit])));
  else if (unit) dragWords(editor, unit, span);
  else click((now) => (span ? now.select(span) : now.letGo()));
}
