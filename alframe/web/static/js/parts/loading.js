// What a view asks of the server. It is asked again when the server comes back, and when anybody answers.

import { html, useLayoutEffect, useState } from "../html.js";
import { scrollLeftAt } from "../state/route.js";
import { get } from "../state/server.js";
import { state } from "../state/store.js";

const POLL_MS = 2000;

// Gives `data` or `fault`, and `reload`. While `isBusy(data)` holds, it keeps asking.
// What is slow to make is not `isLive`.
export function useLoaded(path, params = {}, { isBusy = () => false, isLive = true } = {}) {
  const request = JSON.stringify([path, params]);
  const [loaded, setLoaded] = useState({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((before) => before + 1);
  useLayoutEffect(() => {
    let [isWanted, timer] = [true, null];
    const take = (data) => {
      if (!isWanted) return;
      setLoaded({ data, request });
      if (isBusy(data)) timer = setTimeout(reload, POLL_MS);
    };
    get(path, params).then(
      take,
      (error) => isWanted && setLoaded((old) => (old.request === request ? old : { fault: error.message })),
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [request, round, Boolean(state.outage), isLive && state.project.revision]);
  return { ...loaded, isStale: loaded.request !== request, reload };
}

// Draws what was loaded, at the height where the person left it.
export function Loaded({ from: { data, fault, request, isStale, reload }, children: draw }) {
  useLayoutEffect(() => {
    if (data) scrollTo(0, scrollLeftAt());
  }, [request]);
  if (fault)
    return html`<div class="empty"><p role="alert">${fault}</p><button onClick=${reload}>Try again</button></div>`;
  return data
    ? html`<div class="stack" aria-busy=${isStale}>${draw(data)}</div>`
    : html`<p class="empty late">Loading…</p>`;
}
