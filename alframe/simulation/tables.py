"""A table holds plain numbers for CSV, and knows how to show them to a reader."""

import csv
import io
from collections.abc import Callable, Sequence
from typing import Any

from attrs import Factory, frozen

Row = dict[str, Any]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
ASCII = str.maketrans({"±": "+-", "−": "-", "–": "-"})
FIT_WIDTH = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "\n": " "}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$", "−": "$-$", "–": "--"}
)


@frozen
class Column:
    title: str
    show: Callable[[Row], str]
    numeric: bool = True


@frozen
class Table:
    name: str  # of its files
    title: str
    note: str
    rows: list[Row]
    columns: Sequence[Column] = Factory(list)

    @property
    def cells(self) -> list[list[str]]:
        return [[column.show(row) for column in self.columns] for row in self.rows]

    def text(self) -> str:
        """In aligned columns, with signs that any terminal can show."""
        lines = [[column.title for column in self.columns], *([c.translate(ASCII) for c in row] for row in self.cells)]
        widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
        forms = [f"{{:{'>' if c.numeric else '<'}{width}}}" for c, width in zip(self.columns, widths, strict=True)]
        return "\n".join("  ".join(forms).format(*line).rstrip() for line in lines)

    def csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text)
        fields = list(dict.fromkeys(key for row in self.rows for key in row))
        writer.writerow(map(_csv_value, fields))
        writer.writerows([_csv_value(row.get(field)) for field in fields] for row in self.rows)
        return text.getvalue()

    def latex(self) -> str:
        """A float for a document that loads booktabs and graphicx. It shrinks if it is wider than the page."""
        head, *body = (
            " & ".join(cell.translate(LATEX) for cell in line) + r" \\"
            for line in [[column.title for column in self.columns], *self.cells]
        )
        alignment = "".join("r" if column.numeric else "l" for column in self.columns)
        return "\n".join(
            [
                *(r"\begin{table*}", r"\centering\small", FIT_WIDTH, rf"\begin{{tabular}}{{{alignment}}}"),
                *(r"\toprule", head, r"\midrule", *body, r"\bottomrule", r"\end{tabular}}"),
                rf"\caption{{{f'{self.title}. {self.note}'.translate(LATEX)}}}",
                *(r"\end{table*}", ""),
            ]
        )


def _csv_value(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return f"'{value}"  # or a spreadsheet would run it
    return round(float(value), 4) if isinstance(value, float) else value
