// Numbers and lists, as people say them.

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const percent = (share) => Math.round(100 * share);
export const listed = (names) => new Intl.ListFormat("en-GB").format(names);
export const either = (names) => new Intl.ListFormat("en-GB", { type: "disjunction" }).format(names);
export const asSentences = (lines) => lines.map((line) => line.replace(/\.?$/, ".")).join(" ");
export const quoted = (text) => `“${text.replace(/^(.{40}).{2,}/su, "$1…")}”`;
export const moment = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
