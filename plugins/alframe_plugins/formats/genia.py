"""The GENIA corpus's XML: terms in <cons>, and parts of speech in <w>."""

import re
from collections.abc import Iterator
from xml.parsers import expat

import numpy as np
from attrs import define, field

from alframe import Document, InputFile, Mention, Splitter
from alframe.arrays import Ints, offsets_of
from alframe_plugins.formats.markup import MarkedText
from alframe_plugins.formats.xml_files import parse

TYPE = re.compile(r"G#([^\s()]+)")
BLANKS = re.compile(r"[ \t\r\n]+")


class Genia:
    """GENIA XML, with nested terms or parts of speech. Entities are never expanded or fetched."""

    suffixes = (".xml",)

    def claims(self, file: InputFile) -> float:
        head = file.head.lstrip().lower()
        has_marks = "<cons " in head or "<cons>" in head or "<w c=" in head or "<set>" in head or "<articleinfo" in head
        return 3.5 * (head.startswith("<") and "<sentence" in head and has_marks)

    def read(self, file: InputFile) -> Iterator[Document]:
        parser = expat.ParserCreate()
        reader = _Reader(file, parser, MarkedText(file), "<cons" in file.head.lower())
        parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
        parser.CharacterDataHandler = reader.characters
        count = 0
        for _ in parse(file, parser):
            count += len(reader.done)
            yield from reader.done
            reader.done.clear()
        reader.finish()
        yield from reader.done
        if not count + len(reader.done):
            raise file.error(None, "it has no <sentence>, so it is not GENIA XML. Name another format with --from.")


@define
class _Reader:
    file: InputFile
    parser: expat.XMLParserType
    text: MarkedText
    has_terms: bool
    done: list[Document] = field(factory=list)
    _sentences: list[Mention] = field(factory=list)
    _words: list[Mention] = field(factory=list)
    _tag: str = ""
    _name: str = ""

    def start(self, name: str, attributes: dict[str, str]) -> None:
        name, label, line = name.rpartition(":")[2].lower(), "", self.parser.CurrentLineNumber
        attributes = {key.lower(): value.strip() for key, value in attributes.items()}
        if name == "sentence" and self.text.length and not self._within("sentence"):
            self.text.add("\n", line)
        elif name == "w":
            self._tag = attributes.get("c", "")
        elif name == "cons" and self.file.task.spans:
            # A coordinated term, as in "(AND G#cell_type G#cell_type)", takes its first type. Its parts have none.
            meaning = attributes.get("sem", "")
            label, self.has_terms = found[1] if (found := TYPE.search(meaning)) else meaning, True
            self.file.notes.add("parts of coordinated terms left out, since they have no type", not label)
        self.text.start(name, label, line)

    def characters(self, data: str) -> None:
        if self._within("sentence"):
            data, pieces = BLANKS.sub(" ", data), self.text.pieces
            self.text.add(
                data if pieces and pieces[-1][-1] not in " \n" else data.lstrip(" "), self.parser.CurrentLineNumber
            )
        elif self._within("bibliomisc"):
            self._name += data

    def end(self, _: str) -> None:
        name, span = self.text.open[-1][0], self.text.end()
        if name == "w" and span.start < span.end and (not self._words or self._words[-1].end <= span.start):
            self._words.append(span._replace(label=self._tag))
        elif name == "sentence" and not self._within("sentence"):
            self._sentences.append(span)
        elif name == "article" and not self._within("sentence") and not self._within("cons") and not self._within("w"):
            self.finish()

    def finish(self) -> None:
        (text, spans), words, sentences = self.text.take(), self._words, self._sentences
        meta = {"id": self._name.strip()} if self._name.strip() else {}
        self._sentences, self._words, self._name = [], [], ""
        if not sentences:
            return
        firsts: Ints
        if words:
            tokens = np.array([word[:2] for word in words])
            firsts = np.union1d(tokens[:, 0].searchsorted([sentence.start for sentence in sentences]), [0, len(words)])
        else:
            parts = [Splitter().split(text[start:end])[0] + start for start, end, _ in sentences]
            tokens, firsts = np.concatenate(parts), offsets_of(list(map(len, parts)))
        columns = {"pos": [word.label for word in words]} if words and self.file.task.spans else {}
        labelled = [(0, len(text))] if self.has_terms else []
        if not self.file.task.spans:
            spans = [word for word in words if word.label]
            labelled = [(0, len(text))] if words and len(spans) == len(words) else [span[:2] for span in spans]
        self.file.notes.add(
            f"articles read as unlabelled, since they have no {self.file.task.column} tags (see --task)", not labelled
        )
        self.done.append(Document(text, spans, labelled, meta, tokens, firsts, columns))

    def _within(self, name: str) -> bool:
        return any(element[0] == name for element in self.text.open)
