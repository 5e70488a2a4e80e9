import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from melonnet import load_table
from melonnet.data import cells
from melonnet.paths import DATA

MELONS = (DATA / "watermelon_3.0.csv").read_text(encoding="utf-8")
HEADER, BODY = MELONS.split("\n", 1)
SMALL = "x,y,label\n0.5,2.5,a\n0.1,3.5,a\n0.7,1.5,b\n0.2,0.5,b\n"


@pytest.fixture
def read(tmp_path):
    def read(text, target=None, encoding="utf-8"):
        path = tmp_path / "table.csv"
        path.write_bytes(text.encode(encoding))
        return load_table(path, target)

    return read


def assert_same(table, expected):
    np.testing.assert_array_equal(table.data, expected.data)
    np.testing.assert_array_equal(table.target, expected.target)
    assert table.target_names == expected.target_names


def test_watermelon(read):
    table = read(MELONS)
    assert table.data.shape == (17, 19)
    assert table.data.dtype == np.float64
    first = dict(zip(table.feature_names, table.data[0], strict=True))
    assert (first["色泽=青绿"], first["色泽=乌黑"], first["密度"]) == (1, 0, 0.697)
    assert table.target.tolist() == [1] * 8 + [0] * 9
    assert table.summary.splitlines() == [
        "table.csv: 17 rows, 19 inputs",
        "Numbers: 密度, 含糖率",
        "Categories, one-hot: 色泽, 根蒂, 敲声, 纹理, 脐部, 触感",
        "Left out: 编号 (a row number or id can leak the class)",
        "Classes in 好瓜: 否 (9), 是 (8)",
    ]


FORMS = {
    "plain": MELONS,
    "no header": BODY,
    "no id": re.sub(r"(?m)^[^,\n]*,", "", MELONS),
    "pandas index": MELONS.replace("编号", ""),
    "tabs": MELONS.replace(",", "\t"),
    "aligned with spaces": MELONS.replace(",", "   "),
    "Chinese commas": MELONS.replace(",", "，"),
    "decimal commas": MELONS.replace(",", ";").replace(".", ","),
    "decimal commas, no header": BODY.replace(",", ";").replace(".", ","),
    "stray spaces": MELONS.replace(",", " , "),
    "trailing commas": MELONS.replace("\n", ",\r\n"),
    "title": f"西瓜数据集 3.0,,,\n\n{HEADER}\n,,,\n{BODY}\n\n",
    "text id": re.sub(r"(?m)^(\d)", r"M\1", MELONS),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("form", FORMS)
def test_saved_forms_give_the_clean_result(read, form, encoding):
    assert_same(read(FORMS[form], encoding=encoding), read(MELONS))


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Lâtü-Raçtâbô", "utf-8"),
        ("Lâtü-Raçtâbô", "utf-16-le"),
        ("Größe", "cp1252"),
        ("是", "gbk"),
        ("否", "gbk"),
    ],
)
def test_a_single_foreign_word_keeps_its_spelling(read, name, encoding):
    table = read(SMALL.replace(",b\n", f",{name}\n"), encoding=encoding)
    assert set(table.target_names) == {"a", name}


def test_spreadsheet_with_a_title_and_a_margin(read, tmp_path):
    path = tmp_path / "melons.XLSX"
    frame = pd.read_csv(DATA / "watermelon_3.0.csv", encoding="utf-8")

    def save():
        with path.open("wb") as file, pd.ExcelWriter(file, engine="openpyxl") as book:
            pd.DataFrame([["Melons"]]).to_excel(book, header=False, index=False)
            frame.to_excel(book, startrow=3, startcol=2, index=False)

    save()
    assert_same(load_table(path), read(MELONS))
    frame.loc[0, "密度"] = np.nan
    save()
    with pytest.raises(ValueError, match="row 5, column '密度': the value is missing"):
        load_table(path)


@pytest.mark.parametrize("load", [load_iris, load_breast_cancer, load_digits])
@pytest.mark.parametrize("header", [True, False])
def test_real_data_sets_survive_pandas(read, load, header):
    x, y = load(return_X_y=True)
    table = read(pd.DataFrame(x).assign(label=y).to_csv(header=header))
    np.testing.assert_array_equal(table.data, x)
    np.testing.assert_array_equal(table.target, y)


def test_spellings_of_a_label_are_one_class(read):
    labels = ["Café", " CAFÉ ", "Cafe\u0301", "Café", "no", "ｎｏ", "no.", "no"]
    table = read("x,y\n" + "".join(f"0.{i},{y}\n" for i, y in enumerate(labels)))
    assert table.target_names == ["Café", "no"]
    assert table.target.tolist() == [0] * 4 + [1] * 4


