// The keyboard in the editor.

import { useLayoutEffect } from "../html.js";
import { digitsOf } from "../state/labels.js";
import { go, link } from "../state/route.js";
import { state } from "../state/store.js";
import { setTools } from "../state/tools.js";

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

export function giveLabel(edit, id) {
  setTools({ pen: id, digits: "", letters: null });
  edit((draft) => draft.label(id));
}

function typeDigit(edit, digit) {
  const digits = state.tools.digits + digit;
  const label = state.project.labels.find((each) => digitsOf(each) === digits);
  if (label) giveLabel(edit, label.id);
  else setTools({ digits: state.project.labels.some((each) => digitsOf(each).startsWith(digits)) ? digits : "" });
}

// After J, letters spell the start of a word to jump to. Any other key ends that, and only Enter and Esc do no more.
function typeLetter(edit, key, event) {
  const stop = () => setTools({ letters: null });
  if (key === "Enter" || key === "Escape" || key === " ") return stop;
  if (key !== "Backspace" && !/^\p{L}$/u.test(event.key)) return key === "Shift" ? null : stop();
  return () => {
    setTools({ letters: key === "Backspace" ? state.tools.letters.slice(0, -1) : state.tools.letters + event.key });
    edit((draft) => draft.seek(state.tools.letters));
  };
}

export const isReversed = (draft) => draft.text.direction(draft.range) === "rtl";

// The keys that every editor has, after `own`, which are those of a view.
export function useEditorKeys({ draft, edit }, own) {
  const move = (side) => (event) => {
    const [direction, { byLetter }] = [isReversed(draft) ? -side : side, state.tools];
    const edge = event.altKey ? "start" : event.shiftKey && "end";
    edit((now) => (edge ? now.nudge(edge, direction, byLetter) : now.step(direction, byLetter)));
  };
  const common = {
    ArrowLeft: move(-1),
    ArrowRight: move(1),
    ArrowUp: () => edit((now) => now.jump(-1)),
    ArrowDown: () => edit((now) => now.jump(1)),
    Home: () => edit((now) => now.selectAt(now.text.after(now.range.start))),
    End: () => edit((now) => now.selectAt(now.text.before(now.range.end))),
    Backspace: () => edit((now) => now.remove()),
    Delete: () => edit((now) => now.remove()),
    Escape: () => edit((now) => now.letGo()),
    x: () => edit((now) => now.remove(now.inRange)),
    j: () => setTools({ letters: "" }),
    l: () => document.getElementById("label-finder").focus(),
    p: () => draft.task.spans && setTools({ byLetter: !state.tools.byLetter }),
    "/": () => go(link("search", { q: draft.text.slice(draft.selection).slice(0, LONGEST_SEARCH) })),
  };
  useKeys((key, event) => {
    const spelling = state.tools.letters !== null && typeLetter(edit, key, event);
    if (spelling) return spelling;
    if (/^\d$/.test(key)) return () => typeDigit(edit, key);
    if (state.tools.digits) return () => setTools({ digits: "" });
    return own[key] ?? common[key];
  });
}
