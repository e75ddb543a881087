// Calls to the server. Each reply that carries the project's state brings the page up to date.

import { state, update } from "./store.js";

const WAIT_MS = 20_000;
const LOST = "The server does not answer. Check that alframe is still running in its window.";
const OUTAGES = [401, 421, 502, 503, 504]; // no token, another project, or a proxy with nothing behind it
const NO_ROOM = 507; // the disk could not take it, which may pass

// A failure has a `refusal` if asking again would not help.
function fail(message, about) {
  throw Object.assign(new Error(message), about);
}

function outage(message) {
  if (state.outage !== message) update({ outage: message });
  fail(message, { isOutage: true });
}

export async function request(path, options = {}) {
  const headers = { ...options.headers, ...(state.project && { "Alframe-Project": state.project.id }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => outage(LOST));
  const { ok, status } = response;
  const reply = ok ? {} : await response.json().catch(() => ({}));
  if (OUTAGES.includes(status) || reply.other_project) outage(reply.error ?? LOST);
  if (state.outage) update({ outage: null });
  if (ok) return response;
  fail(reply.error ?? `The server refused: ${status}.`, { status, refusal: status !== NO_ROOM && reply });
}

async function call(path, options, waitMs = WAIT_MS) {
  const response = await request(path, { ...options, signal: AbortSignal.timeout(waitMs) });
  const reply = await response.json().catch(() => outage(LOST));
  const project = path.startsWith("state") ? reply : reply.state;
  if (project && JSON.stringify(project) !== JSON.stringify(state.project)) update({ project });
  return reply;
}

export const queryOf = (params) =>
  new URLSearchParams(Object.entries(params).filter(([, value]) => ![undefined, null, ""].includes(value))).toString();

export const get = (path, params, waitMs) => call(`${path}?${queryOf({ person: state.person, ...params })}`, {}, waitMs);

// Only for asking. A change goes through saving.js.
export function post(path, body, waitMs) {
  const headers = { "Content-Type": "application/json" };
  return call(path, { method: "POST", headers, body: JSON.stringify({ person: state.person, ...body }) }, waitMs);
}

// The server stores a request with the same key once.
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
