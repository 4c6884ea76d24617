"""YAML. The parser says where each key stands, and only those lines are written again."""

import sys
import textwrap
from collections.abc import Sequence
from typing import Any

import yaml


def parse(text: str) -> Any:
    try:
        data = yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:  # its own message quotes the line, which may hold a key
        raise ValueError(
            f"{error.problem}, at line {error.problem_mark.line + 1 if error.problem_mark else 1}"
        ) from None
    except yaml.YAMLError:
        raise ValueError("it has a character that YAML does not allow") from None
    return {} if data is None else data


def put(text: str, path: Sequence[str], value: Any) -> str:
    return _rewrite(text, path, {path[-1]: value})


def drop(text: str, path: Sequence[str]) -> str:
    return _rewrite(text, path, {})


def _rewrite(text: str, path: Sequence[str], member: dict[str, Any]) -> str:
    node: Any = yaml.compose(text, yaml.SafeLoader)
    data = parse(text)
    for key in path[:-1]:
        node, data = next(inner for name, inner in reversed(node.value) if name.value == key), data[key]
    if not isinstance(node, yaml.MappingNode) or node.flow_style or (not member and len(node.value) == 1):
        whole = {key: value for key, value in data.items() if key != path[-1]} | member
        if len(path) > 1:
            return put(text, path[:-1], whole)
        if node is None:
            return _ended(text) + _block(whole, 0)
        return text[: node.start_mark.index] + _block(whole, 0) + text[_line_end(text, node) :]
    column = node.value[0][0].start_mark.column
    for name, inner in reversed(node.value):
        if name.value == path[-1]:
            start = name.start_mark.index - name.start_mark.column
            return text[:start] + _block(member, column) + text[_line_end(text, inner) :]
    end = _line_end(text, node)
    return _ended(text[:end]) + _block(member, column) + text[end:]


def _line_end(text: str, node: yaml.Node) -> int:
    """Of its last value. A block's own end lies beyond the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return text.find("\n", node.end_mark.index - 1) + 1 or len(text)


def _block(data: dict[str, Any], column: int) -> str:
    written = yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=sys.maxsize) if data else ""
    return textwrap.indent(written, " " * column)


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else f"{text}\n"
