// Editing by mouse or finger. A drag snaps to whole tokens, and changes nothing until it ends.

export function followPointer(area, { draft, edit, activeLabel }) {
  let drag = null;
  const tokenOf = (element) => Number(element?.closest("[data-token]")?.dataset.token ?? NaN);
  const dragged = () => [Math.min(drag.anchor, drag.head), Math.max(drag.anchor, drag.head) + 1];

  function light() {
    const [from, to] = drag ? dragged() : [0, 0];
    for (const element of area.querySelectorAll("[data-token]")) {
      element.classList.toggle("dragged", from <= tokenOf(element) && tokenOf(element) < to);
    }
  }

  area.addEventListener("pointerdown", ({ target, button, shiftKey, pointerId }) => {
    if (button !== 0) return;
    const marked = target.closest("[data-span]");
    const span = marked && draft().spanAt(Number(marked.dataset.span));
    const token = Number.isNaN(tokenOf(target)) ? span?.[0] : tokenOf(target);
    if (token === undefined) return;
    if (target.closest(".remove")) return edit((d) => (d.select(...span), d.remove()));
    if (shiftKey) return edit((d) => d.resize(Math.min(d.from, token), Math.max(d.to, token + 1)));
    const { edge } = target.dataset;
    const [anchor, head] = { start: [span?.[1] - 1, span?.[0]], end: [span?.[0], span?.[1] - 1] }[edge] ?? [token, token];
    drag = { anchor, head, resized: edge && span };
    area.setPointerCapture(pointerId);
    light();
  });

  area.addEventListener("pointermove", ({ clientX, clientY }) => {
    const token = drag ? tokenOf(document.elementFromPoint(clientX, clientY)) : NaN;
    if (Number.isNaN(token) || token === drag.head) return;
    drag.head = token;
    drag.moved = true;
    light();
  });

  area.addEventListener("pointerup", () => {
    if (!drag) return;
    const [from, to] = dragged();
    const { resized, moved } = drag;
    drag = null;
    edit((d) => {
      if (resized) return d.select(...resized), moved && d.resize(from, to);
      if (!moved && d.spanAt(from)) return d.selectAt(from);
      d.select(from, to);
      // Words drawn over a span correct it, so they keep its label.
      if (d.hasSpans) d.label(d.spans.find((span) => span[0] < to && from < span[1])?.[2] ?? activeLabel());
    });
  });

  area.addEventListener("pointercancel", () => {
    drag = null;
    light();
  });
}
