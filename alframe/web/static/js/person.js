// Who is labelling in this browser.

import { fill, h } from "./dom.js";

const dialog = document.querySelector("#who");
const button = document.querySelector("#person");
const STORED = "alframe-person";

export let person = localStorage.getItem(STORED);

export async function identify(again = false) {
  const input = dialog.querySelector("input");
  while (!person || again) {
    input.value = person ?? "";
    dialog.showModal();
    await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
    person = input.value.trim() || person;
    again = false;
  }
  localStorage.setItem(STORED, person);
  fill(button, h("bdi", {}, person));
}
