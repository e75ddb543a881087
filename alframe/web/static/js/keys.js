// Names a key press, so that the same keys work on every keyboard layout.

// Null for a press that belongs to the browser, a dialog or a control.
export function keyOf(event) {
  const { key, code, target } = event;
  if (event.isComposing || document.querySelector("dialog[open]") || target.matches("input, textarea, select")) return null;
  if ((key === "Enter" || key === " ") && target.matches("button, a")) return null;
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return key === "z" ? "z" : null;
  if (key.startsWith("Arrow")) return key;
  if (/^[[\]/?]$/.test(key)) return key;
  if (event.altKey) return null;
  if (/^[a-z0-9]$/i.test(key)) return key.toLowerCase();
  return key.length === 1 ? (code.match(/^(?:Key|Digit)(.)$/)?.[1].toLowerCase() ?? key) : key;
}
