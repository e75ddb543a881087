"""Works out a column file's separator, and which column holds what, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise

from alframe import InputFile
from alframe.limits import MAX_COLUMNS
from alframe_plugins.formats.literals import whole_number
from alframe_plugins.formats.tags import OUTSIDE, PLAIN_TAG, SPAN_TAG, TURNED_TAG, UNKNOWN

SAMPLE_LINES = 1_000
UNIVERSAL_TAGS = "ADJ ADP ADV AUX CCONJ CONJ DET INTJ NOUN NUM PART PRON PROPN PRT PUNCT SCONJ SYM VERB X"
PENN_TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNS NNP NNPS PDT POS PRP PRP$ RB RBR RBS RP TO UH VB VBD VBG VBN VBP VBZ "
    "WDT WP WP$ WRB . , :"
)
POS_TAGS = frozenset(UNIVERSAL_TAGS.split() + PENN_TAGS.split())
CHUNKS = frozenset("NP VP PP ADVP ADJP SBAR PRT CONJP INTJ LST UCP NC VC PC".split())  # noqa: SIM905
TOKEN_NAMES = {"token", "tokens", "word", "words", "form", "text"}
POS_NAMES = {"pos", "upos"}
TAG_NAMES = {*"tag tags label labels ner ner_tag ner_tags entity iob bio chunk".split(), *POS_NAMES}  # noqa: SIM905
DOCUMENT_MARK = re.compile(r"[\s\"]*-DOCSTART-|# ?newdoc\b(?: id\s*=\s*(?P<id>.*))?", re.IGNORECASE)
DOCUMENT_ID = re.compile(r"# ?(?:doc|document|hipe2022:document)[ _]?id\s*[=:]\s*(?P<id>\S.*)", re.IGNORECASE)
SENTENCE_NAME = re.compile(r"sent(?:ence)?[\W_]*(?:id|no|nr|num|number|idx|index)?\.?")
TEXT_ID = re.compile(r"(?:doc|document|text|tweet|abstract|post)[\W_]*(?:id|no|nr|num|number|idx|index)\.?")
SEVERAL_TAGS = re.compile(r"(?:^|\W)(?:O|[BI]-\S{1,60})[\s,'\x02]+(?:O(?:\W|$)|[BI]-)")
FENCE = re.compile(r"```[a-z]*\s*")  # as a chat puts around its answer
BLANKS = re.compile(r"[ \t]+")


class Layout:
    """With `layered`, every column of entities' tags is a layer."""

    def __init__(self, file: InputFile, layered: bool = False) -> None:
        self._file, lines = file, _data_lines(file)
        all_quoted = all(line[0] == '"' == line.rstrip()[-1] and len(line) > 4 for _, line in lines)
        # A space comes last, since it often follows a comma or a semicolon.
        self.separator, self.width, self._regular_share = best_split(
            {mark: [_cells(line, mark, mark in ",;" or all_quoted) for _, line in lines[:200]] for mark in "\t,;| "}
        )
        self.quoted = self.separator in ",;" or all_quoted  # whether cells may be in quotes, as in CSV
        self._rows = self._regular({number: _cells(line, self.separator, self.quoted) for number, line in lines})
        rows = list(self._rows.values())
        self._names = names = _header(rows, file)  # in lower case
        self._columns = columns = list(zip(*rows[bool(names) :], strict=True)) or [("O",)] * self.width
        self.header_line = min(self._rows) if names else 0  # the lines up to this one are not data

        spans = [i for i, column in enumerate(columns) if _holds_span_tags(column, strict=i == 0)]
        self.token = self._chosen(file.text_columns[0]) if file.text_columns else _token_column(columns, names, spans)
        self.prefix = _shared_prefix(columns[self.token])
        self._spans = spans = [i for i in spans if i != self.token]
        self._others = [
            i for i, column in enumerate(columns) if i not in (self.token, *spans) and not _is_filler(column)
        ]
        self._pos = next((i for i in self._others if _share(columns[i], POS_TAGS.__contains__) >= 0.6), None)
        self._headed = [i for i in self._others if names and names[i] in TAG_NAMES - POS_NAMES and i != self._pos]
        entities = [i for i in spans if not _holds_chunks(columns[i])] or spans[-1:]

        self.tags = self._tag_columns(entities, layered)  # one for each layer; none if the task's labels are missing
        self.sample = [tag for i in self.tags for tag in columns[i]]
        # Other versions of those tags, such as a model's beside the true ones.
        is_chosen = file.label_column or file.task.column != "entity"
        self.passed_over = [i for i in entities if i not in self.tags and not is_chosen]
        self.pos = self._pos if file.task.spans and self._pos not in self.tags else None
        free = [(i, name) for i, name in enumerate(names) if i not in (self.token, *self.tags)]
        sentence_ids, text_ids = ([i for i, name in free if kind.fullmatch(name)] for kind in (SENTENCE_NAME, TEXT_ID))
        self.sentence = next(iter(sentence_ids + text_ids), None)  # a column in which a new id starts a sentence
        self.blank_lines_part = not sentence_ids

    def cells(self, line: str) -> list[str]:
        """A line's cells, forgiving blanks at its end and between its cells."""
        cells = _cells(line, self.separator, self.quoted)
        if cells and self.sentence == len(cells) == self.width - 1:
            return [*cells, ""]  # only a sentence's first row need have its id
        if len(cells) != self.width and self.separator == "\t":
            loose = _cells(line, " ")
            return loose if len(loose) == self.width else cells
        if self.width == 4 < len(cells) and cells[1:3] == ["-X-", "_"]:
            return [*cells[:3], " ".join(cells[3:])]  # Label Studio leaves the spaces in a label
        return cells

    @property
    def sureness(self) -> int:
        """As in `Format.claims`. Prose can line up by chance, with "I" or a full stop in one column."""
        columns, count = self._columns, len(self._rows)
        spaced = _share(columns[self.token], lambda word: " " in word)
        if self._regular_share < 0.5 or len(columns) < 2 or spaced >= 0.4:
            return 0
        if any(_share(column, SEVERAL_TAGS.search) > 0.5 for column in columns):  # a text a row
            return 0
        several = count > 1 or self.separator == "\t" or "-DOCSTART-" in self._file.head
        has_spans = any(_is_plainly_tags(columns[i], several, first=i == 0) for i in self._spans)
        has_pos = several and self._pos is not None and len(set(filter(str.isalpha, columns[self._pos]))) > 1
        if has_spans or has_pos or (self._headed and self._names[self.token] != "text" and spaced < 0.05):
            return 3
        few = [columns[i] for i in self._others if len(set(columns[i])) < count / 4]
        has_other_tags = any(self.separator == "\t" or _share(column, str.isupper) > 0.5 for column in few)
        has_gaps = any(after - before > 1 for before, after in pairwise(self._rows))
        return 2 * (has_other_tags and count >= 50 and self._regular_share > 0.95 and has_gaps)

    def _regular(self, rows: dict[int, list[str]]) -> dict[int, list[str]]:
        """Those that have the usual number of cells."""
        first = next(iter(rows.values()), [])
        if len(first) > 2 and SENTENCE_NAME.fullmatch(first[-1].lower()):  # whose cells may be empty
            self.width = len(first)
            rows = {number: cells + [""] * (len(cells) == self.width - 1) for number, cells in rows.items()}
        return {number: cells for number, cells in rows.items() if len(cells) == self.width}

    def _tag_columns(self, entities: list[int], layered: bool) -> list[int]:
        file, columns = self._file, self._columns
        if file.label_column:
            return [self._chosen(choice.strip()) for choice in file.label_column.split(",")]
        if not file.task.spans:
            return sorted(self._others, key=lambda i: len(set(columns[i])))[:1] if self._pos is None else [self._pos]
        if file.task.column == "chunk":
            return self._spans[:1]
        if layered or _are_layers([columns[i] for i in entities]):
            return entities or self._headed[-1:]
        counts = {i: len(_spans(columns[i])) for i in entities}
        filled = [i for i in entities if 4 * counts[i] >= max(counts.values())]
        return [filled[0 if self._names else -1]]

    def _chosen(self, choice: str) -> int:
        """The column with this name or number, or -1."""
        if choice.lower() in self._names:
            return self._names.index(choice.lower())
        return int(choice) - 1 if choice.isdecimal() and 1 <= int(choice) <= self.width else -1


