// Calls to the server. Each reply that carries the project's state brings the page up to date.

import { state, update } from "./store.js";

const WAIT_MS = 20_000;
const LOST = "The server does not answer. Check that “alframe annotate” is running.";
const OUTAGES = [401, 421, 502, 503, 504]; // no token, another project, or a proxy with nothing behind it

// `reply` is what the server said, if it refused this one request. With none, trying again may help.
export class Failure extends Error {
  constructor(message, reply) {
    super(message);
    this.reply = reply;
  }
}

function outage(message) {
  if (state.outage !== message) update({ outage: message });
  throw new Failure(message);
}

export async function request(path, options = {}) {
  const headers = { ...options.headers, ...(state.project && { "Alframe-Project": state.project.id }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(() => outage(LOST));
  const reply = response.ok ? {} : await response.json().catch(() => ({}));
  if (OUTAGES.includes(response.status) || reply.other_project) outage(reply.error ?? LOST);
  if (state.outage) update({ outage: null });
  if (response.ok) return response;
  throw new Failure(
    reply.error ?? `The server refused: ${response.status}.`,
    response.status < 500 ? reply : undefined,
  );
}

async function call(path, options) {
  const response = await request(path, { ...options, signal: AbortSignal.timeout(WAIT_MS) });
  const reply = await response.json().catch(() => outage(LOST));
  const project = path.startsWith("state") ? reply : reply.state;
  if (project && JSON.stringify(project) !== JSON.stringify(state.project)) update({ project });
  return reply;
}

export const queryOf = (params) =>
  new URLSearchParams(Object.entries(params).filter(([, value]) => ![undefined, null, ""].includes(value))).toString();

export const get = (path, params) => call(`${path}?${queryOf({ person: state.person, ...params })}`);

export const post = (path, body) =>
  call(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ person: state.person, ...body }),
  });

// The server stores a request with the same key once.
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
