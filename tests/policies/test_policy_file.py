import re
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_policies import policy_edit
from handrail_policies.actions import Kind, Risk
from handrail_policies.policy import (
    DEFAULT_POLICY,
    DEFAULT_TEXT,
    STARTER_TEXT,
    Handling,
    Limits,
    PolicyError,
    Reverse,
    Rule,
    load_policy,
)
from handrail_policies.saved_text import decode_saved
from handrail_policies.typed_limits import Unreadable, typed_count, typed_sites, typed_sum

MANUAL = (Path(__file__).parents[2] / "docs" / "policy.md").read_text(encoding="utf-8")
SAMPLE = (
    '# Für mich\npreset = "strict"\n[limits]\nspend = 49.99\ncurrency = "EUR"\n[[rule]]\nagent = "Zoë"\nforbid = true\n'
)


def comments(text):
    return [line for line in text.splitlines() if line.startswith("#")]


def test_an_empty_file_and_the_starter_file_are_the_defaults():
    assert load_policy(b"") == load_policy(STARTER_TEXT) == load_policy(DEFAULT_TEXT) == DEFAULT_POLICY
    assert (DEFAULT_POLICY.question_seconds, DEFAULT_POLICY.handling[Risk.HIGH]) == (43_200, Handling.ASK)


def test_every_commented_line_of_the_starter_file_works_once_uncommented():
    policy = load_policy(re.sub(r"(?m)^# (?=[a-z_]+ = |\[\[)", "", STARTER_TEXT))
    assert (len(policy.rules), policy.limits.orders) == (2, 1)


@pytest.mark.parametrize("example", re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL), ids=lambda text: text[:20])
def test_every_example_in_the_manual_loads_and_changes_something(example):
    assert load_policy(example) != DEFAULT_POLICY


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(encoding, line_end):
    policy = load_policy(SAMPLE.replace("\n", line_end).encode(encoding))
    assert policy == load_policy(SAMPLE)
    assert (policy.limits.spend, policy.rules[0].agent) == (Decimal("49.99"), "Zoë")


@pytest.mark.parametrize(("text", "encoding"), [("# 我的规则\n", "gbk"), ("Müller, Größe, café", "cp1252")])
def test_chinese_and_western_legacy_files_are_told_apart(text, encoding):
    assert decode_saved(text.encode(encoding)) == text


