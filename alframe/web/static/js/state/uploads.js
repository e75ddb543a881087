// Files on their way to the server, and the steps that it takes with them. They go on while the person is in another
// view. The browser remembers each upload, so a page that is opened again finds it.

import { get, post, queryOf, request } from "./server.js";
import { state, update } from "./store.js";

const PIECE = 500_000; // bytes. The server holds a piece of this size in memory, and a larger one on disk.
const LANES = 3; // which leaves the browser's other connections free for labelling
const [QUICK_MS, SLOW_MS] = [150, 1000];
const CUT_SHORT = "The last upload was cut short, and nothing of it was kept. Drop the files again.";
const slots = new Map();

const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));

// A place for one upload at a time.
//   sending  how many `bytes` and `files` have gone, of `total`
//   upload   the server's word on it: the step that is `running`, its `error`, and what each that is `done` gave
//   fault    why there is no upload, or why a step was refused
class Slot {
  sending = null;
  upload = null;
  fault = null;
  #turn = 0; // what was begun in an earlier turn is dropped

  // `next` is told of each step that ends, or of the upload's arrival, and may start another.
  constructor(key, next) {
    Object.assign(this, { key, next });
    if (localStorage.getItem(key)) this.#resume(localStorage.getItem(key));
  }

  get isBusy() {
    return Boolean(this.sending || this.upload?.running);
  }

  get done() {
    return this.upload?.done ?? {};
  }

  get path() {
    return `uploads/${this.upload.id}`;
  }

  // `files` are pairs of a name and a File.
  async send(files) {
    this.discard();
    const [turn, waiting] = [this.#turn, files.values()];
    const total = { files: files.length, bytes: files.reduce((sum, [, file]) => sum + file.size, 0) };
    const sending = { files: 0, bytes: 0, total };
    this.#set({ sending });
    let shownAt = 0;
    const lane = async () => {
      for (const [name, file] of waiting) {
        for (let at = 0; turn === this.#turn && (!at || at < file.size); at += PIECE) {
          const body = await file.slice(at, at + PIECE).arrayBuffer().catch(() => {
            throw new Error(`${name} cannot be opened. Close any program that has it, or leave it out.`);
          });
          if (turn !== this.#turn) return;
          await request(`${this.path}/${at}?${queryOf({ name })}`, { method: "PUT", body });
          sending.bytes += body.byteLength;
          if (performance.now() - shownAt > SLOW_MS / 2) (shownAt = performance.now()), update();
        }
        sending.files++;
      }
    };
    try {
      const upload = await post("uploads", total);
      if (turn !== this.#turn) return forget(upload.id);
      localStorage.setItem(this.key, upload.id);
      this.upload = upload;
      await Promise.all(Array.from({ length: LANES }, lane));
      if (turn === this.#turn) await this.next(this, null);
    } catch (error) {
      if (turn === this.#turn) this.discard(`The upload stopped, and nothing of it was kept. ${error.message}`);
    }
  }

  async run(step, body = {}) {
    const turn = ++this.#turn;
    this.#set({ sending: null, fault: null, upload: { ...this.upload, running: { step }, error: null } });
    try {
      await this.#follow(await post(`${this.path}/${step}`, body, 60_000), turn);
    } catch (error) {
      if (turn !== this.#turn) return;
      if (error.status === 410) this.discard(error.message);
      else this.#set({ fault: error.message, upload: { ...this.upload, running: null } });
    }
  }

  // A step is stopped, and the files stay for another. Before anything is known of them, they go.
  async cancel() {
    if (!Object.keys(this.done).length) return this.discard("Cancelled. Nothing was kept.");
    const turn = ++this.#turn;
    const upload = await post(`${this.path}/stop`, {}).catch(() => null);
    if (turn === this.#turn) upload ? this.#set({ upload }) : this.#follow(this.upload, turn);
    if (upload && Object.values(upload.done).some((result) => result.is_last)) this.next(this, "too late");
  }

  discard(fault = null) {
    this.#turn++;
    if (this.upload) forget(this.upload.id);
    localStorage.removeItem(this.key);
    this.#set({ sending: null, upload: null, fault });
  }

  // The page is going. Its requests will fail, and the next one to be opened must still tell of it.
  abandon() {
    this.#turn++;
    if (this.upload) forget(this.upload.id);
    this.#set({ sending: null, upload: null, fault: CUT_SHORT });
  }

  async #resume(id) {
    const turn = this.#turn;
    const upload = await get(`uploads/${id}`).catch((error) => error.isOutage || null);
    if (turn !== this.#turn) return;
    if (upload === true) return pause(SLOW_MS).then(() => this.#resume(id));
    if (upload?.is_begun) return this.#follow(upload, turn);
    localStorage.removeItem(this.key); // but another tab may still be sending it
    this.#set({ fault: CUT_SHORT });
  }

  async #follow(upload, turn) {
    let step = null;
    for (let wait = QUICK_MS; turn === this.#turn; wait = Math.min(1.05 * wait, SLOW_MS)) {
      this.#set({ upload });
      if (!upload.running) return upload.error || this.next(this, step ?? "earlier");
      step = upload.running.step;
      await pause(wait);
      try {
        upload = await get(`uploads/${upload.id}`);
      } catch (error) {
        if (!error.isOutage && turn === this.#turn) this.discard(error.message);
      }
    }
  }

  #set(changes) {
    Object.assign(this, changes);
    queueMicrotask(update);
  }
}

const forget = (id) => fetch(`api/uploads/${id}`, { method: "DELETE", keepalive: true }).catch(() => {});

export function slot(name, next) {
  const key = JSON.stringify(["alframe-upload", location.pathname, state.project?.id, state.person, name]);
  if (!slots.has(key)) slots.set(key, new Slot(key, next));
  return Object.assign(slots.get(key), { name, next });
}

export const busySlots = () => [...slots.values()].filter((each) => each.isBusy);

addEventListener("beforeunload", (event) => busySlots().some((each) => each.sending) && event.preventDefault());
addEventListener("pagehide", () => busySlots().forEach((each) => each.sending && each.abandon()));
