// The keyboard in the editor.

import { useLayoutEffect } from "../html.js";
import { digitsOf } from "../state/labels.js";
import { go, link } from "../state/route.js";
import { state } from "../state/store.js";
import { setTools } from "../state/tools.js";
import { cursor, isSelectionInSight, reveal } from "./sight.js";

const LONGEST_SEARCH = 100;

// Names a key press, so that the same keys work on every layout. Null for one that belongs to the browser or a control.
function keyOf(event) {
  const { key, code, target } = event;
  if (event.isComposing || state.dialog || target.matches("input, textarea, select")) return null;
  if ((key === "Enter" || key === " ") && target.matches("button, a, summary")) return null;
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return key === "z" ? "z" : null;
  if (key.startsWith("Arrow") || /^[[\]/?]$/.test(key)) return key;
  if (event.altKey) return null;
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  return key.length === 1 ? (code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? key) : key;
}

// `actionFor` takes a key's name and its event, and gives what to do, if anything.
export function useKeys(actionFor) {
  useLayoutEffect(() => {
    const listener = (event) => {
      const key = keyOf(event);
      const action = key && !event.defaultPrevented && actionFor(key, event);
      if (!action) return;
      event.preventDefault();
      // A key that is held down must not answer questions that nobody has read.
      if (!event.repeat || key.startsWith("Arrow")) action(event);
    };
    document.addEventListener("keydown", listener);
    return () => document.removeEventListener("keydown", listener);
  });
}

// An edit of what is selected. A selection that the person has scrolled away from is not edited unseen.
export function ifInSight({ draft, edit }, act) {
  if (!draft.hasSelection || isSelectionInSight()) act();
  else if (draft.task.spans) edit((now) => now.letGo());
  else reveal(cursor());
}

// However a label is chosen, it goes to what is selected, if anything is, and the mouse gives it from then on.
export function chooseLabel(editor, id) {
  setTools({ pen: id, digits: "", jump: null });
  ifInSight(editor, () => editor.edit((now) => now.label(id)));
}

function typeDigit(editor, digit) {
  const digits = state.tools.digits + digit;
  const label = state.project.labels.find((each) => digitsOf(each) === digits);
  if (label) chooseLabel(editor, label.id);
  else setTools({ digits: state.project.labels.some((each) => digitsOf(each).startsWith(digits)) ? digits : "" });
}

// After J, letters spell the start of a word to jump to. Any other key ends that, and only Enter and Esc do no more.
function typeLetter(edit, key, event) {
  const stop = () => setTools({ jump: null });
  if (key === "Enter" || key === "Escape" || key === " ") return stop;
  if (key !== "Backspace" && !/^\p{L}$/u.test(event.key)) return key === "Shift" ? null : stop();
  return () => {
    const { from, letters: before } = state.tools.jump;
    const letters = key === "Backspace" ? before.slice(0, -1) : before + event.key;
    setTools({ jump: { from, letters } });
    edit((draft) => draft.select(from).seek(letters));
  };
}

export const isReversed = (draft) => draft.text.direction(draft.range) === "rtl";

// The keys that every editor has, after those of its view.
export function useEditorKeys(editor, ofView) {
  const { draft, edit } = editor;
  const move = (side) => (event) => {
    const [direction, { byLetter }] = [isReversed(draft) ? -side : side, state.tools];
    if (!event.altKey && !event.shiftKey) edit((now) => now.step(direction, byLetter));
    else ifInSight(editor, () => edit((now) => now.stretch(direction, byLetter, event.altKey)));
  };
  const remove = () => ifInSight(editor, () => edit((now) => now.remove()));
  const common = {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: () => edit((now) => now.jump(-1)),
    ArrowDown: () => edit((now) => now.jump(1)),
    Home: () => edit((now) => now.selectAt(now.text.after(now.range.start))),
    End: () => edit((now) => now.selectAt(now.text.before(now.range.end))),
    Backspace: remove,
    Delete: remove,
    Escape: () => edit((now) => now.escape()),
    x: () => edit((now) => now.remove(now.inRange)),
    j: () => setTools({ jump: { letters: "", from: draft.selection } }),
    l: () => document.getElementById("label-finder").focus(),
    p: () => draft.task.spans && setTools({ byLetter: !state.tools.byLetter }),
    "/": () => go(link("search", { q: draft.text.slice(draft.selection).slice(0, LONGEST_SEARCH) })),
  };
  useKeys((key, event) => {
    const spelling = state.tools.jump && typeLetter(edit, key, event);
    if (spelling) return spelling;
    if (/^\d$/.test(key)) return () => typeDigit(editor, key);
    if (state.tools.digits) return () => setTools({ digits: "" });
    return ofView[key] ?? common[key];
  });
}
