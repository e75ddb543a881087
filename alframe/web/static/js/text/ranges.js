// Ranges of characters. A range is anything with a `start` and an `end`, and does not include its end.

export const overlaps = (one, other) => one.start < other.end && other.start < one.end;
export const contains = (outer, inner) => outer.start <= inner.start && inner.end <= outer.end;
export const coincide = (one, other) => one.start === other.start && one.end === other.end;
export const outerFirst = (one, other) => one.start - other.start || other.end - one.end;
export const rangeOf = ([start, end]) => ({ start, end });
export const touching = (ranges, range) => ranges.filter((other) => overlaps(other, range));

export const hull = (ranges) => ({
  start: ranges.reduce((least, range) => Math.min(least, range.start), Infinity),
  end: ranges.reduce((most, range) => Math.max(most, range.end), -Infinity),
});

// The parts of these ranges that lie within another.
export const clipped = (ranges, within) =>
  touching(ranges, within).map((range) => ({
    ...range,
    start: Math.max(range.start, within.start),
    end: Math.min(range.end, within.end),
  }));

// A range, widened until it cuts no span.
export function widened(range, spans) {
  const wider = hull([range, ...touching(spans, range)]);
  return coincide(wider, range) ? wider : widened(wider, spans);
}

// The same characters, as ranges that are in order and apart.
export function joined(ranges) {
  const runs = [];
  for (const { start, end } of ranges.toSorted(outerFirst)) {
    if (runs.at(-1)?.end >= start) runs.at(-1).end = Math.max(runs.at(-1).end, end);
    else runs.push({ start, end });
  }
  return runs;
}

// The index of the first item for which a test holds, given that it holds for all later ones too.
export function firstWhere(items, holds) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

export const isSameSpan = (one, other) => coincide(one, other) && one.label === other.label;
export const triple = ({ start, end, label }) => [start, end, label];
export const given = (spans) => spans.filter((span) => !span.guess);

export function without(spans, others) {
  const gone = new Set(others.map((span) => String(triple(span))));
  return spans.filter((span) => !gone.has(String(triple(span))));
}

export const differing = (spans, others) => [...without(spans, others), ...without(others, spans)];