def _cells(line: str, separator: str, quoted: bool = False) -> list[str]:
    if separator == " " and not quoted:
        return BLANKS.split(line) if (line := line.strip(" \t")) and not line.isspace() else []
    try:
        cells = (
            next(csv.reader([line], delimiter=separator, skipinitialspace=True)) if quoted else line.split(separator)
        )
    except csv.Error:
        cells = [line]
    cells = [cell.strip(" \t") for cell in cells]
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def _data_lines(file: InputFile) -> list[tuple[int, str]]:
    lines = [
        (number, line[: 20 * MAX_COLUMNS])
        for number, line in enumerate(file.head_lines[:SAMPLE_LINES], 1)
        if line.strip() and not DOCUMENT_MARK.match(line) and not FENCE.fullmatch(line)
    ]
    return [(n, line) for n, line in lines if line[0] != "#"] or [(n, line) for n, line in lines if " = " not in line]


def _header(rows: list[list[str]], file: InputFile) -> list[str]:
    names = [cell.lower() for cell in rows[0]] if rows else []
    chosen = {name.lower() for name in (*file.text_columns, file.label_column or "") if not name.isdigit()} - {""}
    names_tokens, names_tags = (bool((known | chosen) & set(names)) for known in (TOKEN_NAMES, TAG_NAMES))
    lacks_tags = [any(map(PLAIN_TAG.fullmatch, cells)) for cells in rows[:2]] == [False, True]
    return names if names_tokens and (names_tags or lacks_tags) else []


