import re

import numpy as np
import pytest

from melonnet.language import speaking
from melonnet.paths import DATA
from melonnet.study import own_data
from melonnet.study.refusals import Refused

MELONS = str(DATA / "watermelon_3.0.csv")


@pytest.fixture
def shown(monkeypatch):
    tables = []
    monkeypatch.setattr(own_data, "display", tables.append)
    return tables


def test_the_summary_and_the_first_rows_are_shown(shown, capsys):
    table = own_data.read_table(MELONS, "", "色泽， 2, 敲声", "编号", "fill", "")
    assert capsys.readouterr().out == table.summary + "\n"
    assert list(shown[0]) == ["编号", "纹理", "脐部", "触感", "密度", "含糖率", "好瓜"]
    assert shown[0]["密度"].tolist() == [0.697, 0.774, 0.634, 0.608, 0.556]


def test_a_table_keeps_its_own_words_in_chinese(shown, tmp_path):
    path = tmp_path / "fruit.csv"
    path.write_text("sugar,class\n0.1,bad\n0.7,good\n0.2,bad\n0.9,good\n")
    with speaking("zh"):
        own_data.read_table(str(path))
    assert list(shown[0]) == ["sugar", "class"]
    assert set(shown[0]["class"]) == {"bad", "good"}


def test_a_wide_table_is_shown_with_its_class(shown, tmp_path):
    x = np.random.default_rng(0).random((6, 40))
    np.savetxt(tmp_path / "wide.txt", np.c_[x, np.arange(6) % 2])
    own_data.read_table(str(tmp_path / "wide.txt"))
    assert list(shown[0])[-2:] == ["column 10", "column 40"]


@pytest.mark.parametrize("header", ["yes", "True", True, "1", 1, "是", "", None])
def test_header_as_a_parameter_may_be_written(shown, header):
    assert len(own_data.read_table(MELONS, header=header).data) == 17


@pytest.mark.parametrize("header", ["maybe", 0, 99])
def test_a_senseless_header_is_named(header):
    with pytest.raises(Refused, match="header must be"):
        own_data.read_table(MELONS, header=header)


@pytest.mark.parametrize("read", ["read_table", "read_picture", "read_images"])
@pytest.mark.parametrize("path", ["fruit.csv", "C:\new\fruit.csv"])
def test_a_refusal_is_one_line_that_says_where_paths_start(
    read, path, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(Refused, match=re.escape(f"starts in {tmp_path}")) as refusal:
        getattr(own_data, read)(path)
    assert len(refusal.value._render_traceback_()) == 1
