// Where the person is. It is all in the address, so a reload and the browser's Back button keep it.

import { queryOf } from "./server.js";
import { state } from "./store.js";

const scrolls = new Map();
const listeners = [];
let current = null;

export const link = (view, params = {}) => `#${view}?${queryOf(params)}`.replace(/\?$/, "");
export const here = (changes = {}) => link(state.route.view, { ...state.route.params, ...changes });

// How far down this address was scrolled when the person left it.
export const scrollLeftAt = () => scrolls.get(location.hash) ?? 0;

export const onRoute = (listener) => listeners.push(listener);

export function go(address, { replace = false } = {}) {
  history[replace || address === location.hash ? "replaceState" : "pushState"](null, "", address);
  follow();
}

export function follow() {
  scrolls.set(current, scrollY);
  current = location.hash;
  const [view, query] = current.slice(1).split("?");
  const route = { view: view || "label", params: Object.fromEntries(new URLSearchParams(query)) };
  for (const listener of listeners) listener(route);
}

history.scrollRestoration = "manual";
addEventListener("hashchange", follow);
