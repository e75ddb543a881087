// Tags what is typed, and shows the spans in the text and in a table.

const PAUSE = 200; // milliseconds without typing
const MOST_ROWS = 1000;
const [about, input, status, tagged, table] = ["about", "text", "status", "tagged", "mentions"].map((id) =>
  document.getElementById(id),
);
const labels = [];
let timer;

async function call(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Start it again.");
  });
  const reply = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

function report(message, failed = false) {
  status.textContent = message;
  status.classList.toggle("failed", failed);
}

function mark(span) {
  const element = document.createElement("mark");
  if (!labels.includes(span.label)) labels.push(span.label);
  element.dataset.label = span.label;
  element.style.setProperty("--hue", (250 + 137.5 * labels.indexOf(span.label)) % 360);
  return element;
}

// A span within another is drawn within it. One that crosses another's end is only in the table.
function draw(text, spans) {
  const characters = Array.from(text); // offsets count code points
  const open = [{ element: tagged, end: characters.length }];
  let done = 0;
  const writeTo = (end) => {
    open.at(-1).element.append(characters.slice(done, end).join(""));
    done = end;
  };
  tagged.replaceChildren();
  for (const span of spans.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    for (; open.at(-1).end <= span.start; open.pop()) writeTo(open.at(-1).end);
    if (span.end > open.at(-1).end) continue;
    writeTo(span.start);
    open.push({ element: open.at(-1).element.appendChild(mark(span)), end: span.end });
  }
  for (; open.length; open.pop()) writeTo(open.at(-1).end);
}

function list(spans) {
  table.tBodies[0].replaceChildren();
  for (const { text, label, confidence } of spans.slice(0, MOST_ROWS)) {
    const row = table.tBodies[0].insertRow();
    for (const value of [text, label, confidence?.toFixed(2) ?? ""]) row.insertCell().textContent = value;
  }
}

async function tag() {
  const text = input.value;
  try {
    const { documents, notice = "" } = await call("tag", { texts: [text.toWellFormed()] });
    const { spans } = documents[0];
    if (text !== input.value) return;
    draw(text, spans);
    list(spans);
    [tagged.hidden, table.hidden] = [!text.trim(), !spans.length];
    const more = spans.length > MOST_ROWS ? ` The table has the first ${MOST_ROWS}.` : "";
    report(text.trim() && `${spans.length || "No"} mention${spans.length === 1 ? "" : "s"}.${more} ${notice}`.trim());
  } catch (error) {
    tagged.hidden = table.hidden = true;
    report(error.message, true);
  }
}

input.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(tag, PAUSE);
});

try {
  const health = await call("health");
  labels.push(...health.labels);
  about.textContent = labels.length ? `It finds: ${labels.join(", ")}.` : "";
  if (input.value) await tag();
} catch (error) {
  report(error.message, true);
}
