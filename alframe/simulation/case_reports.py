"""Made-up abstracts about made-up drugs, to practise attributes and relations on."""

import csv
import re
from pathlib import Path
from random import Random

import alframe
from alframe import Document, Fact, Mention
from alframe.simulation.demo import SAMPLE

COUNT = 120
# Each with its short form, if it has one. The last few are left out of the word lists.
DRUGS = (
    *("velodric acid (VDA)", "torvamycin", "belanofen", "quintoxate sodium (QTS)", "mirazolide", "dexorabine"),
    *("oslapril", "fenduvir", "caltrizine", "lumiproxen", "zoravastat", "nebrotinib"),
)
EFFECTS = (
    *("rash", "fever", "acute liver injury (ALI)", "nausea", "tremor", "joint pain", "hair loss", "dizziness"),
    *("anaemia", "kidney failure", "insomnia", "blurred vision", "headache", "muscle weakness"),
)
UNLISTED = 3


def write_case_reports(folder: Path) -> None:
    rng, parts = Random(0), re.split(r"^\[\w+\]\n", (SAMPLE / "case-reports.txt").read_text("utf-8"), flags=re.M)[1:]
    opening, course, ending = (part.splitlines() for part in parts)
    forms = ([rng.choice(opening), *rng.sample(course, 3), rng.choice(ending)] for _ in range(COUNT))
    reports = [_report(number, lines, rng) for number, lines in enumerate(forms, 1)]
    with (folder / "abstracts.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([("id", "abstract"), *((each.meta["id"], each.text) for each in reports)])
    alframe.write(reports, folder / "abstracts-labelled.jsonl")
    for name, names in (("drugs", DRUGS), ("effects", EFFECTS)):
        lines = (
            f"{entry.partition(' (')[0]}\t{name[0].upper()}{n:03}\n" for n, entry in enumerate(names[:-UNLISTED], 1)
        )
        (folder / f"{name}.txt").write_text("".join(lines), "utf-8")


def _report(number: int, lines: list[str], rng: Random) -> Document:
    names = dict(zip("DOEF", [*rng.sample(DRUGS, 2), *rng.sample(EFFECTS, 2)], strict=True))
    text, spans, facts = "", [], []
    for form, _, said in (line.partition("\t") for line in lines):
        others = {"age": rng.randint(19, 84), "days": rng.randint(2, 14), "person": rng.choice(["man", "woman"])}
        sentence, slots = "", dict[str, list[Mention]]()
        for literal, slot in re.findall(r"([^{]*)(?:\{(\w+)\})?", form):
            sentence += literal
            words = str(names.get(slot) or others.get(slot, ""))
            for name in re.finditer(r"[^()]*[^() ]", words) if slot in names else ():
                start = len(text) + len(sentence) + name.start()
                slots.setdefault(slot, []).append(
                    Mention(start, start + len(name[0]), "drug" if slot in "DO" else "effect")
                )
                names[slot] = name[0]  # the short form, from now on
            sentence += words
        text += f"{sentence[0].upper()}{sentence[1:]} "
        for slot, mentions in slots.items():
            spans += mentions
            value = "negated" if f"-{slot}" in said else "affirmed"
            facts += [Fact("negation", (span,), value) for span in mentions if span.label == "effect"]
        for head, tail in re.findall(r"\b([DO])([EF])", said):
            facts += [Fact("causes", (drug, effect), True) for drug in slots[head] for effect in slots[tail]]
    facts.append(Fact("", tuple(spans), False))
    return Document(text.rstrip(), spans, [(0, len(text) - 1)], {"id": f"case-{number:03}"}, facts=facts)
