// The labelling view: one question, its labels, and what the keys do there.

import { events, state } from "./api.js";
import { count, fill, h, kbd, number } from "./dom.js";
import { keyOf } from "./keys.js";
import { notify } from "./notice.js";
import { Palette } from "./palette.js";
import { followPointer } from "./pointer.js";
import { reasonFor, scoresOf } from "./reasons.js";
import { directionOf, drawSentence } from "./sentence.js";
import { keep, lookAgain, session, stop, submit, undo } from "./session.js";
import { statusLine } from "./status.js";

const palette = new Palette((label) => edit((draft) => draft.label(label)));
const area = h("div.area");
const stage = h("section.stage");
const view = h("div.question", { onmousedown: keepFocus }, stage, palette.element, statusLine);

followPointer(area, { draft: () => session.draft, edit, activeLabel: () => palette.active });
events.addEventListener("question", draw);
events.addEventListener("labels", draw);
document.addEventListener("keydown", press);

export function questionView(main) {
  fill(main, view);
  draw();
}

// A clicked button must not take the focus, or Enter would press it again.
function keepFocus(event) {
  if (event.target.closest("button")) event.preventDefault();
}

function edit(change) {
  if (!session.draft || session.busy) return;
  change(session.draft);
  keep();
  drawDraft();
}

function accept() {
  const { draft } = session;
  const [missing] = draft.hasSpans ? [] : draft.untagged(...draft.card.focus);
  if (missing === undefined) return submit("label");
  edit(() => draft.selectAt(missing));
  return notify(`“${draft.selectedText}” needs a tag.`, "Give it one, or skip the question.");
}

const widen = (before, after) => edit((draft) => draft.widen(draft.start - before, draft.end + after));
const ACTIONS = {
  Enter: accept,
  " ": accept,
  s: () => submit("skip"),
  l: () => palette.finder.focus(),
  "/": () => (location.hash = `#search?${new URLSearchParams({ q: session.draft.selectedText.slice(0, 100) })}`),
  w: () => widen(Infinity, Infinity),
  "[": () => (isReversed() ? widen(0, 1) : widen(1, 0)),
  "]": () => (isReversed() ? widen(1, 0) : widen(0, 1)),
  x: () => edit((draft) => draft.remove(draft.start, draft.end)),
  z: () => edit((draft) => draft.takeBack()),
  Escape: () => edit((draft) => draft.takeBack(Infinity)),
  Backspace: removeSelected,
  Delete: removeSelected,
  ArrowUp: () => edit((draft) => draft.jump(-1)),
  ArrowDown: () => edit((draft) => draft.jump(1)),
  ArrowLeft: (event) => move(event, -1),
  ArrowRight: (event) => move(event, 1),
};

function removeSelected() {
  edit((draft) => draft.untagged(draft.from, draft.to).length < draft.to - draft.from && draft.remove());
}

const isReversed = () => area.firstChild.dir === "rtl";

function move({ shiftKey, altKey }, side) {
  const direction = isReversed() ? -side : side;
  edit((draft) => (shiftKey || altKey ? draft.nudge(altKey ? "start" : "end", direction) : draft.step(direction)));
}

function press(event) {
  const key = view.isConnected && keyOf(event);
  const isDigit = /^\d$/.test(key);
  const action = key === "u" ? undo : session.draft && (isDigit ? () => palette.type(key) : ACTIONS[key]);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not answer questions that nobody has read.
  if (event.repeat && !key.startsWith("Arrow")) return;
  const wasTyping = palette.typed;
  if (!isDigit) palette.typed = "";
  if (wasTyping && !isDigit) palette.draw();
  else action(event);
}

const button = (tag, text, key, onclick) => h(tag, { onclick }, text, key && kbd(key));

function draw() {
  if (!view.isConnected) return;
  const card = session.draft?.card;
  palette.element.hidden = !card;
  stage.dataset.source = card?.source ?? "";
  if (!card) return drawEnd();
  const [heading, reason] = reasonFor(card);
  const dir = directionOf(card.tokens);
  const before = h("div.context.before", { dir }, h("div", {}, card.before.trim()));
  const scores = h("small", { title: "The scores that chose this question" }, scoresOf(card));
  const why = h("p.why", { role: "status" }, h("b.badge", {}, heading), h("span", {}, reason), scores);
  fill(
    stage,
    drawRun(),
    why,
    h("div.origin", {}, `Text ${number(card.document.number)}`, card.document.name && [" · ", h("bdi", {}, card.document.name)]),
    h("div.reading", {}, before, area, h("div.context.after", { dir }, card.after.trim())),
    h(
      "div.actions",
      {},
      button("button.primary", "Accept", "Enter", accept),
      button("button", card.source === "history" ? "Withdraw" : "Skip", "S", ACTIONS.s),
      button("button", "Undo", "U", undo),
      button("button.quiet", "Clear", "X", ACTIONS.x),
      button("button.quiet", "Whole sentence", "W", ACTIONS.w),
    ),
  );
  drawDraft();
}

function drawDraft() {
  const { draft } = session;
  const { card } = draft;
  const focus = card.focus[1] - card.focus[0] < card.tokens.length && card.focus;
  fill(area, drawSentence(card, { spans: draft.spans, start: draft.start, end: draft.end, focus, draft }));
  palette.draw(state.merged[draft.selectedSpan?.[2]] ?? null);
  const selected = area.querySelector(".selected");
  const [outer, inner] = [area, selected ?? area].map((element) => element.getBoundingClientRect());
  if (inner.top < outer.top || inner.bottom > outer.bottom) area.scrollTop += inner.top - outer.top - outer.height / 2;
}

function drawRun() {
  const { run } = session;
  if (!run) return null;
  const place = run.places?.length > 1 && `${Math.max(run.done, 0) + 1} of ${number(run.places.length)}`;
  const text = run.audit ? "Audit sentences, one after another" : place || "One question";
  return h("div.run", {}, text, button("button.quiet", run.audit ? "Back to the usual mix" : "Back to the list", "", stop));
}

function drawEnd() {
  const text = `${count(state.answers, "answer")} so far. Every word is labelled, skipped or on someone else's screen.`;
  const actions = [button("button", "Look again", "", lookAgain), button("button", "Undo", "U", undo)];
  const results = h("a.button.primary", { href: "#progress" }, "See the results");
  fill(stage, h("div.empty", {}, h("h2", {}, "Nothing is left to ask"), h("p", {}, text), h("div.controls", {}, results, actions)));
}