def test_letter_case_and_stray_spaces_do_not_matter():
    policy = load_policy('[[Rule]]\nSite = " Shop.Example "\nKind = "Sign-In"\nRISK = "High "')
    assert policy.rules == (Rule(site="shop.example", kinds=(Kind.SIGN_IN,), risk=Risk.HIGH),)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("\n\nquestion_secs = 3", 3, 'Did you mean "question_seconds"?'),
        ("version = 2\nnew_thing = 1", 1, "Please update"),
        ("undo_days = 1\nkeep_days = true", 2, "whole number"),
        ("[handling]\n\nhigh = ask", 3, "quotes"),
        ("preset = “strict”", 1, "straight quotes"),
        ('preset = "strict\nundo_days = 3', 1, "quote is not closed"),
        ('undo_days = 3\npreset = "strict', 2, "quote is not closed"),
        ("preset = 'strict\nundo_days = 3\n", 1, "quote is not closed"),
        ("preset = 'strict\n# it's strict\n", 1, "quote is not closed"),
        ('preset = "strict"\nPreset = "standard"', 2, "twice"),
        ("[limits]\nspend = 49,99", 2, "decimal point"),
        ("[limits]\nspend = nan", 2, "must be a number"),
        ('[limits]\nspend = "100 a month"', 2, "must be a number"),
        ('[limits]\nspend = 100\nper = "month"', 3, 'unknown name "per"'),
        ("limits = 100", 1, "must be a table"),
        ('[limits]\norders = 1\nsites = [\n"a.example",\n"not a site",\n]\nspend = 1', 3, "'not a site' is not a site"),
        ('[limits]\nsites = [\n"a.example",\n]\nspend = -1\n\n', 5, "must be a number"),
        ('[handling]\nlow = "run"\nhigh = "run"', 3, "allow_high"),
        ('[risk]\ndelete = "low"', 2, "allow_high"),
        ('[[rule]]\nsite = "a.example"\nforbid = true\n[[rule]]\nkind = "payment"\nrisk = "low"', 6, "allow_high"),
        ('\n[[rule]]\nsite = "a.example"', 2, "does nothing"),
        ("[[rule]]\nforbid = true", 1, "match everything"),
        ('[rule]\nsite = "a.example"', 1, "double brackets"),
        ('[[rule]]\nsite = "a.example"\n[rule.reverse]\nlabel = "x"', 3, "needs page"),
        ('[[rule]]\nsite = "a.example"\nreverse = {label="a", page="javascript:1", button="b", shows="c"}', 3, "https"),
        ("a = " + "[" * 5000, 1, "nested"),
        ("#" * 300_000, 1, "larger"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_names_its_line_and_cause(text, line, cause):
    with pytest.raises(PolicyError) as raised:
        load_policy(text)
    assert raised.value.line == line
    assert str(raised.value).startswith(f"Line {line}: ") and cause in str(raised.value)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_loads_or_names_one_of_its_lines(start, length, junk):
    data = SAMPLE.encode()[:start] + junk + SAMPLE.encode()[start + length :]
    try:
        assert load_policy(data).keep_days == 90
    except PolicyError as error:
        assert 1 <= error.line <= decode_saved(data).count("\n") + 1


@pytest.mark.parametrize("original", [STARTER_TEXT, DEFAULT_TEXT, "", SAMPLE.replace("\n", "\r\n")], ids=range(4))
def test_edits_take_effect_and_keep_every_comment(original):
    limits = Limits(("a.example",), Decimal("12.50"), "GBP", 2)
    rule = Rule("a.example", 'say "hi"\n[x]', (Kind.PAYMENT, Kind.BULK), delay=5, reverse=Reverse("a", "/b", "c", "d"))
    text = policy_edit.add_rule(original, rule)
    text = policy_edit.set_handling(text, Risk.MEDIUM, Handling.ASK)
    text = policy_edit.set_preset(policy_edit.set_setting(text, "undo_days", 7), "strict")
    text = policy_edit.set_limits(policy_edit.set_setting(text, "pacing.web", 5), limits)
    policy = load_policy(text)
    assert (policy.handling[Risk.MEDIUM], policy.preset, policy.undo_days) == (Handling.ASK, "strict", 7)
    assert (policy.limits, policy.pacing.web, policy.rules[-1]) == (limits, 5, rule)

    text = policy_edit.set_limits(policy_edit.remove_rule(text, len(policy.rules) - 1), Limits())
    assert (policy_edit.list_rules(text), load_policy(text).limits) == (policy.rules[:-1], Limits())
    assert comments(text) == comments(original)


def test_removing_a_rule_keeps_the_comment_above_the_next():
    text = '[[rule]]\nagent = "a"\nforbid = true\n\n# never b\n[[rule]]\nagent = "b"\nforbid = true\n'
    assert policy_edit.remove_rule(text, 0) == '# never b\n[[rule]]\nagent = "b"\nforbid = true\n'


def test_rules_written_inline_can_be_edited_too():
    text = policy_edit.add_rule('rule = [{agent = "a", forbid = true}]\n', Rule(agent="b", forbid=True))
    assert policy_edit.list_rules(policy_edit.remove_rule(text, 0)) == (Rule(agent="b", forbid=True),)


def test_an_edit_cannot_let_high_actions_run_by_accident():
    with pytest.raises(PolicyError, match="allow_high"):
        policy_edit.set_handling(STARTER_TEXT, Risk.HIGH, Handling.RUN)
    text = policy_edit.set_handling(STARTER_TEXT, Risk.HIGH, Handling.RUN, allow_high=True)
    assert load_policy(text).handling[Risk.HIGH] is Handling.RUN
    with pytest.raises(PolicyError, match="allow_high"):
        policy_edit.set_handling(policy_edit.set_handling(text, Risk.HIGH, Handling.ASK), Risk.HIGH, Handling.RUN)


@pytest.mark.parametrize(
    ("name", "encoding"), [("小王", "gbk"), ("朱镕基", "gbk"), ("Größe", "cp1252"), ("déjà été", "utf-8")]
)
def test_one_name_in_a_long_english_file_is_read_rightly(name, encoding, monkeypatch):
    monkeypatch.setattr("locale.getencoding", lambda: "cp936" if encoding == "gbk" else "cp1252")
    text = f'{STARTER_TEXT}\n[[rule]]\nagent = "{name}"\nforbid = true\n'
    assert load_policy(text.encode(encoding)).rules[0].agent == name


def test_a_pasted_policy_loads_and_can_be_edited_with_its_fence_and_no_break_spaces():
    text = '```toml\nquestion_seconds =\xa05\n[[rule]]\n\u3000agent = "a\xa0b"\xa0# mine\nforbid = true\n```\n'
    policy = load_policy(policy_edit.set_preset(text, "strict"))
    assert (policy.question_seconds, policy.rules[0].agent, policy.preset) == (5, "a\xa0b", "strict")


@pytest.mark.parametrize(
    ("typed", "value", "currency"),
    [("50", "50", ""), ("€ 49,99", "49.99", "EUR"), ("1,200.50 usd", "1200.50", "USD"), ("２万元", "20000", "元")],
)
def test_a_typed_cap_is_read_as_people_write_sums(typed, value, currency):
    assert typed_sum(typed) == (Decimal(value), currency)


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        *(
            (typed_sum, text)
            for text in ("100 a month", "100/week", "100 day", "每月100元", "-5", "5k", "10 or 20", "€5$")
        ),
        (typed_count, "2 a day"),
        (typed_sites, "all but shop.example"),
    ],
)
def test_a_typed_limit_with_a_word_that_is_not_understood_is_refused(read, typed):
    with pytest.raises(Unreadable, match="Write it like"):
        read(typed)
