"""Intents, manifests and OpenAPI documents, as people save them and as nobody should."""

import contextlib
import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from handrail.channels.documents import BadDocument, parse_json_or_yaml
from handrail.channels.manifest import parse_manifest
from handrail.channels.mappings import fill, take_apart
from handrail.channels.openapi import OpenApi
from handrail.intents import parse_intent
from handrail.protocol.intent import intent_schema
from handrail.protocol.link import FROM_EXTENSION

ROOT = Path(__file__).parents[2]
BLOCKS = dict(re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/intents.md").read_text(encoding="utf-8"), re.DOTALL))
INTENT = BLOCKS["json"]
MANIFEST = (ROOT / "lab/handrail_lab/shop/manifest.yaml").read_text(encoding="utf-8")
DOCUMENT = (ROOT / "lab/handrail_lab/shop/static/openapi.yaml").read_text(encoding="utf-8")
QUICK = settings(derandomize=True, max_examples=150, deadline=None)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=12) | st.sampled_from(["#/paths", "{x}", "http://["]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["$ref", "name", "", "en"]), inner),
    max_leaves=4,
)


def operations(data):
    document = OpenApi(data)
    return document.server, document.scopes, [document.operation(name) for name in document.names()]


READERS = [(parse_intent, INTENT), (parse_manifest, MANIFEST), (operations, DOCUMENT)]
KINDS = ["intent", "manifest", "document"]


def test_the_manuals_examples_load_and_fit_the_published_schema():
    jsonschema.validate(json.loads(INTENT), intent_schema())
    assert [step.action for step in parse_intent(INTENT).task.steps] == ["goto_page", "set_field"]
    assert parse_manifest(BLOCKS["yaml"]).capabilities["change_shipping_address"].web.via[0].nth == 1


@pytest.mark.parametrize(("read", "text"), READERS, ids=KINDS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it_loads_alike(read, text, encoding):
    assert read(text.replace("\n", "  \r\n").encode(encoding)) == read(text.encode())


def test_letter_case_makes_no_difference():
    typed = INTENT.replace("goto_page", "Goto Page").replace('"web"', '" WEB "').replace('"goal"', '"Goal"')
    assert parse_intent(typed) == parse_intent(INTENT)


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("set_field", "set_feild", "unknown action. Did you mean “set_field”"),
        ('"after_step": "step_1"', '"after_step": "step_9"', "“step_9”, but no step has that id"),
        ('"id": "step_2"', '"id": "step_1"', "Two steps"),
        ('"user_1024"', "[]", "user_ref: This must be text"),
        ("https://shop.example", "file://", "neither an http"),
        ('"normal"', "[" * 5000 + "]" * 5000, "nested"),
        ('"normal"', f'"{"x" * 1_000_000}"', "larger than 1 MB"),
    ],
    ids=lambda value: value[:12],
)
def test_a_mistake_in_an_intent_is_named(old, new, says):
    with pytest.raises(BadDocument, match=says):
        parse_intent(INTENT.replace(old, new))


def test_a_remote_ref_is_named_and_not_followed():
    with pytest.raises(BadDocument, match="which is not fetched"):
        operations(DOCUMENT.replace("#/components/parameters/key", "http://127.0.0.1:1/key.yaml"))


def test_yaml_keeps_a_post_codes_zero_and_refuses_an_alias_bomb():
    assert parse_json_or_yaml("code: 01234\ncountry: NO", "It") == {"code": "01234", "country": "NO"}
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 100)}]\n" for n in range(9))
    with pytest.raises(BadDocument, match="parts"):
        parse_json_or_yaml(bomb, "It")


def test_yaml_merges_as_the_standard_has_it_and_counts_what_it_copies():
    merged = parse_json_or_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}", "It")["c"]
    assert merged == {"x": "3", "y": "1", "z": "2"}
    merges = "a: &a\n" + "".join(f"  k{n}: x\n" for n in range(20_000)) + "b:\n" + "- <<: *a\n" * 20_000
    long_text = f"a: &a {'é' * 200_000}\nb: [{'*a,' * 150_000}]"
    for bomb in (merges, long_text):
        with pytest.raises(BadDocument, match="parts"):
            parse_json_or_yaml(bomb, "It")


def spoil(node, data):
    if not isinstance(node, dict | list) or not node or data.draw(st.integers(0, 5)) == 0:
        return data.draw(JUNK)
    key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    node[key] = spoil(node[key], data)
    return node


@pytest.mark.parametrize(("read", "text"), READERS, ids=KINDS)
@QUICK
@given(data=st.data())
def test_a_file_with_junk_anywhere_loads_or_is_refused_with_words(read, text, data):
    try:
        assert read(json.dumps(spoil(parse_json_or_yaml(text, "It"), data)))
    except BadDocument as mistake:
        assert len(str(mistake).split()) > 3


@QUICK
@given(data=st.data())
def test_a_link_message_with_junk_anywhere_is_typed_or_refused(data):
    event = {"kind": "clicked", "control": {"label": "Pay"}, "scene": {"fields": [{"name": "a"}], "headings": ["b"]}}
    message = spoil({"type": "report", "id": "1", "tab": "T", "at": 1, "event": event}, data)
    with contextlib.suppress(ValidationError):
        parsed = FROM_EXTENSION.validate_json(json.dumps(message))
        assert FROM_EXTENSION.validate_json(parsed.model_dump_json()) == parsed


@QUICK
@example(["a", ",a ,", ",a a"])
@given(
    st.lists(st.text("ab ,", min_size=1, max_size=5).filter(lambda text: text == text.strip()), min_size=3, max_size=3)
)
def test_a_mapping_never_takes_a_string_apart_wrongly(parts):
    values, template = dict(zip("xyz", parts, strict=True)), "{x}, {y} {z}"
    assert take_apart(template, fill(template, values)).items() <= values.items()


@pytest.mark.parametrize(
    "pasted",
    [
        f"```json\n{INTENT}```\n",
        "// mine\n" + INTENT.replace('"priority"', '/* "a", */ "priority"'),
        INTENT.replace('"200000"}}]', '"200000",},},\n]'),
        INTENT.replace('": ', '":\xa0').replace("\n  ", "\n\xa0\u3000"),
    ],
    ids=["fence", "comments", "commas", "spaces"],
)
def test_an_intent_loads_as_it_is_pasted_from_a_chat_or_a_page(pasted):
    assert parse_intent(pasted.encode()) == parse_intent(INTENT)


def test_what_looks_like_a_comment_or_a_trailing_comma_inside_text_is_kept():
    assert parse_json_or_yaml('// a\n{"a": "http://b/* \\" ,}\xa0*/",}', "It") == {"a": 'http://b/* " ,}\xa0*/'}


def test_a_manifest_loads_with_no_break_spaces_for_its_indentation():
    pasted = re.sub(r"(?m)^( *)(\w+:) ", lambda found: "\xa0" * len(found[1]) + f"{found[2]}\xa0", MANIFEST)
    assert parse_manifest(pasted) == parse_manifest(MANIFEST)


@pytest.mark.parametrize(
    ("read", "text", "says"),
    [
        (parse_manifest, "name: A\napi:\n\tdocument: a.yaml", "indented with a tab at line 3"),
        (parse_intent, f"Here it is:\n```json\n{INTENT}```", "words around the ``` fence"),
        (parse_intent, "{\n/* a\nb */ “task”: 1}", "line 3, column 6. Use straight"),
    ],
    ids=["tab", "words", "quotes"],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_real_cause(read, text, says):
    with pytest.raises(BadDocument, match=says):
        read(text)
