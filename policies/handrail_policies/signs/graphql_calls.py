"""What a GraphQL document would run."""

from dataclasses import dataclass
from typing import Any

MAX_DOCUMENT_CHARACTERS = 100_000


@dataclass(frozen=True, slots=True)
class Calls:
    mutations: tuple[str, ...]  # each root field, and those of a namespace under it: `orders { cancel }`
    arguments: tuple[tuple[str, str], ...]  # the ones written in the document


def read_calls(document: str) -> Calls | None:
    """None if it is no GraphQL. An operation's own name and aliases are the caller's choice, so they are left out."""
    if "mutation" not in document:
        is_query = document.lstrip().startswith(("query", "{", "subscription", "fragment", "#")) and "}" in document
        return Calls((), ()) if is_query else None
    from graphql import GraphQLError, parse  # slow to import, and most sites never need it

    try:
        definitions: Any = parse(document, no_location=True).definitions
    except (GraphQLError, RecursionError):
        return None
    fragments = {node.name.value: node for node in definitions if node.kind == "fragment_definition"}
    mutations: list[str] = []
    arguments: list[tuple[str, str]] = []
    for node in definitions:
        if node.kind == "operation_definition" and node.operation.value == "mutation":
            for field in _fields(node, fragments):
                inner = [] if field.arguments else [inner for inner in _fields(field, fragments) if inner.arguments]
                mutations += [f"{field.name.value} {call.name.value}" for call in inner] + [field.name.value]
                for argument in (argument for call in (field, *inner) for argument in call.arguments or ()):
                    arguments += _literals(argument.name.value, argument.value)
    return Calls(tuple(mutations), tuple(arguments))


def _fields(node: Any, fragments: dict[str, Any]) -> list[Any]:
    """Each fragment is taken out as it is used, so cycles end and the work stays linear."""
    fields, waiting = [], [node]
    while waiting:
        selection_set = waiting.pop().selection_set
        for selection in selection_set.selections if selection_set else ():
            if selection.kind == "field":
                fields.append(selection)
            elif selection.kind == "inline_fragment":
                waiting.append(selection)
            elif selection.name.value in fragments:
                waiting.append(fragments.pop(selection.name.value))
    return fields


def _literals(key: str, value: Any) -> list[tuple[str, str]]:
    if value.kind == "object_value":
        return [pair for field in value.fields for pair in _literals(f"{key}.{field.name.value}"[-200:], field.value)]
    if value.kind == "list_value":
        return [pair for item in value.values for pair in _literals(key, item)]
    return [(key, str(value.value))] if hasattr(value, "value") else []
