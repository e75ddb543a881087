// All that the page knows. Views draw it, and only the modules of this folder change it.

export const state = {
  project: null, // the server's last word on the project: its labels, counts and model
  person: null,
  route: { view: null, params: {} }, // where the person is; see route.js
  question: null, // what the Label view shows; see question.js
  reading: null, // the open document; see reading.js
  tools: { pen: null, byLetter: false, digits: "", jump: null }, // see tools.js
  notice: null, // what has just happened: {text, isFault, action}
  outage: null, // why the server cannot be used, while that lasts
  dialog: null, // a function that draws it
};

export const WELCOME = "alframe-welcome"; // in sessionStorage: what the home page has to say of a new project

const listeners = [];

export const subscribe = (listener) => listeners.push(listener);

export function update(changes = {}) {
  Object.assign(state, changes);
  for (const listener of listeners) listener();
}

export const notify = (text, action) => update({ notice: { text, action } });
export const complain = (text) => update({ notice: { text, isFault: true } });
export const showDialog = (dialog) => update({ dialog });
