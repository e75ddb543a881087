"""How time and memory grow with the pool. Each case runs in a process of its own."""

import json
import resource
import subprocess
import sys

import numpy as np
from corpus_tools import answer, case, corpus_of
from harness import Figure, best_time, timed

import alframe


def grown(words, shape):
    """CoNLL-2003 repeated up to so many words. Each repeat respells its rare words, so the vocabulary grows too."""
    base, rng = corpus_of(case("conll2003").pool), np.random.default_rng(0)
    size, repeats = len(base.words), -(-words // len(base.words))
    rare, vocabulary, parts = np.flatnonzero(np.bincount(base.words) <= 2), list(base.vocabulary), [base.words]
    for repeat in range(1, repeats):
        renamed, chosen = np.arange(len(base.vocabulary), dtype=np.int32), rare[rng.random(len(rare)) < repeat**-0.4]
        renamed[chosen] = len(vocabulary) + np.arange(len(chosen))
        vocabulary += [
            f"{base.vocabulary[word][:1]}{chr(0x3B1 + repeat % 24)}{chr(97 + repeat // 24)}{base.vocabulary[word][1:]}"
            for word in chosen
        ]
        parts.append(renamed[base.words])

    def tiled(values, step):
        return (values + step * np.arange(repeats)[:, None]).ravel()

    sentences = np.append(0, tiled(base.sentence_offsets[1:], size))
    sentences = sentences[sentences <= words]
    if shape == "5,000-word sentences":
        sentences = sentences[np.unique(sentences // 5_000, return_index=True)[1]]
    documents = np.append(0, tiled(base.document_offsets[1:], len(base)))
    documents = np.append(documents[documents < len(sentences) - 1] if shape == "" else 0, len(sentences) - 1)
    flat, types, names = np.concatenate(parts)[: sentences[-1]], np.tile(base.spans.types, repeats), base.spans.names
    if shape == "50 labels":
        types, names = np.tile(base.words[base.spans.starts] % 50, repeats), tuple(map(str, range(50)))
    spans = alframe.Spans(tiled(base.spans.starts, size), tiled(base.spans.ends, size), types, names)
    return alframe.Corpus(vocabulary, flat, sentences, documents, spans=spans[spans.ends <= len(flat)])


def measure(words, shape):
    pool = grown(words, shape)
    opening, loop = timed(lambda: alframe.Loop(pool, pool.spans.names))
    rounds = [timed(lambda: answer(loop, loop.query(100)))[0] for _ in range(5)]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    return {"total": opening + sum(rounds), "round": max(rounds), "gigabytes": peak}


def apart(words, shape=""):
    return json.loads(subprocess.check_output([sys.executable, __file__, str(words), shape]))


def run():
    small, large, huge = (apart(words) for words in (220_000, 2_200_000, 20_000_000))
    yield Figure("Open and five rounds", "220,000 words", small["total"], "s")
    yield Figure(
        "Open and five rounds", "2.2 million words, over 220,000", large["total"] / small["total"], "times", 12
    )
    yield Figure("Peak memory", "2.2 million words", large["gigabytes"], "GB", 1.5)
    yield Figure("Open and five rounds", "20 million words", huge["total"], "s")
    yield Figure("Slowest round", "20 million words", huge["round"], "s", 5)
    yield Figure("Peak memory", "20 million words", huge["gigabytes"], "GB", 8)
    for shape in ("one document", "5,000-word sentences", "50 labels"):
        ratio = apart(400_000, shape)["total"] / apart(100_000, shape)["total"]
        yield Figure("Open and five rounds", f"{shape}: 400,000 words, over 100,000", ratio, "times", 4.8)
    for name, arguments in {
        "alframe --help": ["-m", "alframe", "--help"],
        "import alframe": ["-c", "import alframe"],
    }.items():
        seconds = best_time(lambda a=arguments: subprocess.check_output([sys.executable, *a]), 5)
        yield Figure(f"`{name}`", "a new process", seconds, "s", 0.3)


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]), sys.argv[2])))
