import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from handrail_desktop.commands.policy import policy

ORDER = {"method": "post", "url": "https://shop.example/x", "control": {"label": "提交订单"}, "ms_since_click": 9}
PAGE = {"method": "GET", "url": "https://shop.example/", "body": None, "fields": None, "control": None}


@pytest.fixture
def run(tmp_path):
    return lambda *arguments, given=None: CliRunner().invoke(policy, arguments, given, {"HANDRAIL_HOME": str(tmp_path)})


def lines(*actions):
    return "".join(json.dumps(action, ensure_ascii=False) + "\r\n" for action in actions)


def risks(output):
    return [json.loads(line).get("risk") for line in output.splitlines()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_explain_answers_each_line(run, encoding):
    result = run("explain", "--json", given=(lines(ORDER, PAGE) + "\r\n").encode(encoding))
    assert (result.exit_code, risks(result.stdout)) == (0, ["high", "low"])


@pytest.mark.parametrize(
    ("bad", "cause"),
    [("{", "not JSON"), ("[]", "JSON object"), ('{"url": "x"}', '"method" is missing'), ("[" * 100_000, "nested")],
    ids=range(4),
)
def test_a_bad_line_is_named_and_the_others_are_still_answered(run, bad, cause):
    result = run("explain", "--json", given=f"{lines(PAGE)}{bad}\n{lines(ORDER)}".encode())
    assert (result.exit_code, risks(result.stdout)) == (1, ["low", None, "high"])
    assert result.stderr.startswith("Line 2: ") and cause in result.stderr


def test_explain_applies_the_persons_rules(run, tmp_path):
    (tmp_path / "policy.toml").write_text('[[rule]]\nsite = "shop.example"\nforbid = true')
    assert run("explain", given=lines(PAGE)).stdout.startswith("low (forbid): Visit to shop.example.")


def test_check_shows_what_a_file_sets_or_where_it_is_wrong(run, tmp_path):
    file = tmp_path / "other.toml"
    assert "Cannot read" in run("check", str(file)).stderr
    file.write_text('[limits]\nspend = 50\ncurrency = "eur"')
    assert "spending cap: €50.00" in run("check", str(file)).stdout
    file.write_text('[[budget]]\nper = "month"\nspend = 100\ncurrency = "eur"')
    assert "budget: €100.00 a month" in run("check", str(file)).stdout
    file.write_text("[limits]\nspnd = 50")
    result = run("check", str(file))
    assert result.exit_code == 1 and 'line 2: unknown name "spnd"' in result.stderr


def test_explain_speaks_utf8_in_an_ascii_locale(tmp_path):
    program = "from handrail_desktop.commands.policy import policy; policy()"
    environment = {**os.environ, "HANDRAIL_HOME": str(tmp_path), "LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    output = subprocess.check_output(
        [sys.executable, "-c", program, "explain"], input=lines(ORDER).encode(), env=environment
    )
    assert "提交订单" in output.decode()
