import re
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_breast_cancer, load_digits, load_iris

from melonnet import load_table
from melonnet.paths import DATA

MELONS = (DATA / "watermelon_3.0.csv").read_text(encoding="utf-8")
HEADER, BODY = MELONS.split("\n", 1)
SMALL = "x,y,label\n0.5,2.5,a\n0.1,3.5,a\n0.7,1.5,b\n0.2,0.5,b\n"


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
    assert table.ids == [str(n) for n in range(1, 18)]
    assert table.summary.splitlines() == [
        "table.csv: 17 rows, 19 inputs",
        "Encoding: UTF-8",
        "Header: row 1",
        "Left out, as ids: 编号",
        "Categories, one-hot: 色泽, 根蒂, 敲声, 纹理, 脐部, 触感",
        "Numbers: 密度, 含糖率",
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
    "no heading for the ids": MELONS.replace("编号,", ""),
    "comma after the header": f"{HEADER},\n{BODY}",
    "totals and a note": f"{MELONS}合计,,,,,,,9.055,3.618,\nFrom the book\n",
    "ids with points": re.sub(r"(?m)^(\d+)", r"\1.0", MELONS),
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
        load_table(path, missing="refuse")


def test_the_first_visible_sheet_is_read(tmp_path):
    book = openpyxl.Workbook()
    book.active.sheet_state = "hidden"
    book.active = sheet = book.create_sheet("real")
    for row in [["x", "y"], [0.5, True], ["#N/A", False], [1.5, True], [2, False]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    table = load_table(tmp_path / "a.xlsx")
    assert table.data.ravel().tolist() == [0.5, 1.5, 1.5, 2]
    assert "Sheet: real" in table.summary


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
    assert "CAFÉ → Café" in table.summary


def test_case_is_kept_where_it_is_the_only_difference_or_on_request(read):
    text = "gene,y\n" + "AA,0\nAa,1\naa,1\n" * 3
    assert read(text).feature_names == ["gene=AA", "gene=Aa", "gene=aa"]
    assert len(read(text + "BB,0\n").feature_names) == 2
    assert len(read(text + "BB,0\n", keep="gene").feature_names) == 4


GAPS = (
    "x,colour,y\n1,red,a\n{0},red,a\n2,{0},b\n9,blue,b\n5,red,{0}\n3,red,a\n4,red,b\n"
)


@pytest.mark.parametrize("mark", ["", "?", "？", "NA", "n/a", "-", ".", "#DIV/0!"])
def test_missing_values_are_filled_and_counted(read, mark):
    table = read(GAPS.format(mark))
    assert table.feature_names == ["x", "colour=?", "colour=blue", "colour=red"]
    assert table.data[:, 0].tolist() == [1, 3, 2, 9, 3, 4]
    assert np.argwhere(np.isnan(table.unfilled)).tolist() == [[1, 0]]
    for count in ("gap: y (1)", "median: x (1)", "'?': colour (1)"):
        assert count in table.summary


def test_missing_values_can_be_dropped_or_refused(read):
    table = read(GAPS.format("?"), missing="drop")
    assert table.data.tolist() == [[1, 0, 1], [9, 1, 0], [3, 0, 1], [4, 0, 1]]
    with pytest.raises(ValueError, match="row 3, column 'x': the value is missing"):
        read(SMALL.replace("0.1", ""), missing="refuse")
    with pytest.raises(ValueError, match="missing must be"):
        read(SMALL, missing="mean")


def test_a_class_with_one_row_is_left_out_or_refused(read):
    text = SMALL + "0.3,0.3,bb\n"
    assert_same(read(text), read(SMALL))
    assert "alone in its class: bb" in read(text).summary
    with pytest.raises(ValueError, match=r"row 6, column 'label'.* class 'bb'"):
        read(text, missing="refuse")


@pytest.mark.parametrize("form", ["{}岁", "{} kg", "{}%", "${}", "{:05}"])
def test_one_unit_throughout_is_taken_off(read, form):
    rows = [f"{form.format(18 + i % 9)},{i % 2}\n" for i in range(27)]
    assert read("x,y\n" + "".join(rows)).data[:3].tolist() == [[18], [19], [20]]


def test_header_overrides_the_guess(read):
    text = "1,2,3\n0.5,2.5,3\n0.1,3.5,3\n0.7,1.5,4\n0.2,0.5,4\n"
    assert len(read(text).data) == len(read(text, header=False).data) == 5
    assert read(text, header=True).feature_names == ["1", "2"]
    assert_same(read("made,in,May\n" + SMALL, header=2), read(SMALL))


def test_numbers_as_headings(read):
    assert read(SMALL.replace("x,y", "400,450")).feature_names == ["400", "450"]


def test_numeric_classes_sort_as_numbers(read):
    table = read("0.5,10\n0.6,2\n0.7,2.0\n0.8,10\n0.9,-1\n0.1,-1\n")
    assert table.target_names == ["-1", "2", "10"]
    assert table.target.tolist() == [2, 1, 1, 2, 0, 0]


def test_a_scale_with_a_word_is_categorical(read):
    table = read("doors,y\n" + "2,a\n4,b\nmore,b\n" * 4)
    assert table.feature_names == ["doors=2", "doors=4", "doors=more"]


def counting(name):
    return f"{name},x,y\n" + "".join(f"{i + 1},0.{i},{i % 2}\n" for i in range(12))


@pytest.mark.parametrize(
    "name", ["", "Id", "CustomerID", "PassengerId", "Loan_ID", "Serial No.", "学号"]
)
def test_ids_are_left_out_unless_kept(read, name):
    assert read(counting(name)).feature_names == ["x"]
    assert read(counting(name), keep=[0]).data.shape == (12, 2)


@pytest.mark.parametrize("name", ["age", "year", "dose", "paid", "uric acid", "COVID"])
def test_a_headed_column_stays_although_it_counts_up(read, name):
    assert read(counting(name)).feature_names == [name, "x"]


@pytest.mark.parametrize("drop", ["x", 0, "0", ["X"], (0,), "x, -3"])
def test_drop_by_name_or_number(read, drop):
    table = read(SMALL, drop=drop)
    assert table.feature_names == ["y"]
    assert "Left out, as asked: x" in table.summary


@pytest.mark.parametrize("target", ["Kind", " kind ", 0, "0", -3, "-3", np.int64(0)])
def test_target_by_name_or_number(read, target):
    table = read("Kind,x,y\na,0.5,2\na,0.1,3\nb,0.7,1\nb,0.2,9\n", target)
    assert table.feature_names == ["x", "y"]
    assert table.target_names == ["a", "b"]


@pytest.mark.parametrize(
    ("text", "target", "message"),
    [
        (" \n\n", None, "too few rows"),
        (HEADER, None, "too few rows"),
        ("1\n2\n3\n", None, "too few rows or columns"),
        ("\0\1\2" * 50, None, "not a text table"),
        ("id,y\n1,a\n2,a\n3,b\n4,b\n", None, "no column is left.* keep"),
        (SMALL, "z", "no column 'z'.* x, y, label"),
        (SMALL, 3, "no column 3.* 0 to 2"),
        (SMALL, "y", "'y', holds measurements"),
        ("1 0.6\n1 0.7\n0 0.5\n0 0.2\n", "", "last column.* measurements.* target=0"),
        (SMALL.replace(",b", ",a"), "label", "one class"),
        (SMALL.replace("3.5", "-inf"), None, "row 3, column 'y': '-inf' is not a"),
        (SMALL.replace("3.5", "3e999"), None, "row 3, column 'y': '3e999' is not a"),
        ("T\n\n" + SMALL.replace("3.5", "3.5o"), None, "row 5, column 'y': '3.5o'"),
        (SMALL.replace("3.5", "3,5"), None, "row 3 has more or fewer cells"),
        (SMALL.replace("3.5,", ""), None, "row 3 has more or fewer cells"),
        (SMALL.replace("0.1", '"0.1'), None, "quote that opens in row 3"),
        (BODY.replace("0.697", "0.69t"), None, "row 1, .* '0.69t' is not a"),
        (MELONS.replace("0.264", "0264"), None, "row 4, .* '0264' is not a"),
        ("x,y\n1kg,a\n2kg,a\n300g,b\n4kg,b\n", None, "row 4, .* '300g' is not a"),
        ("x\ty\n1,250\ta\n2,500\ta\n750\tb\n9\tb\n", None, "'1,250' may hold thou"),
        ("x;y\n950;a\n1.200;a\n875;b\n2.100;b\n", None, "'1.200' may hold thou"),
        ("x,a\n0.1,a\n0.2,a\n0.3,b\n0.4,b\n", None, "is row 1 the header"),
        ("0.5,a\n0.5,b\n" * 25_010, None, "limit is 50,000 rows"),
        (
            "".join(f"w{i % 50}," * 21 + f"{i % 2}\n" for i in range(100)),
            -1,
            "1,000 in",
        ),
        ("1," * 1000 + "a\n" + "1,a\n" * 20_000, None, "1e7 cells"),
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
    with pytest.raises(ValueError, match="damaged, or of another kind"):
        load_table(path)
    path.write_bytes(bytes(20 * 10**6 + 1))
    with pytest.raises(ValueError, match="limit of 20 MB"):
        load_table(path)


def test_a_thousand_inputs_with_an_id_and_a_class_are_within_the_limit(read):
    x = np.random.default_rng(0).integers(0, 9, (6, 1000)) / 2
    table = read(pd.DataFrame(x).assign(label=list("ababab")).to_csv())
    np.testing.assert_array_equal(table.data, x)


@pytest.mark.parametrize("row", ["10,", "10," * 2000 + "\n", "10,20,a\n"])
def test_too_large_a_table_is_refused_before_its_cells_are_kept(tmp_path, row):
    (tmp_path / "a.csv").write_bytes(row.encode() * (19_600_000 // len(row)))
    tracemalloc.start()
    with pytest.raises(ValueError, match="limit is"):
        load_table(tmp_path / "a.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200e6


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
