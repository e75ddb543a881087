"""Works out a column file's separator, and which column holds what, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from attrs import frozen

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


@frozen
class Layout:
    separator: str
    quoted: bool  # whether cells may be in quotes, as in CSV
    width: int
    token: int
    prefix: str  # which stands before every token, and is no part of it
    tags: tuple[int, ...]  # a column for each layer of spans; none where the file has no labels for the task
    passed_over: tuple[int, ...]  # other versions of those tags, such as a model's beside the true ones
    pos: int | None  # only a column that is plainly parts of speech, and is not the labels
    sentence: int | None  # a column of ids, of sentences or of texts: a new id starts a sentence
    blank_lines_part: bool  # not where every sentence has its id
    sample: Sequence[str]  # the first tags
    header_line: int  # the lines up to this one are not data
    sureness: int  # as in `Format.claims`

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


def find_layout(file: InputFile, layered: bool = False) -> Layout:
    """With `layered`, every column of entities' tags is a layer."""
    table = _Table.of(file)
    columns, names = table.columns, table.names
    spans = [i for i, column in enumerate(columns) if _holds_span_tags(column, strict=i == 0)]
    token = _chosen(file.text_columns[0], table) if file.text_columns else _token_column(columns, names, spans)
    roles = _Roles.of(table, token, [i for i in spans if i != token])
    tags = _tag_columns(file, table, roles, layered)
    is_chosen = file.label_column or file.task.column != "entity"
    sentence_ids, text_ids = (_named_like(name, table, (token, *tags)) for name in (SENTENCE_NAME, TEXT_ID))
    return Layout(
        table.separator,
        table.quoted,
        len(columns),
        token,
        _shared_prefix(columns[token]),
        tuple(tags),
        tuple(i for i in roles.entities if i not in tags and not is_chosen),
        roles.pos if file.task.spans and roles.pos not in tags else None,
        next(iter(sentence_ids + text_ids), None),
        not sentence_ids,
        [tag for i in tags for tag in columns[i]],
        table.lines[0] if names else 0,
        _sureness(file, table, roles),
    )


@frozen
class _Table:
    """The first lines, cut into cells."""

    separator: str
    quoted: bool
    share: float  # of the lines, that have the usual number of cells
    lines: list[int]  # the numbers of those lines
    names: list[str]  # in lower case; none if there is no header
    columns: Sequence[Sequence[str]]

    @classmethod
    def of(cls, file: InputFile) -> "_Table":
        lines = _data_lines(file)
        all_quoted = all(line[0] == '"' == line.rstrip()[-1] and len(line) > 4 for _, line in lines)
        # A space comes last, since it often follows a comma or a semicolon.
        separator, width, share = best_split(
            {mark: [_cells(line, mark, mark in ",;" or all_quoted) for _, line in lines[:200]] for mark in "\t,;| "}
        )
        quoted = separator in ",;" or all_quoted
        numbered = {number: _cells(line, separator, quoted) for number, line in lines}
        first = next(iter(numbered.values()), [])
        if len(first) > 2 and SENTENCE_NAME.fullmatch(first[-1].lower()):  # whose cells may be empty
            width = len(first)
            numbered = {number: cells + [""] * (len(cells) == width - 1) for number, cells in numbered.items()}
        numbered = {number: cells for number, cells in numbered.items() if len(cells) == width}
        rows = list(numbered.values())
        names = _header(rows, file)
        columns = list(zip(*rows[bool(names) :], strict=True)) or [("O",)] * width
        return cls(separator, quoted, share, list(numbered), names, columns)


