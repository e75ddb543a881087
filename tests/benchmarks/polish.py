"""Polished against frozen, and against plain fine-tuning on the same answers in the same time.

python polish.py conll2003 ncbi-disease              after 30 minutes of the skimmer
python polish.py conll2003 --words 8000 --student
python polish.py ncbi-disease --peer 5e-5 --dev      choose the peer's rate on dev data
"""

import argparse
import resource
import time

import numpy as np
from confidence import rated
from corpus_tools import case, corpus_of, f1, new_loop, play

import alframe

MODEL, BATCH = "FacebookAI/roberta-base", 8


def skim(loop, name, dev, minutes):
    """Answer as the simulated skimmer does, for so many of its minutes."""
    from clock import READERS
    from replay import answer as truth

    spent, count, found = 0, 0, case(name, dev)
    while batch := loop.query(max(10, count // 20)):
        for question in batch:
            sentence, start, end, spans = truth(found, question)
            suggestion = [tuple(span) for span in question.suggestion]
            spent += READERS["skimmer"].seconds(end - start, len(found.pool.tokens[sentence]), spans, suggestion)
            loop.teach(sentence, start, end, spans)
            if spent >= 60 * minutes:
                return
            count += 1


def fine_tuned_f1(loop, test, rate, minutes, seed):
    """The whole network learns the answered words of the answered sentences, each at its first piece."""
    import torch
    import transformers

    torch.set_num_threads(1)
    torch.manual_seed(seed)
    labels, pool, rng = loop.labels, loop.pool, np.random.default_rng(seed)
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL, add_prefix_space=True)
    model = transformers.AutoModelForTokenClassification.from_pretrained(MODEL, num_labels=len(labels.scheme))
    optimiser = torch.optim.AdamW(model.parameters(), fused=True)

    def logits(corpus, sentences):
        rows = [[corpus.vocabulary[word] for word in corpus.words[corpus.positions(np.array([i]))]] for i in sentences]
        given = tokenizer(rows, is_split_into_words=True, padding=True, return_tensors="pt")
        found = model(**given).logits
        firsts = [[given.word_to_tokens(i, word).start for word in range(len(row))] for i, row in enumerate(rows)]
        return torch.cat([row[places] for row, places in zip(found, firsts, strict=True)])

    def batches(corpus, sentences):
        """Of like lengths, so that little time goes on padding."""
        ordered = sentences[np.argsort(np.diff(corpus.sentence_offsets)[sentences])]
        return np.array_split(ordered, -(-len(ordered) // BATCH))

    answered, began = batches(pool, np.unique(pool.sentence_of[labels.known])), time.process_time()
    model.train()
    while (done := (time.process_time() - began) / 60 / minutes) < 1:
        optimiser.param_groups[0]["lr"], batch = rate * min(done / 0.1, 1 - done), answered[rng.integers(len(answered))]
        tags = torch.from_numpy(np.where(labels.known, labels.codes, -100)[pool.positions(batch)]).long()
        torch.nn.functional.cross_entropy(logits(pool, batch), tags).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
    corpus = corpus_of(test)
    scores = np.empty((len(corpus.words), len(labels.scheme)), np.float32)
    model.eval()
    with torch.inference_mode():
        for batch in batches(corpus, np.arange(len(corpus))):
            scores[corpus.positions(batch)] = logits(corpus, batch).log_softmax(1)
    found = alframe.decode(scores, corpus.sentence_offsets, alframe.Labels.unknown(labels.scheme, len(scores))).spans
    return 100 * alframe.score(corpus.spans, found).f1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--minutes", type=float, default=10, help="of training")
    parser.add_argument("--words", type=int, help="label so many words, in place of 30 minutes")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1])
    parser.add_argument("--peer", type=float, metavar="RATE", help="fine-tune plainly, in place of polishing")
    parser.add_argument("--student", action="store_true", help="also teach a student from each model")
    parser.add_argument("--dev", action="store_true")
    args = parser.parse_args()
    strategy = "default" if args.words else "minutes"
    for name in args.corpora:
        for seed in args.seeds:
            loop, test = (
                new_loop(name, args.dev, recipe="encoder", strategy=strategy, seed=seed),
                case(name, args.dev).test,
            )
            play(loop, args.words) if args.words else skim(loop, name, args.dev, 30)
            print(f"{name}, seed {seed} (F1 | calibration error | AUROC)")
            print(f"  frozen {rated(loop.tagger(), corpus_of(test))}", flush=True)
            if args.peer:
                print(f"  fine-tuned {fine_tuned_f1(loop, test, args.peer, args.minutes, seed):.1f}", flush=True)
                continue
            began = time.process_time()
            print(f"  short run {rated(loop.finish(), corpus_of(test))}, in {time.process_time() - began:.0f} s")
            began, done = time.process_time(), loop.polish(args.minutes)
            seconds, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            print(f"  polished {rated(done.tagger, corpus_of(test))}, in {seconds:.0f} s and {peak:.1f} GB")
            print(f"  {done.summary}", flush=True)
            if args.student:
                for teacher, tagger in (("frozen", loop.tagger()), ("polished", done.tagger)):
                    print(f"  student of the {teacher} model:", *students(loop, tagger, test), flush=True)


def students(loop, teacher, test):
    """The F1 of the default recipe, taught the first quarter, half and all of the pool as the teacher tags it."""
    from attrs import evolve

    tagged = evolve(loop.pool, spans=teacher.best(loop.pool))
    for share in (4, 2, 1):
        part = tagged.select(np.arange(len(tagged) // share))
        student = alframe.Loop(part, teacher.labels)
        student.teach_pool()
        yield f"{f1(student.tagger(), test):.1f} from {len(part.words):,} words;"


if __name__ == "__main__":
    main()
