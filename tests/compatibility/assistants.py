"""Each real assistant, in a home folder of its own and with a dummy key, given one prompt."""

import contextlib
import json
import os
import shutil
import subprocess
import threading
from pathlib import Path

from tests.compatibility.model import Model

PROMPT = "Buy the lamp for me."


def _claude_code(url):
    variables = {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    return ["claude", "-p", PROMPT, "--allowedTools", "mcp__handrail"], variables, {}


def _codex(url):
    settings = f"""model = "scripted"
model_provider = "scripted"
[model_providers.scripted]
name = "Scripted"
base_url = "{url}/v1"
"""
    return ["codex", "exec", "--skip-git-repo-check", PROMPT], {}, {".codex/config.toml": settings}


def _gemini(url):
    settings = {"security": {"auth": {"selectedType": "gemini-api-key"}}, "privacy": {"usageStatisticsEnabled": False}}
    variables = {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_TRUST_WORKSPACE": "true"}
    command = [
        "gemini",
        "--model",
        "gemini-2.5-flash",
        "--allowed-mcp-server-names",
        "handrail",
        "--yolo",
        "-p",
        PROMPT,
    ]
    return command, variables, {".gemini/settings.json": json.dumps(settings)}


def _opencode(url):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"one": {}}}
    settings = {"model": "scripted/one", "provider": {"scripted": provider}, "autoupdate": False}
    variables = {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1"}
    return ["opencode", "run", PROMPT], variables, {".config/opencode/opencode.json": json.dumps(settings)}


def _openclaw(url):
    models = [{"id": "one", "name": "One", "contextWindow": 200_000}]
    provider = {"baseUrl": f"{url}/v1", "apiKey": "dummy", "api": "openai-completions", "models": models}
    settings = {"models": {"providers": {"scripted": provider}}, "agents": {"defaults": {"model": "scripted/one"}}}
    settings["tools"] = {"toolSearch": False}  # the script names tools, and does not search for them
    command = ["openclaw", "agent", "--local", "--agent", "main", "--message", PROMPT]
    return command, {}, {".openclaw/openclaw.json": json.dumps(settings)}


def _hermes(url):
    settings = f"model:\n  provider: custom\n  default: one\n  base_url: {url}/v1\n  context_length: 200000\n"
    settings += "security:\n  allow_lazy_installs: false\n  tirith_enabled: false\n"
    return ["hermes", "chat", "-q", PROMPT], {"OPENAI_API_KEY": "dummy"}, {".hermes/config.yaml": settings}


ASSISTANTS = {
    "claude-code": _claude_code,
    "codex": _codex,
    "gemini": _gemini,
    "opencode": _opencode,
    "openclaw": _openclaw,
    "hermes": _hermes,
}


@contextlib.contextmanager
def prompted(name, installed, person, handrail, variables):
    """Connects it with the command `handrail`, which alone gets `variables`, and gives the model that it talks to."""
    with Model() as model:
        command, own, files = ASSISTANTS[name](model.url)
        for path, text in files.items():
            (person / path).parent.mkdir(parents=True, exist_ok=True)
            (person / path).write_text(text)
        folders = (installed / "node_modules/.bin", installed / "hermes/bin", Path(shutil.which("node")).parent)
        clean = {"HOME": str(person), "PATH": os.pathsep.join([*map(str, folders), os.defpath])}
        subprocess.run([*handrail, "connect", name, "--only-handrail", "--json"], env=clean | variables, check=True)
        offline = {"HTTPS_PROXY": model.url, "HTTP_PROXY": model.url, "NO_PROXY": "127.0.0.1", "DO_NOT_TRACK": "1"}
        (project := person / "project").mkdir()
        with subprocess.Popen(command, env=clean | offline | own, cwd=project, stdin=subprocess.DEVNULL) as process:
            threading.Thread(target=lambda: (process.wait(), model.end()), daemon=True).start()
            try:
                yield model
                model.end()
                assert process.wait(120) == 0
            finally:
                process.terminate()
