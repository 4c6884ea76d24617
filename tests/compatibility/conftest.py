"""Installs the newest release of each tool. Set HANDRAIL_TOOLS to a folder to keep them between runs."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGES = ("@playwright/mcp", "chrome-devtools-mcp", "puppeteer-core", "agent-browser")
ASSISTANTS = ("@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli", "opencode-ai", "openclaw")


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    folder = Path(os.environ.get("HANDRAIL_TOOLS") or tmp_path_factory.mktemp("tools"))
    if not (folder / "node_modules").exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", folder, *(f"{name}@latest" for name in PACKAGES)], check=True)
    if not (folder / "browser-use").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "browser-use"], check=True)
        subprocess.run([folder / "browser-use/bin/pip", "install", "--quiet", "browser-use"], check=True)
    return folder


@pytest.fixture(scope="session")
def assistants_folder(tmp_path_factory):
    folder = Path(os.environ.get("HANDRAIL_TOOLS") or tmp_path_factory.mktemp("tools")) / "assistants"
    if not (folder / "node_modules").exists():
        folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", folder, *(f"{name}@latest" for name in ASSISTANTS)], check=True)
    if not (folder / "hermes").exists():
        subprocess.run([sys.executable, "-m", "venv", folder / "hermes"], check=True)
        subprocess.run([folder / "hermes/bin/pip", "install", "--quiet", "hermes-agent[mcp]"], check=True)
    return folder
