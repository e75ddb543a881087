// Builds elements. Strings only ever become text nodes, so markup in a text, label or name stays text.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (key === "style") Object.entries(value).forEach((entry) => element.style.setProperty(...entry));
    else if (key.includes("-")) element.setAttribute(key, value);
    else element[key] = value;
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const kbd = (key) => h("kbd", {}, key);
export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => (100 * share).toFixed(0);

export function select(label, options, value, onchange) {
  const items = options.map(([key, text]) => h("option", { value: key, selected: String(key) === String(value) }, text));
  return h("select", { ariaLabel: label, onchange }, items);
}
