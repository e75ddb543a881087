// The one way to change the project. A change stays in the browser until the server has it or the person discards it,
// and all that the page says about saving is drawn from that list. So no message outlasts its cause.
//
//   what   words for it. One with none is nothing to tell the person about.
//   turn   its place in the order of sending
//   at     the address where it was made
//   stage  "editing"  the person is still at it. If it has a `path`, it is sent when they leave.
//          "waiting"  for its turn. With a `fault`, it was tried, and is tried again until the server answers.
//          "refused"  `fault` says why, and `refusal` is the server's reply

import { newKey, post } from "./server.js";
import { Shelf } from "./shelf.js";
import { update } from "./store.js";

const WAIT_MS = 600_000; // splitting a large project takes minutes, and must not be asked for again meanwhile

const shelf = new Shelf("changes");
const heldHere = new Set(); // another tab's person may still be typing
const listeners = new Set();
let lastTurn = 0;
let sending = Promise.resolve();

const nextTurn = () => (lastTurn = Math.max(Date.now(), lastTurn + 1));

export const unsaved = (id) => shelf.get(id);
export const allUnsaved = () => shelf.all().sort((one, other) => one.turn - other.turn);
export const waiting = () => allUnsaved().filter(({ stage }) => stage === "waiting");

// `listener` hears of each change that the server has answered, with the reply, or with null if it refused.
export function onAnswer(listener) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function put(change) {
  shelf.set(change.id, change);
  if (change.what) update();
}

export function discard(id) {
  shelf.delete(id);
  update();
}

// Keeps a change that the person is still making. One with an `objection` is refused without asking the server.
export function hold(id, { body, ...change }) {
  heldHere.add(id);
  put({ at: location.hash, ...change, id, turn: nextTurn(), stage: "editing", body: { key: newKey(), ...body } });
}

export function send(id) {
  const change = unsaved(id);
  if (!change?.path || change.stage === "waiting") return;
  put({ ...change, turn: nextTurn(), stage: change.objection ? "refused" : "waiting", fault: change.objection });
  flush();
}

// Resolves to the reply, however long the server is away, or to null if it refuses.
// A change with the `id` of an earlier one takes its place.
export function save(what, path, body, { id = newKey(), ...more } = {}) {
  hold(id, { what, path, body, ...more });
  const { key } = unsaved(id).body;
  send(id);
  return new Promise((resolve) => {
    const stop = onAnswer((change, reply) => change.body.key === key && stop() && resolve(reply));
  });
}

export function sendHeld() {
  for (const id of heldHere) if (unsaved(id)?.stage === "editing") send(id);
  heldHere.clear();
}

// Resolves once all that waited is answered, or the server is found to be away.
export const flush = () => (sending = sending.then(sendInTurn));

async function sendInTurn() {
  for (let change; ([change] = waiting()).length;) {
    const { reply, error } = await post(change.path, change.body, WAIT_MS).then(
      (reply) => ({ reply }),
      (error) => ({ error }),
    );
    const isLatest = unsaved(change.id)?.turn === change.turn;
    if (error && !error.refusal) return isLatest && put({ ...change, fault: error.message, isOutage: error.isOutage });
    if (isLatest && error && change.what)
      put({ ...change, stage: "refused", fault: error.message, refusal: error.refusal });
    else if (isLatest) discard(change.id);
    for (const listener of listeners) listener(change, reply ?? null);
  }
}

// An unsaved answer holds a copy of its text, which must not outlive an erasing.
onAnswer(({ body }, reply) => {
  if (reply && body.erase) shelf.purge(({ document }) => document === body.document);
});

addEventListener("pagehide", sendHeld);
