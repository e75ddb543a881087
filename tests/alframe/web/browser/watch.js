// Runs in each page before the screen does. It gives the tests the person's name, the network and the clock.

const [send, later, cancel] = [fetch, setTimeout, clearTimeout].map((call) => call.bind(window));
const now = performance.now.bind(performance);
const timers = new Map();
const isStill = () => sessionStorage.getItem("still-clock");
let [underWay, skipped] = [0, 0];

if (location.hash.startsWith("#as=")) {
  localStorage.removeItem("alframe-person");
  sessionStorage.clear();
  if (location.hash.slice(4)) sessionStorage.setItem("alframe-person", decodeURIComponent(location.hash.slice(4)));
  history.replaceState(null, "", location.pathname);
}

addEventListener("securitypolicyviolation", (event) =>
  reportError(new Error(`The page asked for ${event.blockedURI}`)),
);

window.watch = {
  delay: null, // a promise that the reply to an answer waits for
  losesReply: false,

  // Resolves once the page has its replies, and has drawn them.
  async quiet() {
    do await new Promise((done) => later(() => later(done)));
    while (underWay);
  },

  // Puts the page's clock forward, so that no test has to wait.
  async letPass(milliseconds) {
    await watch.quiet();
    skipped += milliseconds;
    for (const [id, { act }] of [...timers].filter(([, { due }]) => due <= performance.now())) {
      clearTimeout(id);
      act();
    }
    await watch.quiet();
  },
};

performance.now = () => now() + skipped;
window.clearTimeout = (id) => (timers.delete(id), cancel(id));
window.setTimeout = (act, milliseconds = 0) => {
  // With a still clock, the page asks for news only in `letPass`.
  const id = later(() => (milliseconds >= 1000 && isStill()) || (timers.delete(id), act()), milliseconds);
  timers.set(id, { due: performance.now() + milliseconds, act });
  return id;
};

window.fetch = async (address, options) => {
  underWay++;
  try {
    const response = await send(address, options);
    const body = await response.arrayBuffer();
    if (address.endsWith("/answer")) {
      await watch.delay;
      if (watch.losesReply) throw ((watch.losesReply = false), new TypeError("lost"));
    }
    // Its JSON comes at once, so the page has acted on it before `quiet` looks again.
    return Object.assign(new Response(body, response), {
      json: async () => JSON.parse(new TextDecoder().decode(body)),
    });
  } finally {
    underWay--;
  }
};
