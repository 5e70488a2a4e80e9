"""Translating the words in Python code: comments, and the text that it shows."""

import ast
import io
import json
import re
import tokenize
from collections.abc import Iterator

from melonnet.language import _
from melonnet.language.prose import has_words

# These show their text to the reader. All but `print` ignore its line breaks.
SHOWING = {"print", "claim", "require", "show", "explore"}
Text = ast.Constant | ast.JoinedStr
Edit = tuple[int, int, str]  # start and end, in bytes, and what goes between them


def translate_code(source: str) -> str:
    try:
        tree = ast.parse(source)
    except SyntaxError:  # a reader's own cell, with a magic or a mistake
        return source
    code = source.encode()
    starts = [0, 0, *(m.end() for m in re.finditer(b"\n", code))]  # lines count from 1
    edits = [*_comments(source, starts), *_texts(tree, starts)]
    for start, end, new in sorted(edits, reverse=True):
        code = code[:start] + new.encode() + code[end:]
    return code.decode()


def _comments(source: str, starts: list[int]) -> Iterator[Edit]:
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        text = token.string.lstrip("# ")
        if token.type == tokenize.COMMENT and has_words(text) and "noqa" not in text:
            start = starts[token.start[0]] + len(token.line[: token.start[1]].encode())
            yield start, start + len(token.string.encode()), f"# {_(text)}"


def _texts(tree: ast.Module, starts: list[int]) -> Iterator[Edit]:
    for node, text, is_docstring in _messages(tree):
        if (new := _(text)) != text:
            assert node.end_lineno and node.end_col_offset
            start = starts[node.lineno] + node.col_offset
            literal = json.dumps(new, ensure_ascii=False)
            if is_docstring:
                literal = f'""{literal}""'
            prefix = "f" if isinstance(node, ast.JoinedStr) else ""
            yield start, starts[node.end_lineno] + node.end_col_offset, prefix + literal


def _messages(tree: ast.Module) -> Iterator[tuple[Text, str, bool]]:
    for node in ast.walk(tree):
        is_docstring = isinstance(node, ast.Expr)
        name = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.Expr):
            places = [node.value]
        elif isinstance(node, ast.Call) and name in SHOWING:
            places = [*node.args, *(keyword.value for keyword in node.keywords)]
        else:
            continue
        for literal in (found for place in places for found in _literals(place)):
            text = template(literal)
            if has_words(re.sub(r"\{.*?\}", "", text)):
                text = text if name == "print" else " ".join(text.split())
                yield literal, text, is_docstring


def _literals(node: ast.expr) -> list[Text]:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return [node]
        case ast.IfExp(body=first, orelse=second):
            return [*_literals(first), *_literals(second)]
        case ast.Tuple(elts=[label, *_rest]):  # a slider
            return _literals(label)
    return []


def template(node: ast.expr) -> str:
    """The text of a string as it stands between the quotes, with any {places}."""
    match node:
        case ast.JoinedStr(values=parts):
            return "".join(map(template, parts))
        case ast.FormattedValue(value=value, conversion=kind, format_spec=spec):
            conversion = f"!{chr(kind)}" if kind > 0 else ""
            form = f":{template(spec)}" if spec else ""
            return f"{{{ast.unparse(value)}{conversion}{form}}}"
    return str(ast.literal_eval(node))
