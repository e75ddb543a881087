import re

import pytest

from alframe import AlframeError, Registry, Spec, load_recipe, toml_file

REGISTRY = Registry()
BASE = """
features = ["spelling"]
learner = { name = "svm", C = 0.5 }
strategy = "strategy2"
[tasks.pos]
learner = "crf"
"""


@pytest.fixture
def write(tmp_path):
    def write(name, text, encoding="utf-8"):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.mark.parametrize("task", ["ner", "chunk", "pos"])
def test_every_built_in_names_real_plugins_and_options_and_survives_as_a_table(task):
    recipes = [load_recipe(REGISTRY, entry.name, task) for entry in REGISTRY.entries("recipe")]
    recipes += [load_recipe(REGISTRY, "default", task, entry.name) for entry in REGISTRY.entries("strategy")]
    for recipe in recipes:
        assert load_recipe(REGISTRY, recipe.table(), task) == recipe
        for kind, spec in recipe.specs():
            known = REGISTRY.entry(kind, spec.name).options
            assert all(known[name].takes(value) for name, value in spec.options.items())


def test_a_tasks_table_overrides_its_file_and_a_file_overrides_what_it_extends(write):
    base, child = write("base.toml", BASE), write("child.toml", 'extends = "base.toml"\nscheme = "io"')
    assert load_recipe(REGISTRY, child).learner == Spec("svm", {"C": 0.5})
    assert load_recipe(REGISTRY, child, "pos").learner == Spec("crf")
    assert load_recipe(REGISTRY, child).scheme == "io"
    assert load_recipe(REGISTRY, {"extends": base, "learner": "kernel-svm"}, "pos").learner == Spec("kernel-svm")


def test_files_are_found_from_the_file_that_names_them(write):
    write("a/base.toml", 'extends = "../base.toml"\n[tasks.pos.strategy]\nextends = "mine.toml"')
    write("base.toml", BASE)
    write("a/mine.toml", 'unit = "word"\nscorers = "random"')
    top = write("a/b/top.toml", '# Help.\nextends = "../base.toml"\n[tasks.chunk]\nstrategy = "../mine.toml"')
    registry = Registry()
    registry.register("recipe", "top", toml_file(top))
    for source in (top, str(top), "top"):
        units = [load_recipe(registry, source, task).strategy.unit.name for task in ("ner", "chunk", "pos")]
        assert units == ["entity", "word", "word"]
    assert registry.entry("recipe", "top").help == "Help."


def test_a_file_as_windows_saves_it_is_the_same(write):
    windows = write("Windows.TOML", BASE.replace("\n", "\r\n"), "utf-8-sig")
    assert load_recipe(REGISTRY, str(windows)) == load_recipe(REGISTRY, write("plain.toml", BASE))


def test_arguments_override_the_recipe(write):
    base = write("base.toml", BASE)
    assert load_recipe(REGISTRY, base, learner="svm").learner == Spec("svm", {"C": 0.5})
    recipe = load_recipe(REGISTRY, base, "ner", "info-inclrate", "crf", {"C": 2, "info-inclrate.alpha": 0.5})
    assert (recipe.learner, recipe.strategy.scorers) == (
        Spec("crf", {"C": 2}),
        (Spec("info-inclrate", {"alpha": 0.5}),),
    )
    assert load_recipe(REGISTRY, base, strategy="info-inclrate").strategy.scorers == (Spec("info-inclrate"),)


def test_an_option_must_belong_to_one_plugin():
    registry = Registry()
    registry.register("scorer", "mine", lambda C=1: None)
    table = {"features": "spelling", "strategy": {"unit": "word", "scorers": "mine"}}
    with pytest.raises(AlframeError, match=r"Several plugins .* mine\.C, svm\.C"):
        load_recipe(registry, table, options={"C": 1})
    with pytest.raises(AlframeError, match=r"No plugin .* Did you mean 'svm\.C'"):
        load_recipe(registry, table, options={"svm.c": 1})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("features = [", "bad.toml: "),
        ("x = " + "[" * 5_000, "bad.toml: "),
        ("", "lacks `features`"),
        ("features = []", "has no features"),
        ("features = [3]", "has no name in `features`"),
        ('extends = "bad.toml"', "extends itself"),
        ('extends = "absent.toml"', "absent.toml: No such file"),
        ('extends = "defualt"', "Did you mean 'default'"),
        ("extends = 3", "needs a name for `extends`"),
        *(
            (f'extends = "default"\n{line}', message)
            for line, message in [
                ('lerner = "svm"', "unknown key 'lerner'. Did you mean 'learner'"),
                ("learner = { C = 1 }", "has no name in `learner`"),
                ("learner = 3", "cannot have learner = 3"),
                ("round_words = 0", "cannot have round_words = 0"),
                ("round_words = true", "cannot have round_words = True"),
                ("tasks.pos = 3", "a table for each of its `tasks`"),
                ('tasks.poss.learner = "crf"', "unknown task 'poss'. Did you mean 'pos'"),
                ('tasks.pos.lerner = "crf"', "unknown key 'lerner'"),
                ('strategy = { scorers = "random" }', "lacks `unit`"),
                ('strategy = { unit = "word", scorers = ["random", "random"] }', "lists a scorer twice"),
            ]
        ),
    ],
    ids=lambda value: value[-30:],
)
def test_a_bad_file_gets_one_line_that_says_why(write, text, message):
    with pytest.raises(AlframeError, match=re.escape(message)) as error:
        load_recipe(REGISTRY, write("bad.toml", text))
    assert "\n" not in str(error.value)


def test_other_encodings_and_things_that_are_no_recipe_are_refused(write):
    with pytest.raises(AlframeError, match="save it as TOML in UTF-8"):
        load_recipe(REGISTRY, write("wide.toml", BASE, "utf-16"))
    with pytest.raises(AlframeError, match="None is not a recipe"):
        load_recipe(REGISTRY, None)


def test_options_change_one_setting_of_an_inherited_plugin(tmp_path):
    registry = Registry()
    base = tmp_path / "base.toml"
    base.write_text('extends = "default"\noptions.svm.C = 0.3\n[tasks.pos]\noptions = { "svm.tolerance" = 0.4 }\n')
    assert load_recipe(registry, base, "chunk").learner.options == {"C": 0.3, "boundary_margin": 0.7}
    assert load_recipe(registry, base, "pos").learner.options == {"C": 0.3, "tolerance": 0.4}
    assert load_recipe(registry, {"extends": base, "learner": "svm"}, "pos").learner.options == {}
    with pytest.raises(AlframeError, match=r"names no such plugin\. Did you mean 'svm'"):
        load_recipe(registry, {"extends": base, "options": {"smv.C": 1}})