class _Roles(NamedTuple):
    """What each column could hold."""

    token: int
    spans: list[int]
    entities: list[int]  # of those with span tags, the ones that are no chunks
    others: list[int]
    pos: int | None
    named: list[int]  # of the others, the ones that the header calls labels

    @classmethod
    def of(cls, table: _Table, token: int, spans: list[int]) -> "_Roles":
        columns, names = table.columns, table.names
        others = [i for i, column in enumerate(columns) if i not in (token, *spans) and not _is_filler(column)]
        pos = next((i for i in others if _share(columns[i], POS_TAGS.__contains__) >= 0.6), None)
        named = [i for i in others if names and names[i] in TAG_NAMES - POS_NAMES and i != pos]
        return cls(token, spans, [i for i in spans if not _holds_chunks(columns[i])] or spans[-1:], others, pos, named)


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
    lacks_tags = len(rows) > 1 and not _has_tag(rows[0]) and _has_tag(rows[1])
    return names if names_tokens and (names_tags or lacks_tags) else []


def _tag_columns(file: InputFile, table: _Table, roles: _Roles, layered: bool) -> list[int]:
    columns = table.columns
    if file.label_column:
        return [_chosen(choice.strip(), table) for choice in file.label_column.split(",")]
    if not file.task.spans:
        return sorted(roles.others, key=lambda i: len(set(columns[i])))[:1] if roles.pos is None else [roles.pos]
    if file.task.column == "chunk":
        return roles.spans[:1]
    if layered or _are_layers([columns[i] for i in roles.entities]):
        return roles.entities or roles.named[-1:]
    return [_versions(columns, roles.entities)[0 if table.names else -1]]


def _named_like(pattern: re.Pattern[str], table: _Table, taken: Sequence[int]) -> list[int]:
    return [i for i, name in enumerate(table.names) if i not in taken and pattern.fullmatch(name)]


def _shared_prefix(words: Sequence[str]) -> str:
    """A language's code before every word, as in en:Tartu."""
    found = re.match(r"[a-z]{2,3}(?:-[a-z-]+)?:", words[0])
    return found[0] if found and len(set(words)) > 2 and all(word.startswith(found[0]) for word in words) else ""


def _sureness(file: InputFile, table: _Table, roles: _Roles) -> int:
    """Prose can line up by chance, with "I" or a full stop in one column, so it takes more than that."""
    columns, count = table.columns, len(table.lines)
    spaced = _share(columns[roles.token], lambda word: " " in word)
    if table.share < 0.5 or len(columns) < 2 or spaced >= 0.4:
        return 0
    if any(_share(column, SEVERAL_TAGS.search) > 0.5 for column in columns):  # a text a row
        return 0
    several = count > 1 or table.separator == "\t" or "-DOCSTART-" in file.head
    has_spans = any(_is_plainly_tags(columns[i], several, first=i == 0) for i in roles.spans)
    has_pos = several and roles.pos is not None and len(set(filter(str.isalpha, columns[roles.pos]))) > 1
    if has_spans or has_pos or (roles.named and table.names[roles.token] != "text" and spaced < 0.05):
        return 3
    few = [columns[i] for i in roles.others if len(set(columns[i])) < count / 4]
    has_other_tags = any(table.separator == "\t" or _share(column, str.isupper) > 0.5 for column in few)
    has_gaps = any(after - before > 1 for before, after in pairwise(table.lines))
    return 2 * (has_other_tags and count >= 50 and table.share > 0.95 and has_gaps)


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


def _has_tag(cells: Sequence[str]) -> bool:
    return any(map(PLAIN_TAG.fullmatch, cells))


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


def _versions(columns: Sequence[Sequence[str]], candidates: Sequence[int]) -> list[int]:
    """Those columns that are not nearly empty beside the others."""
    counts = {i: len(_spans(columns[i])) for i in candidates}
    return [i for i in candidates if 4 * counts[i] >= max(counts.values())]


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


def _chosen(choice: str, table: _Table) -> int:
    """The column with this name or number, or -1."""
    if choice.lower() in table.names:
        return table.names.index(choice.lower())
    if choice.isdecimal() and 1 <= int(choice) <= len(table.columns):
        return int(choice) - 1
    return -1
