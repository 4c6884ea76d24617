"""Where each assistant keeps its settings, how it spells an MCP server, and which browsers it has of its own."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from handrail_policies.wording import Wording

# Without these, a Handrail that an assistant starts on Linux finds neither the screen nor the keyring.
DESKTOP_VARIABLES = (
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "XDG_CURRENT_DESKTOP",
    "DBUS_SESSION_BUS_ADDRESS",
)
START_SECONDS = 60
CALL_SECONDS = 180

Keys = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    """A setting and its value; or, if `listed`, a list and one of its items."""

    file: Path
    path: Keys
    value: Any
    listed: bool = False


@dataclass(frozen=True, slots=True)
class BuiltIn:
    """A browser that comes with the assistant."""

    name: Wording
    off: Change
    on_by_default: bool = True


@dataclass(frozen=True, slots=True)
class Assistant:
    name: str
    title: str
    file: Path
    servers: Keys
    signs: tuple[str | Path, ...]  # commands and files that show that it is installed
    extra: dict[str, Any] = field(default_factory=dict)  # further keys of Handrail's entry
    server_off: Callable[[str], Change] | None = None  # None if only its own window can switch a server off
    built_in: tuple[BuiltIn, ...] = ()
    caution: Wording | None = None  # what the person is told after connecting

    @property
    def installed(self) -> bool:
        return any(sign.exists() if isinstance(sign, Path) else shutil.which(sign) for sign in self.signs)

    def entry(self, command: list[str], variables: dict[str, str]) -> dict[str, Any]:
        if self.extra.get("type") == "local":  # OpenCode's spelling
            return {"command": command, "environment": variables, **self.extra}
        return {"command": command[0], "args": command[1:], "env": variables, **self.extra}


_OWN_BROWSER = Wording("its built-in browser")


def assistants(platform: str = sys.platform) -> dict[str, Assistant]:
    found = (
        _claude_code(),
        _claude_desktop(platform),
        _codex(),
        _gemini(),
        _cursor(),
        _opencode(),
        _openclaw(),
        _hermes(platform),
    )
    return {each.name: each for each in found}


def _claude_code() -> Assistant:
    file = _named("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    rules = _named("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"
    chrome = Change(file, ("claudeInChromeDefaultEnabled",), False)
    return Assistant(
        "claude-code",
        "Claude Code",
        file,
        ("mcpServers",),
        ("claude", file),
        {"type": "stdio", "alwaysLoad": True},  # else a first prompt does not wait for the server
        lambda server: Change(rules, ("permissions", "deny"), f"mcp__{server}", listed=True),
        (BuiltIn(Wording.verbatim("Claude in Chrome"), chrome, on_by_default=False),),
    )


def _claude_desktop(platform: str) -> Assistant:
    if platform == "win32":
        # Installed as a package, it sees a folder of its own in place of the documented one.
        packaged = sorted((_local_app_data() / "Packages").glob("Claude_*/LocalCache/Roaming/Claude"))
        folder = packaged[0] if packaged else _named("APPDATA", Path.home() / "AppData/Roaming") / "Claude"
    else:
        folder = (Path.home() / "Library/Application Support" if platform == "darwin" else _config()) / "Claude"
    caution = Wording("If Claude in Chrome or another browser connector is on, switch it off in Claude's settings.")
    file = folder / "claude_desktop_config.json"
    return Assistant("claude-desktop", "Claude Desktop", file, ("mcpServers",), (folder,), caution=caution)


def _codex() -> Assistant:
    file = _named("CODEX_HOME", Path.home() / ".codex") / "config.toml"
    extra = {
        "env_vars": list(DESKTOP_VARIABLES),
        "required": True,  # else a first prompt waits only a second for the server
        # Handrail does the asking. Otherwise Codex asks about each click, and `codex exec` refuses them all.
        "default_tools_approval_mode": "approve",
        "tools": {name: {"approval_mode": "prompt"} for name in ("browser_file_upload", "browser_drop")},
        "startup_timeout_sec": START_SECONDS,
        "tool_timeout_sec": CALL_SECONDS,
    }
    built_in = (
        BuiltIn(_OWN_BROWSER, Change(file, ("features", "browser_use"), False)),
        BuiltIn(Wording("its control of your own browser"), Change(file, ("features", "browser_use_external"), False)),
    )
    caution = Wording("Codex will use this browser without asking, except to upload a file. Handrail asks instead.")
    return _with_enabled(
        Assistant("codex", "Codex", file, ("mcp_servers",), ("codex", file.parent), extra, None, built_in, caution)
    )


def _gemini() -> Assistant:
    file = _named("GEMINI_CLI_HOME", Path.home()) / ".gemini/settings.json"
    agent = Change(file, ("agents", "overrides", "browser_agent", "enabled"), False)
    return Assistant(
        "gemini",
        "Gemini CLI",
        file,
        ("mcpServers",),
        ("gemini", file),
        server_off=lambda server: Change(file, ("mcp", "excluded"), server, listed=True),
        built_in=(BuiltIn(_OWN_BROWSER, agent, on_by_default=False),),
    )


def _cursor() -> Assistant:
    file = Path.home() / ".cursor/mcp.json"
    caution = Wording(
        "Cursor has a browser of its own, which goes around Handrail. Switch it off in Cursor's settings."
    )
    return Assistant(
        "cursor", "Cursor", file, ("mcpServers",), ("cursor", file.parent), {"type": "stdio"}, caution=caution
    )


def _opencode() -> Assistant:
    folder = _config() / "opencode"
    file = folder / ("opencode.jsonc" if (folder / "opencode.jsonc").exists() else "opencode.json")
    extra = {"type": "local", "timeout": CALL_SECONDS * 1000}
    return _with_enabled(Assistant("opencode", "OpenCode", file, ("mcp",), ("opencode", folder), extra))


def _openclaw() -> Assistant:
    folder = _named("OPENCLAW_STATE_DIR", _named("OPENCLAW_HOME", Path.home()) / ".openclaw")
    file = _named("OPENCLAW_CONFIG_PATH", folder / "openclaw.json")
    extra = {"connectionTimeoutMs": START_SECONDS * 1000, "requestTimeoutMs": CALL_SECONDS * 1000}
    built_in = (BuiltIn(_OWN_BROWSER, Change(file, ("browser", "enabled"), False)),)
    return _with_enabled(
        Assistant("openclaw", "OpenClaw", file, ("mcp", "servers"), ("openclaw", folder), extra, None, built_in)
    )


def _hermes(platform: str) -> Assistant:
    folder = _named("HERMES_HOME", _local_app_data() / "hermes" if platform == "win32" else Path.home() / ".hermes")
    file = folder / "config.yaml"
    built_in = (BuiltIn(_OWN_BROWSER, Change(file, ("agent", "disabled_toolsets"), "browser", listed=True)),)
    return _with_enabled(Assistant("hermes", "Hermes", file, ("mcp_servers",), ("hermes", folder), built_in=built_in))


def _with_enabled(one: Assistant) -> Assistant:
    """One whose servers each have an `enabled` key."""
    return replace(one, server_off=lambda server: Change(one.file, (*one.servers, server, "enabled"), False))


def _named(variable: str, otherwise: Path) -> Path:
    named = os.environ.get(variable, "").strip()
    return Path(named).expanduser().absolute() if named else otherwise


def _config() -> Path:
    return _named("XDG_CONFIG_HOME", Path.home() / ".config")


def _local_app_data() -> Path:
    return _named("LOCALAPPDATA", Path.home() / "AppData/Local")
