// Work that the server does not have yet, kept in the browser through reloads. Each item is stored on its own, so
// that two tabs do not overwrite each other's.

import { state } from "./store.js";

export class Shelf {
  #unstored = new Map(); // what the browser had no room for

  constructor(name) {
    this.name = name;
  }

  get #prefix() {
    return `${JSON.stringify(["alframe", state.project.id, state.person, this.name])}:`;
  }

  get(key) {
    return JSON.parse(this.#unstored.get(this.#prefix + key) ?? localStorage.getItem(this.#prefix + key));
  }

  set(key, value) {
    this.#unstored.set(this.#prefix + key, JSON.stringify(value));
    try {
      localStorage.setItem(this.#prefix + key, JSON.stringify(value));
      this.#unstored.delete(this.#prefix + key);
    } catch {
      addEventListener("beforeunload", (event) => this.#unstored.size && event.preventDefault());
    }
  }

  delete(key) {
    this.#unstored.delete(this.#prefix + key);
    localStorage.removeItem(this.#prefix + key);
  }

  // Deletes the items that pass a test, whichever person's they are.
  purge(test) {
    const [start, end] = [JSON.stringify(["alframe", state.project.id]).slice(0, -1), `${JSON.stringify(this.name)}]:`];
    for (const [name, item] of Object.entries(localStorage))
      if (name.startsWith(start) && name.includes(end) && test(JSON.parse(item))) localStorage.removeItem(name);
  }

  all() {
    const [names, prefix] = [new Set([...Object.keys(localStorage), ...this.#unstored.keys()]), this.#prefix];
    return [...names].flatMap((name) => (name.startsWith(prefix) && this.get(name.slice(prefix.length))) || []);
  }
}
