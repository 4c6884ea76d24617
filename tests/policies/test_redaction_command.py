import json
import os
import subprocess
import sys

from click.testing import CliRunner

from handrail_desktop.commands import redact as command


def run(given, *arguments):
    return CliRunner().invoke(command.redact, arguments, input=given)


def answers(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_each_json_line_gets_its_answer():
    result = run('{"text": "to ann@example.com\\u2028"}\n\n{"field": {"name": "cvv", "label": null, "x": 1}}', "--json")
    assert answers(result) == [{"text": "to a•••@example.com\u2028", "spans": [[3, 18]]}, {"class": "secret"}]
    assert result.exit_code == 0


def test_a_bad_line_is_named_and_the_rest_go_on(monkeypatch):
    monkeypatch.setattr(command, "MAX_LINE_LENGTH", 5000)
    lines = ["hunter2", "[]", '{"text": 1}', '{"field": {"name": 1}}', "[" * 4000, "x" * 12000, '{"text": "ok"}']
    result = run("\n".join(lines), "--json")
    *errors, last = answers(result)
    causes = ["not JSON", "either", "must be a string", '"name"', "too deeply", "longer than 5,000"]
    for number, (error, cause) in enumerate(zip(errors, causes, strict=True), start=1):
        assert error["error"].startswith(f"Line {number}: ")
        assert cause in error["error"]
    assert last == {"text": "ok", "spans": []}
    assert result.exit_code == 1
    assert "hunter2" not in result.output


def test_plain_text_keeps_its_line_ends_and_stray_bytes():
    assert run(b"\xe9 pin: 4821\r\nok").stdout_bytes == b"\xe9 pin: " + "••••••••\r\nok".encode()


def test_files_with_a_byte_order_mark_read_like_clean_ones():
    for encoding in ("utf-8-sig", "utf-16"):
        assert answers(run('{"text": "好"}\r\n'.encode(encoding), "--json")) == [{"text": "好", "spans": []}]


def test_the_locale_does_not_matter_and_lone_surrogates_survive():
    output = subprocess.run(
        [sys.executable, "-c", "from handrail_desktop.commands.redact import redact; redact()", "--json"],
        input='{"text": "\\ud800电话13812345678"}\n'.encode(),
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        capture_output=True,
        check=True,
    ).stdout
    assert json.loads(output.decode()) == {"text": "\ud800电话138****5678", "spans": [[3, 14]]}