def _shared_prefix(words: Sequence[str]) -> str:
    """A language's code before every word, as in en:Tartu."""
    found = re.match(r"[a-z]{2,3}(?:-[a-z-]+)?:", words[0])
    return found[0] if found and len(set(words)) > 2 and all(word.startswith(found[0]) for word in words) else ""


def best_split(splits: Mapping[str, Sequence[Sequence[str]]]) -> tuple[str, int, float]:
    """Of the same lines as each separator cuts them: the first separator that gives most lines as many cells.

    With it come that number of cells, and the share of lines that have it.
    """
    fits = [("\t", 1, 0.0)]
    for separator, rows in splits.items():
        filled = sum(map(any, rows))
        widths = Counter(len(row) for row in rows if len(row) > 1 and any(row)).most_common(1)
        fits += [(separator, width, count / filled) for width, count in widths if 3 * count >= filled]
    return max(fits, key=lambda fit: round(fit[2], 1))


def _share(column: Sequence[str], holds: Callable[[str], object]) -> float:
    return sum(count for value, count in Counter(column).items() if holds(value)) / len(column)


def _holds_span_tags(column: Sequence[str], strict: bool) -> bool:
    """A few bad tags must not rule a column out, or the one beside it would be read in its place."""
    if _share(column, lambda tag: tag in OUTSIDE or SPAN_TAG.fullmatch(tag)) > 0.95:
        return True
    typed = _share(column, lambda tag: tag in OUTSIDE or _is_typed(tag))
    return typed >= (0.6 if strict else 0.3)


def _is_typed(tag: str) -> bool:
    return len(tag) > 2 and bool(SPAN_TAG.fullmatch(tag) or TURNED_TAG.fullmatch(tag))


def _holds_chunks(column: Sequence[str]) -> bool:
    labels = [tag[2:] for tag in column if tag not in OUTSIDE]
    return bool(labels) and _share(labels, CHUNKS.__contains__) > 0.5


def _spans(column: Sequence[str]) -> set[tuple[int, int, str]]:
    """Roughly, since the tags have not been checked."""
    found: list[tuple[int, int, str]] = []
    for at, tag in enumerate(column):
        if found and found[-1][1:] == (at, tag[2:]) and tag[:1] in ("I", "E", "L", "M"):
            found[-1] = found[-1][0], at + 1, tag[2:]
        elif tag not in (*OUTSIDE, *UNKNOWN, ""):
            found.append((at, at + 1, tag[2:]))
    return set(found)


def _are_layers(columns: Sequence[Sequence[str]]) -> bool:
    """Layers hold different spans. Versions of one labelling, such as a model's beside the true one, share many."""

    def are_versions(one: set[tuple[int, int, str]], other: set[tuple[int, int, str]]) -> bool:
        same_places = {span[:2] for span in one} & {span[:2] for span in other}
        return 4 * len(one & other) > min(len(one), len(other)) or 2 * len(same_places) > max(len(one), len(other))

    return not any(are_versions(*pair) for pair in combinations(map(_spans, columns[:20]), 2))


def _is_plainly_tags(column: Sequence[str], several: bool, first: bool) -> bool:
    typed = [tag for tag in column if _is_typed(tag)]
    if not several:
        return bool(typed) and typed[0].isupper()
    return len(typed) == len(column) or (any(tag in OUTSIDE for tag in column) and bool(typed or not first))


def _is_filler(column: Sequence[str]) -> bool:
    return _share(column, lambda value: isinstance(whole_number(value), int) or value in ("", "_", "-", "-X-")) > 0.9


def _token_column(columns: Sequence[Sequence[str]], names: Sequence[str], spans: Sequence[int]) -> int:
    """The first column that is about as varied as any, and is not numbers or tags."""
    if named := [i for i, name in enumerate(names) if name in TOKEN_NAMES]:
        return named[0]
    variety = {i: len(set(column)) for i, column in enumerate(columns) if i not in spans and not _is_filler(column)}
    words = {i: count for i, count in variety.items() if _share(columns[i], POS_TAGS.__contains__) < 0.6}
    if not words:
        return next((i for i in range(len(columns)) if i not in spans), 0)
    return next(i for i, count in words.items() if count >= 0.7 * max(words.values()))
