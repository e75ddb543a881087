// Calls to the server, and the project's state as the last reply gave it.

const WAIT_MS = 20_000;
const LOST = "The server does not answer. Check that “alframe annotate” is running.";

export const state = {};
export const events = new EventTarget();

export async function request(path, options = {}) {
  const headers = { ...options.headers, ...(state.id && { "Alframe-Project": state.id }) };
  const response = await fetch(`api/${path}`, { ...options, headers }).catch(lost);
  if (response.ok) return response;
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? `The server refused: ${response.status} ${response.statusText}.`);
}

function lost() {
  throw new Error(LOST);
}

async function call(path, options) {
  const reply = await (await request(path, { ...options, signal: AbortSignal.timeout(WAIT_MS) })).json().catch(lost);
  const fresh = path === "state" ? reply : reply.state;
  if (fresh) {
    const labelsChanged = JSON.stringify(fresh.labels) !== JSON.stringify(state.labels);
    Object.assign(state, fresh);
    events.dispatchEvent(new Event("state"));
    if (labelsChanged) events.dispatchEvent(new Event("labels"));
  }
  return reply;
}

export const get = (path, query) => call(query ? `${path}?${new URLSearchParams(query)}` : path);
export const post = (path, body) =>
  call(path, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

// The server stores a request with the same key once.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");
