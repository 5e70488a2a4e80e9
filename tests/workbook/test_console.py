from click.testing import CliRunner

from melonnet.workbook import cli, console


def test_a_table_lines_up_under_chinese_headings():
    assert console.table([("习题", "a"), ("5.2", "b")]) == "习题  a\n5.2   b"


def test_a_refusal_is_wholly_in_the_language_asked_for(tmp_path):
    arguments = ["init", str(tmp_path), "5.11", "--lang", "zh"]
    result = CliRunner().invoke(cli.command, arguments)
    assert result.exit_code == 2
    assert result.stderr.startswith("错误：")
