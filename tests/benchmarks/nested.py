"""F1 on all spans of a nested corpus, and the share of inner spans found, after the whole pool or so many words.

python tests/benchmarks/nested.py [--dev] [--recipe NAME] [--words 8000] CORPUS...
python tests/benchmarks/nested.py --spancat CORPUS...      (needs spaCy)
"""

import argparse

import numpy as np
from attrs import evolve
from corpus_tools import case, corpus_of, play

import alframe
from alframe.tags.nesting import split_layers

SEEDS = 3  # of a loop that chooses its questions
PEER_WORDS, PEER_PASSES = 16_000, 20


def scores(gold, found):
    inner = gold[~alframe.matches(gold, split_layers(gold)[0])]
    return 100 * alframe.score(gold, found).f1, alframe.matches(inner, found).mean()


def ours(found, task, recipe, words):
    pool, test = corpus_of(found.pool), corpus_of(found.test)
    pool = pool if task == "nested" else evolve(pool, spans=split_layers(pool.spans)[0])
    results = []
    for seed in range(SEEDS if words else 1):
        loop = alframe.Loop(pool, found.labels, task, recipe, seed=seed)
        play(loop, words) if words else loop.teach_pool()
        results.append(scores(test.spans, loop.tagger().best(test)))
    return np.mean(results, axis=0)


def spancat(found):
    """spaCy's default model, on random sentences. It is scored every fifth pass, and given the best of those."""
    import spacy
    from spacy.tokens import Doc, Span
    from spacy.training import Example

    spacy.util.fix_random_seed(0)
    nlp, rng, test = spacy.blank("xx"), np.random.default_rng(0), corpus_of(found.test)
    order = rng.permutation(len(found.pool.tokens))
    chosen = order[: np.cumsum([len(found.pool.tokens[i]) for i in order]).searchsorted(PEER_WORDS) + 1]
    examples = []
    for i in chosen:
        answer = Doc(nlp.vocab, found.pool.tokens[i])
        answer.spans["sc"] = [Span(answer, *span) for span in found.pool.spans[i]]
        examples.append(Example(Doc(nlp.vocab, found.pool.tokens[i]), answer))
    longest = np.quantile([end - start for i in chosen for start, end, _ in found.pool.spans[i]], 0.98)
    suggester = {"@misc": "spacy.ngram_range_suggester.v1", "min_size": 1, "max_size": int(longest)}
    nlp.add_pipe("spancat", config={"suggester": suggester})
    optimizer, tried = nlp.initialize(lambda: examples), []
    for done in range(1, PEER_PASSES + 1):
        for batch in spacy.util.minibatch([examples[i] for i in rng.permutation(len(examples))], 16):
            nlp.update(batch, drop=0.1, sgd=optimizer)
        if done % 5 == 0:
            tagged = nlp.pipe(Doc(nlp.vocab, tokens) for tokens in found.test.tokens)
            placed = zip(test.sentence_offsets.tolist(), tagged, strict=False)
            tried.append(
                alframe.Spans.of([(at + s.start, at + s.end, s.label_) for at, doc in placed for s in doc.spans["sc"]])
            )
    return scores(test.spans, max(tried, key=lambda spans: alframe.score(test.spans, spans).f1))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--words", type=int)
    for flag in ("--dev", "--spancat"):
        parser.add_argument(flag, action="store_true")
    args = parser.parse_args()
    print("| Corpus | Model | F1 | Inner spans found |\n|---|---|---|---|")
    for name in args.corpora:
        found = case(name, args.dev)
        for model in ["spancat"] if args.spancat else ["ner", "nested"]:
            f1, inner = spancat(found) if args.spancat else ours(found, model, args.recipe, args.words)
            print(f"| {name} | {model} | {f1:.1f} | {inner:.0%} |", flush=True)
