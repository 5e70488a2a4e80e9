import ast
from types import SimpleNamespace

from melonnet.study.practice import code, find
from melonnet.workbook.marking.flags import _is_copy


def test_the_natural_answer_of_one_line_is_not_taken_for_a_copy():
    answer = (
        "def at_origin(v, gamma, w, theta, a, c):\n"
        "    return a*v@w, (a*gamma-c)@w+theta\n"
    )
    own = [SimpleNamespace(node=ast.parse(answer).body[0])]
    solution, stub = find("5.1b").source, code.stub("5.1b")
    assert not _is_copy(solution, stub, answer, own)
    assert _is_copy(solution, stub, solution, own)  # with the solution's comment
