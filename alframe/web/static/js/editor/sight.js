// What is in sight. Nothing is accepted that has not been on the screen.

import { useLayoutEffect, useRef } from "../html.js";

const MARGIN = 8;
const NARROW = 860; // as in editor.css, where the labels then go above the text

// The part of the window that the bars at its top and bottom leave free.
function freeBand() {
  const stuck = (selector) =>
    [...document.querySelectorAll(selector)].filter((bar) => getComputedStyle(bar).position === "sticky");
  const tops = stuck(innerWidth > NARROW ? ".banners" : ".banners, .palette").map((bar) => bar.offsetHeight);
  const bottoms = stuck(".actions").map((bar) => bar.getBoundingClientRect().top);
  return { top: tops.reduce((sum, height) => sum + height), bottom: Math.min(innerHeight, ...bottoms) };
}

// Scrolls as little as it takes to show an element, or its start if it is too tall.
export function reveal(element) {
  if (!element) return;
  const [box, band] = [element.getBoundingClientRect(), freeBand()];
  const [toTop, toBottom] = [box.top - band.top - MARGIN, box.bottom - band.bottom + MARGIN];
  scrollBy(0, Math.min(toTop, Math.max(toBottom, 0)));
}

// What is selected, or else the caret.
export const cursor = () => document.querySelector(".editor :is(.reading, .sheet) :is(.selection, .chosen, .caret)");

export function isSelectionInSight() {
  const band = freeBand();
  return [...document.querySelectorAll(".editor :is(.selection, .chosen)")].some((part) => {
    const box = part.getBoundingClientRect();
    return box.bottom > band.top && box.top < band.bottom;
  });
}

// Scrolls to each new selection. Letting go of one moves nothing.
export function useSelectionInSight({ selection, hasSelection }) {
  const last = useRef(selection);
  useLayoutEffect(() => {
    if (selection.start !== last.current.start || (hasSelection && selection.end !== last.current.end)) {
      if (cursor()?.closest(".context")) cursor().scrollIntoView({ block: "nearest" });
      reveal(cursor());
    }
    last.current = selection;
  }, [selection]);
}

// Follows the two ends of the element `.range`. Gives a function that is true if both have been in sight, and that
// otherwise scrolls a screenful towards the other.
export function useRangeInSight(id, range) {
  const seen = useRef(new Set()).current;
  const [top, bottom] = [`${id} from ${range.start}`, `${id} to ${range.end}`];
  const look = () => {
    const parts = [...document.querySelectorAll(".editor .range")].map((part) => part.getBoundingClientRect());
    const band = freeBand();
    const isInSight = (y) => band.top <= y + 1 && y - 1 <= band.bottom;
    if (isInSight(parts[0]?.top)) seen.add(top);
    if (isInSight(parts.at(-1)?.bottom)) seen.add(bottom);
    return { parts, band };
  };
  useLayoutEffect(() => {
    const frame = requestAnimationFrame(look);
    addEventListener("scroll", look);
    return () => {
      cancelAnimationFrame(frame);
      removeEventListener("scroll", look);
    };
  });
  return () => {
    const { parts, band } = look();
    if (seen.has(top) && seen.has(bottom)) return true;
    const screenful = 0.8 * (band.bottom - band.top);
    const way = seen.has(top) ? parts.at(-1).bottom - band.bottom + MARGIN : parts[0].top - band.top - MARGIN;
    scrollBy(0, Math.sign(way) * Math.min(Math.abs(way), screenful));
    return false;
  };
}
