"""Draws the picture in results.md from the CoNLL-2003 rows of the manual's tables."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[2] / "docs"
WORDS = [2_000, 4_000, 8_000, 16_000]
LINES = [
    ("alframe with an encoder", "encoder.md", "CoNLL-2003", "#009e73"),
    ("alframe", "results.md", "CoNLL-2003", "#0072b2"),
    ("CRFsuite, choosing\nsentences by MNLP", "results.md", "CoNLL-2003, the peer", "#d55e00"),
]

if __name__ == "__main__":
    figure, axes = plt.subplots(figsize=(7, 3.2), layout="constrained")
    for label, page, name, colour in LINES:
        row = next(line for line in (DOCS / page).read_text("utf-8").splitlines() if line.startswith(f"| {name} |"))
        scores = [float(cell) for cell in row.split("|")[2:-1][: len(WORDS)]]
        axes.plot(WORDS[: len(scores)], scores, "o-", color=colour)
        end = (WORDS[len(scores) - 1], scores[-1])
        axes.annotate(label, end, (8, 0), textcoords="offset points", color=colour, va="center")
    axes.set(xscale="log", xlim=(1_800, 32_000), ylim=(55, 96), xlabel="Labelled words", ylabel="F1 on CoNLL-2003")
    axes.set_xticks(WORDS, [f"{words:,}" for words in WORDS])
    axes.minorticks_off()
    axes.grid(axis="y", color="#e8eaed")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "curve.png", dpi=130)
