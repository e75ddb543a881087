// Edits of documents, on their way to the server. They go in order, and wait on a shelf for as long as it is away.

import { post } from "./server.js";
import { Shelf } from "./shelf.js";
import { complain, update } from "./store.js";

export const outbox = new Shelf("outbox");

const refusals = [];
let serial = 0;
let sending = Promise.resolve(true);

export const onRefusal = (listener) => refusals.push(listener);

export function enqueue(path, body) {
  outbox.set(`${Date.now()}-${String(serial++).padStart(9, "0")}`, { path, body });
  return flush();
}

// Resolves to whether everything was stored.
export const flush = () => (sending = sending.then(sendAll));

async function sendAll() {
  let isAllStored = true;
  for (const key of outbox.keys()) {
    const item = outbox.get(key); // null if another tab has sent it
    try {
      if (item) await post(item.path, item.body);
    } catch (error) {
      complain(
        new Error(`An edit was not saved${error.reply ? "" : " yet, and is kept until it can be"}. ${error.message}`),
      );
      if (!error.reply) return false;
      isAllStored = false;
    }
    outbox.delete(key);
    update();
  }
  if (!isAllStored) for (const listener of refusals) listener();
  return isAllStored;
}
