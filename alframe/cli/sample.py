"""alframe sample"""

from pathlib import Path

import click

CONTENTS = """\
  articles/      texts to label
  new/           more texts, to tag
  places.txt     a short word list
  guesses.jsonl  a poor model's guesses about articles/
  pool.conll     articles/ with labels
  test.conll     new/ with labels
  abstracts.csv  case reports, with drugs.txt, effects.txt and abstracts-labelled.jsonl"""


@click.command("sample")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Write files to practise on.

    They are made-up news articles, model-labelled with people (PER), organisations (ORG) and places (LOC), and
    made-up case reports about drugs and their effects.
    """
    from alframe.simulation.practice import write_practice_files

    write_practice_files(folder)
    click.echo(f"Wrote {folder}:\n{CONTENTS}", err=True)
