"""Reading against the conllu and cassis packages, and how reading and `predict` grow with their input."""

import gzip
import json
import tempfile
import tracemalloc
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path

import cassis
import conllu
from harness import SHARED, Figure, Ratio, best_time

import alframe


def unpacked(name):
    return gzip.decompress((SHARED / "corpora" / name).read_bytes()).decode()


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def xmi_ratio(folder, registry):
    alframe.convert(SHARED / "corpora/ncbi-disease/dev.tsv.gz", folder / "xmi", "xmi", registry=registry)
    path, types = next(folder.glob("xmi/*.xmi")), cassis.load_typesystem(folder / "xmi/TypeSystem.xml")
    peer = best_time(partial(cassis.load_cas_from_xmi, path, types))
    ours = best_time(partial(alframe.read, path, registry=registry))
    return Ratio("Reading XMI, against `dkpro-cassis`", "ncbi-disease/dev", ours, peer, 2)


def records_figure(folder, registry):
    """A sentence a record is where the cost of each record shows most."""
    corpus = alframe.read(SHARED / "corpora/conll2003/train.conll.gz", registry=registry)
    with (folder / "sentences.jsonl").open("w", encoding="utf-8") as out:
        for sentence, (first, last) in enumerate(pairwise(corpus.sentence_offsets.tolist())):
            words = corpus.tokens(sentence)
            starts = [0, *accumulate(len(word) + 1 for word in words)]
            found = corpus.spans.touching(first, last).triples(first)
            spans = [{"start": starts[a], "end": starts[b] - 1, "label": label} for a, b, label in found]
            print(json.dumps({"text": " ".join(words), "spans": spans}), file=out)
    seconds = best_time(lambda: list(alframe.read_documents(folder / "sentences.jsonl", registry=registry)))
    return Figure("Reading labelled JSON Lines", f"{len(corpus):,} records", seconds, "s")


def run():
    registry = alframe.Registry()
    read = partial(alframe.read, registry=registry)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for corpus in ("ud-partut/dev", "ud-ewt/test"):
            path = folder / "words.conllu"
            path.write_text(unpacked(f"{corpus}.conllu.gz"), "utf-8")
            peer = best_time(lambda path=path: conllu.parse(path.read_text("utf-8")), 10)
            yield Ratio("Reading CoNLL-U, against `conllu`", corpus, best_time(partial(read, path, "pos"), 10), peer, 2)
        yield xmi_ratio(folder, registry)
        seconds = best_time(partial(read, SHARED / "corpora/jnlpba/train.tsv.gz"))
        yield Figure("Reading columns", "445,090 tokens", seconds, "s", 1)

        yield records_figure(folder, registry)

        tagger = alframe.train(SHARED / "corpora/jnlpba/dev.tsv.gz", registry=registry)
        texts = [document.text for document in read(SHARED / "corpora/jnlpba/test.tsv.gz").documents]
        inputs = {
            "columns.conll": unpacked("jnlpba/test.tsv.gz"),
            "text.txt": "\n\n".join(texts) + "\n\n",
            "records.jsonl": "".join(json.dumps({"text": text}) + "\n" for text in texts),
        }
        for file, content in inputs.items():
            paths = [folder / f"{times}-{file}" for times in (1, 10)]
            for path, times in zip(paths, (1, 10), strict=True):
                path.write_text(content * times, "utf-8")
            predict = partial(alframe.predict, tagger, output=folder / "out.jsonl", jobs=1, registry=registry)
            for job, work in (("Reading", read), ("`predict` on one core", predict)):
                small, large = (best_time(partial(work, path), 2) for path in paths)
                yield Figure(f"{job}, 1 million words", file, large, "s")
                yield Figure(f"{job}, ten times the input", file, large / small, "times as long", 12)
        small, large = (peak_bytes(partial(predict, path)) for path in paths)
        yield Figure("`predict`, ten times the input", file, large / small, "times the memory")
