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
// `from` is the path of an upload, for what was made of that.
export async function download(what, params = {}, from = ".") {
  const response = await request(`${from}/download/${what}?${queryOf({ person: state.person, ...params })}`);
  const said = response.headers.get("Content-Disposition");
  const encoded = said.match(/filename\*=UTF-8''(.*)/)?.[1];
  const name = encoded ? decodeURIComponent(encoded) : said.match(/filename="?([^"]+)/)[1];
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), SAVING_MS);
}
