// Who is labelling. A tab keeps its own name, and a new tab starts with the last one given.

import { html } from "../html.js";
import { follow } from "../state/route.js";
import { showDialog, state, update } from "../state/store.js";
import { WORDS } from "./lists.js";

const KEY = "alframe-person";

export function storedName() {
  const name = sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY);
  if (name) sessionStorage.setItem(KEY, name);
  return name;
}

export function Name({ close }) {
  const onSubmit = (event) => {
    event.preventDefault();
    const typed = event.target.elements.person.value.trim().replace(/\s+/g, " ");
    const { people } = state.project;
    // Someone who comes back as "ann" is still Ann, and must not be her own second reader.
    const person = people.includes(typed)
      ? typed
      : (people.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? typed);
    for (const storage of [sessionStorage, localStorage]) storage.setItem(KEY, person);
    update({ person, question: null });
    close();
    follow();
  };
  return html`<form class="stack" onSubmit=${onSubmit}>
    <h2 id="dialog-title">Who is labelling?</h2>
    <p class="muted">Your name goes with your answers. Each person gets their own questions.</p>
    <div class="controls">
      <input name="person" aria-label="Your name" placeholder="Your name" list="people" ...${WORDS} />
      <datalist id="people">${state.project.people.map((name) => html`<option value=${name} />`)}</datalist>
      <button class="primary">Start</button>
      ${state.person && html`<button type="button" onClick=${close}>Cancel</button>`}
    </div>
  </form>`;
}

export const askName = () => showDialog(Name);
