// Which question is on screen, and getting each answer safely to the server before the next appears.

import { events, newKey, post, state } from "./api.js";
import { Draft } from "./draft.js";
import { clearNotice, notify } from "./notice.js";
import { person } from "./person.js";

const CHOSEN = ["search", "review", "browse"]; // passing over one of these is not worth recording

export const session = {
  draft: null,
  run: null, // places that the person chose: { places, done, back }, or { audit: true }
  busy: false,
  unsent: null, // the last request that failed; sent again unchanged, it keeps its key
  shownAt: 0,
};

const changed = () => events.dispatchEvent(new Event("question"));
const storedAs = () => `alframe-draft-${state.id}`;

function show(card) {
  Object.assign(session, { draft: card && new Draft(card, state.has_spans), unsent: null, shownAt: performance.now() });
  keep();
}

// Edits and unsaved answers outlive a reload.
export function keep() {
  const { draft, unsent } = session;
  if (!draft?.past.length && !unsent) return sessionStorage.removeItem(storedAs());
  sessionStorage.setItem(storedAs(), JSON.stringify({ draft: draft && { ...draft, past: draft.past.slice(0, 1) }, unsent }));
}

async function attempt(failure, work) {
  if (session.busy) return;
  session.busy = true;
  try {
    await work();
    clearNotice();
  } catch (error) {
    notify(...failure(error.message));
  } finally {
    session.busy = false;
    changed();
  }
}

function send(path, body, extra = {}) {
  const signature = JSON.stringify([path, body]);
  if (session.unsent?.signature !== signature) session.unsent = { signature, key: newKey() };
  keep();
  return post(path, { ...body, ...extra, key: session.unsent.key });
}

async function advance() {
  const { run } = session;
  if (run?.done < 0) run.done = 0; // after undoing answers from before the run
  const place = run?.places?.[run.done];
  if (place) return show((await post("open", place)).card);
  show((await post("next", { person, audit: run?.audit })).card);
  if (run?.audit) return;
  session.run = null;
  if (run) location.hash = run.back;
}

const plainly = (message) => [message];

export function resume() {
  const { draft, unsent } = JSON.parse(sessionStorage.getItem(storedAs())) ?? {};
  if (!draft) return attempt(plainly, advance);
  Object.assign(session, { draft: Object.assign(new Draft(draft.card, state.has_spans), draft), unsent });
  if (unsent) notify("This answer may not be saved.", "Press Enter to send it again.");
  return changed();
}

export const lookAgain = () => attempt(plainly, advance);

// Leaves the model's questions for these places, or with none for the audit's, and then returns to the current view.
export function start(places) {
  return attempt(plainly, async () => {
    if (session.unsent && session.draft) throw new Error("The answer in the Label view is not saved yet. Send it first.");
    session.run = places ? { places, done: 0, back: location.hash } : { audit: true };
    await advance();
    location.hash = "#label";
  });
}

export function stop() {
  return attempt(plainly, async () => {
    session.run = session.run.audit ? null : { back: session.run.back };
    await advance();
  });
}

export function submit(kind) {
  const { draft, run } = session;
  const { sentence, source, focus, seen, replaces, newest_label } = draft.card;
  const remedy = kind === "skip" ? "Press S to try again." : "Your answer is still here: press Enter to try again.";
  const failure = (message) => ["Not saved.", `${message} ${remedy}`];
  return attempt(failure, async () => {
    if (kind === "label" || !CHOSEN.includes(source)) {
      const body = { person, kind, sentence, source, focus, seen, replaces, newest_label };
      const seconds = (performance.now() - session.shownAt) / 1000;
      const reply = await send("answer", { ...body, ...draft.answer }, { seconds, next: !run?.places, audit: run?.audit });
      if (!run?.places) return show(reply.card);
    }
    session.run = run?.places ? { ...run, done: run.done + 1 } : run;
    await advance().catch((error) => {
      session.run = run;
      throw error;
    });
  });
}

export function undo() {
  return attempt((message) => ["Not undone.", message], async () => {
    const { card } = await send("undo", { person });
    session.unsent = null;
    keep();
    if (!card) throw new Error("You have no answer to undo.");
    const { run } = session;
    // The undone question takes the place before the current one, which comes up again after it.
    if (run?.places) run.done -= 1;
    show(card);
  });
}

// After a change of labels or of person, a question that nobody has touched is put afresh.
export const refresh = () => session.run || session.unsent || session.draft?.past.length || lookAgain();