def test_numeric_classes_sort_as_numbers(read):
    table = read("0.5,10\n0.6,2\n0.7,2.0\n0.8,10\n0.9,-1\n0.1,-1\n")
    assert table.target_names == ["-1", "2", "10"]
    assert table.target.tolist() == [2, 1, 1, 2, 0, 0]


def test_a_scale_with_a_word_is_categorical(read):
    table = read("doors,y\n" + "2,a\n4,b\nmore,b\n" * 4)
    assert table.feature_names == ["doors=2", "doors=4", "doors=more"]


@pytest.mark.parametrize(
    ("values", "kept"),
    [("3 1 2 6 5 4", False), ("1 2 4 5 6 7", False), ("18 25 31 40 52 67", True)],
)
def test_unnamed_row_numbers_go_but_sorted_measurements_stay(read, values, kept):
    rows = [f"{v},0.{i},{'ab'[i % 2]}\n" for i, v in enumerate(values.split())]
    assert ("n" in read("n,x,y\n" + "".join(rows)).feature_names) == kept


@pytest.mark.parametrize("target", ["Kind", " kind ", 0, "0", -3, "-3", np.int64(0)])
def test_target_by_name_or_number(read, target):
    table = read("Kind,x,y\na,0.5,2\na,0.1,3\nb,0.7,1\nb,0.2,9\n", target)
    assert table.feature_names == ["x", "y"]
    assert table.target_names == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (" \n\n", None, "the file is empty"),
        (HEADER, None, "too few rows"),
        ("1\n2\n3\n", None, "only one column"),
        ("\0\1\2" * 50, None, "not a text table"),
        ("id,y\n1,a\n2,a\n3,b\n4,b\n", None, "no inputs"),
        (SMALL, "z", "no column 'z'.* x, y, label"),
        (SMALL, 3, "no column 3.* 0 to 2"),
        (SMALL, "y", "'y', holds measurements"),
        ("1 0.6\n1 0.7\n0 0.5\n0 0.2\n", "", "last column.* measurements.* target=0"),
        (SMALL.replace(",b", ",A"), None, "only one class"),
        (SMALL + "0.3,0.3,bb\n", None, "row 6, column 'label'.* class 'bb'"),
        (SMALL.replace("0.1", ""), None, "row 3, column 'x': the value is missing"),
        ("T\n\n" + SMALL.replace("3.5", "?"), None, "row 5, column 'y'.* missing"),
        (SMALL.replace("3.5", "-inf"), None, "row 3, column 'y': '-inf' is infinite"),
        (SMALL.replace("3.5", "3.5o"), None, "row 3, column 'y': '3.5o' is not a"),
        (SMALL.replace("3.5", "3,5"), None, "row 3 has more cells"),
        (SMALL.replace(".5,", "%,"), None, "row 2, column 'x': '0%' is not a"),
        (BODY.replace("0.697", "0.69t"), None, "row 1, .* '0.69t' is not a"),
        ("x\ty\n1,250\ta\n2,500\ta\n750\tb\n9\tb\n", None, "row 2, .* '1,250'"),
        ("2020,label\n0.1,a\n0.2,a\n0.3,b\n0.4,b\n", None, "row 1 .* is the header"),
        (
            "note,y\n" + "".join(f"melon {i},{i % 2}\n" for i in range(9)),
            None,
            "'note' looks like free text",
        ),
        ("0.5,a\n" * (cells.MAX_ROWS + 2), None, "limit of 50,000 rows"),
        (("0.5," * 1001 + "a\n") * 3, None, "limit of 1,000 columns"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_errors_name_the_file_and_the_cause(read, text, target, message):
    with pytest.raises(ValueError, match=rf"^table\.csv: .*{message}"):
        read(text, target)


def test_unreadable_files(tmp_path):
    path = tmp_path / "a.xlsx"
    with pytest.raises(ValueError, match="no such file"):
        load_table(path)
    path.write_bytes(b"not a zip")
    with pytest.raises(ValueError, match="not a readable xlsx"):
        load_table(path)
    path.write_bytes(bytes(cells.MAX_MEGABYTES * 10**6 + 1))
    with pytest.raises(ValueError, match="limit of 20 MB"):
        load_table(path)


@given(
    rows=st.lists(st.tuples(*[st.floats(-1e9, 1e9)] * 2), min_size=4, max_size=12),
    marks=st.sampled_from([",.", "\t.", " .", ";,", ";."]),
    header=st.booleans(),
)
def test_numbers_round_trip(tmp_path_factory, rows, marks, header):
    x = np.array([(0.25, 0.75), *rows])
    frame = pd.DataFrame(x, columns=["a", "b"]).assign(y=np.arange(len(x)) % 2)
    path = tmp_path_factory.mktemp("table") / "t.txt"
    frame.to_csv(path, sep=marks[0], decimal=marks[1], header=header, index=False)
    np.testing.assert_array_equal(load_table(path).data, x)
