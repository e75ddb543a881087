// Files from the server.

import { queryOf, request } from "./server.js";
import { Shelf } from "./shelf.js";
import { state, update } from "./store.js";

const choices = new Shelf("downloads");
const SAVING_MS = 60_000;

// The least confidence of the model's marks that downloads keep. Null for its best tagging.
export const threshold = () => choices.get("threshold");

export function setThreshold(bar) {
  choices.set("threshold", bar);
  update();
}

// Fetched, not linked to, so that a refusal is shown on the page and is not saved as the file.
export async function download(what, params = {}) {
  const response = await request(`download/${what}?${queryOf({ person: state.person, ...params })}`);
  const [, name] = response.headers.get("Content-Disposition").match(/filename="?([^";]+)/);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
