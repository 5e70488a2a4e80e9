"""The catalogs are complete and faithful, and text is translated without harm."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from melonnet import language
from melonnet.language import filled
from melonnet.language.code import translate_code
from melonnet.language.faults import faults
from melonnet.language.filled import translate_filled
from melonnet.language.prose import translate_prose
from melonnet.study import practice
from melonnet.workbook import editions
from melonnet.workbook.document import tags
from melonnet.workbook.translation.extract import messages

CATALOGS = sorted(language.catalog_folder("zh").glob("*.po"))


@pytest.fixture(scope="module")
def english():
    return messages()


def test_every_exercise_has_a_catalog(english):
    assert {path.stem for path in CATALOGS} == set(english)


@pytest.mark.parametrize("path", CATALOGS, ids=lambda path: path.stem)
def test_a_catalog_is_up_to_date_and_faithful(path, english):
    entries = [entry for entry in language.read_catalog(path) if entry.id]
    assert {e.id for e in entries} == set(english[path.stem]), "run `make catalogs`"
    assert [e.id for e in entries if e.fuzzy or not e.string] == []
    assert {e.id: found for e in entries if (found := faults(e.id, e.string))} == {}


@pytest.mark.parametrize(
    ("translated", "fault"),
    [
        ("把 $y$ 加 2，得到 `a`，共 {n} 个。", "formulas"),
        ("把 $x$ 加 3，得到 `a`，共 {n} 个。", "numbers"),
        ("把 $x$ 加 2，得到 `b`，共 {n} 个。", "code"),
        ("把 $x$ 加 2，得到 `a`，共 {m} 个。", "placeholders"),
        ("**注意：**把 $x$ 加 2，得到 `a`，共 {n} 个。", "Markdown"),
    ],
)
def test_an_unfaithful_translation_is_caught(translated, fault):
    english = "Add 2 to $x$ to get `a`, {n} in all."
    assert not faults(english, "把 $x$ 加 2，得到 `a`，共 {n} 个。")
    (found,) = faults(english, translated)
    assert found.startswith(fault)


def forget_catalogs():
    language.translations.cache_clear()
    filled._templates.cache_clear()


@pytest.fixture
def catalog(tmp_path, monkeypatch):
    (tmp_path / "a.po").write_text(
        'msgid "the rate"\nmsgstr "学习率"\n\n'
        'msgid "It took {n:.1f} epochs."\nmsgstr "用了 \\"{n:.1f}\\" 轮。"\n\n'
        '#, fuzzy\nmsgid "Old."\nmsgstr "旧。"\n',
        encoding="utf-8-sig",  # as Notepad saves it
    )
    monkeypatch.setattr(language, "catalog_folder", lambda name: tmp_path)
    forget_catalogs()
    with language.speaking("zh"):
        yield
    forget_catalogs()


def test_only_the_words_for_the_reader_change_in_code(catalog):
    code = 'η = "the rate"  # the rate\nprint(f"It took "\n      f"{n:.1f} epochs.")'
    translated = 'η = "the rate"  # 学习率\nprint(f"用了 \\"{n:.1f}\\" 轮。")'
    assert translate_code(code) == translated
    assert translate_filled("It took 2.5 epochs.") == '用了 "2.5" 轮。'
    assert translate_prose("the rate\n\n$$x$$\n\nOld.") == "学习率\n\n$$x$$\n\nOld."


@given(st.text("ab $`\n#", max_size=40))
def test_prose_without_a_translation_is_unchanged(text):
    assert translate_prose(text) == text


def without_text(source):
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.JoinedStr):
            places = {
                ast.dump(v): v for v in node.values if not isinstance(v, ast.Constant)
            }
            node.values = [places[key] for key in sorted(places)]
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
    return ast.dump(tree)


@pytest.mark.parametrize("exercise", practice.exercises())
def test_both_languages_have_the_same_cells_and_code(exercise):
    source = editions.source(exercise)
    chinese = editions.derive(source, language="zh")
    assert [c.id for c in chinese.cells] == [c.id for c in source.cells]
    for ours, theirs in zip(source.cells, chinese.cells, strict=True):
        if ours.cell_type == "code" and "setup" not in tags(ours):
            assert without_text(ours.source) == without_text(theirs.source)


def test_a_prediction_can_be_answered_in_either_language():
    for name in practice.exercises():
        for task_id, task in practice.tasks(name).items():
            if isinstance(task, practice.Prediction):
                (answer,) = task.right_answers()
                for wording in language.wordings(answer):
                    assert practice.mark(task_id, wording).state == practice.RIGHT
