// What a view asks of the server. It is asked again when the server comes back, and when anybody answers.

import { html, useLayoutEffect, useRef, useState } from "../html.js";
import { scrollLeftAt } from "../state/route.js";
import { get } from "../state/server.js";
import { state } from "../state/store.js";

const POLL_MS = 2000;

// Gives `data` or `fault`, and `reload`. While `isBusy(data)` holds, it keeps asking.
export function useLoaded(path, params = {}, { isBusy = () => false, waitMs } = {}) {
  const request = JSON.stringify([path, params]);
  const [loaded, setLoaded] = useState({});
  const [round, setRound] = useState(0);
  const reload = () => setRound((before) => before + 1);
  // News waits for the reply that is on its way, so that slow requests do not pile up.
  const asked = useRef({}).current;
  if (!asked.isUnderWay) asked.news = [round, Boolean(state.outage), state.project?.revision].join();
  useLayoutEffect(() => {
    let [isWanted, timer] = [true, null];
    const end = (outcome) => {
      if (!isWanted) return;
      asked.isUnderWay = false;
      setLoaded((old) => ({ ...(outcome.fault && old.request === request ? old : outcome) }));
      if (outcome.data && isBusy(outcome.data)) timer = setTimeout(reload, POLL_MS);
    };
    asked.isUnderWay = true;
    get(path, params, waitMs).then(
      (data) => end({ data, request }),
      (error) => end({ fault: error.message }),
    );
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [request, asked.news]);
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
