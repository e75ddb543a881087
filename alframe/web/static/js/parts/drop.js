// Where files are dropped or chosen, and how far they have come.

import { html, useRef, useState } from "../html.js";
import { count, number } from "../words.js";
import { shareOf, Working, workText } from "./status.js";

const HIDDEN = /(^|\/)(\.|~\$|__MACOSX|Thumbs\.db$|desktop\.ini$)/;
const STARTING = {
  read: "Reading the files…",
  words: "Reading the dictionary…",
  create: "Making the project…",
  sample: "Making the project…",
  open: "Opening the archive…",
  add: "Adding…",
  tag: "Starting the model…",
  redact: "Starting the model…",
};

// A file that misses its mark must not take the page's place.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => hasFiles(event) && event.preventDefault());
const hasFiles = (event) => event.dataTransfer.types.includes("Files");

async function within(entry, prefix = "") {
  const name = prefix + entry.name;
  if (entry.isFile) return [[name, await new Promise((done, fail) => entry.file(done, fail))]];
  const [reader, found] = [entry.createReader(), []];
  for (let some; (some = await new Promise((done, fail) => reader.readEntries(done, fail))).length;)
    for (const files of await Promise.all(some.map((each) => within(each, `${name}/`)))) for (const file of files) found.push(file);
  return found;
}

async function dropped({ items }) {
  const things = [...items].filter(({ kind }) => kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  return (await Promise.all(things.map(([entry, file]) => (entry ? within(entry) : [[file.name, file]])))).flat();
}

function sendTo(slot, files) {
  const taken = new Set();
  const distinct = ([name, file]) => {
    let free = name;
    for (let copy = 2; taken.has(free.toLowerCase()); copy++) free = name.replace(/(\.[^./]*)?$/, ` (${copy})$1`);
    taken.add(free.toLowerCase());
    return [free, file];
  };
  const shown = files.filter(([name]) => !HIDDEN.test(name)).map(distinct);
  return shown.length ? slot.send(shown) : slot.discard("There are no files in that. Choose others.");
}

// A button that opens the browser's own chooser.
export function Chooser({ slot, children, looks, label, ...attributes }) {
  const input = useRef();
  const onChange = ({ target }) => {
    if (target.files.length) sendTo(slot, [...target.files].map((file) => [file.webkitRelativePath || file.name, file]));
    target.value = "";
  };
  return html`<button type="button" class=${looks} aria-label=${label} onClick=${() => input.current.click()}>${children}</button>
    <input type="file" hidden ref=${input} onChange=${onChange} ...${attributes} />`;
}

// The attributes of an element that takes what is dropped on it.
export function useDrop(slot) {
  const [isOver, setOver] = useState(false);
  const onDrop = (event) => {
    if (!hasFiles(event)) return;
    setOver(false);
    dropped(event.dataTransfer).then(
      (files) => sendTo(slot, files),
      () => slot.discard("Some of those files cannot be opened. Check that they are on this computer."),
    );
  };
  return { "data-over": isOver, onDragOver: (event) => setOver(hasFiles(event)), onDragLeave: () => setOver(false), onDrop };
}

export function DropZone({ slot, title, hasFolders = true, children }) {
  return html`<div class="drop" ...${useDrop(slot)}>
    <b>${title}</b>
    <div class="controls">
      <${Chooser} slot=${slot} multiple>Choose files<//>
      ${hasFolders && html`<${Chooser} slot=${slot} webkitdirectory>Choose a folder<//>`}
    </div>
    <p class="small muted">${children}</p>
  </div>`;
}

export const DOCUMENTS = "Word, PDF, text, e-mail, slides, or a spreadsheet with a text in each row. Up to 50,000 files or 5 GB at a time.";

export function progressOf({ sending, upload }) {
  if (!sending) {
    const { step, work } = upload.running;
    return { text: work ? workText(work) : STARTING[step], share: shareOf(work) };
  }
  const { files, bytes, total } = sending;
  const share = (files / total.files + bytes / total.bytes) / 2 || 0;
  const size = total.bytes > 2e7 ? `, ${number(Math.round(bytes / 1e6))} of ${number(Math.round(total.bytes / 1e6))} MB` : "";
  return { text: total.files ? `Sending: ${number(files)} of ${count(total.files, "file")}${size}` : "Starting…", share };
}

// What is under way, or what went wrong.
export function Busy({ slot, looks }) {
  const fault = slot.fault ?? slot.upload?.error;
  if (!slot.isBusy) return fault && html`<p class="fault-box" role="alert" dir="auto">${fault}</p>`;
  return html`<${Working} ...${progressOf(slot)} looks=${looks} stop="Cancel" onStop=${() => slot.cancel()} />`;
}
