"""Each real tool, set up by the snippet that the window gives, behind `open`, `click` and `read`."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile

import mcp
from anyio.from_thread import start_blocking_portal

NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "false",
    "BROWSER_USE_CLOUD_SYNC": "false",
    "BROWSER_USE_VERSION_CHECK": "false",
    "CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS": "1",
    "CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS": "1",
    "DO_NOT_TRACK": "1",
}

PLAYWRIGHT = """
import json, sys
for line in sys.stdin:
    verb, argument = json.loads(line)
    try:
        if verb == "open": said = page.goto(argument).status
        if verb == "click": said = page.get_by_role("button", name=argument).click()
        if verb == "read": said = page.locator("body").aria_snapshot()
    except Exception as error:
        said = error
    print("SAID", json.dumps(str(said)), flush=True)
"""
PUPPETEER = """
import readline from "node:readline";
for await (const line of readline.createInterface({ input: process.stdin })) {
  const [verb, argument] = JSON.parse(line);
  const work = {
    open: async () => (await page.goto(argument)).status(),
    click: () => page.locator(`::-p-aria(${argument})`).click(),
    read: async () => JSON.stringify(await page.accessibility.snapshot()),
  };
  console.log("SAID", JSON.stringify(String(await work[verb]().catch((error) => error))));
}
await browser.disconnect();
"""
BROWSER_USE = """
import asyncio, json, sys
from browser_use import Tools
async def main():
    await browser.start()
    tools = Tools()
    while line := await asyncio.to_thread(sys.stdin.readline):
        verb, argument = json.loads(line)
        try:
            if verb == "open": said = await tools.navigate(url=argument, browser_session=browser)
            if verb == "read":
                state = await browser.get_browser_state_summary()
                said = state.dom_state.llm_representation()
            if verb == "click":
                nodes = state.dom_state.selector_map.items()
                index = next(index for index, node in nodes if argument in node.get_all_children_text())
                said = await tools.click(index=index, browser_session=browser)
        except Exception as error:
            said = repr(error)
        print("SAID", json.dumps(str(said)), flush=True)
asyncio.run(main())
"""


@contextlib.contextmanager
def script(command, folder):
    environment = os.environ | NO_TELEMETRY | {"BROWSER_USE_CONFIG_DIR": str(folder / "config")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as process:

        def do(verb, argument=None):
            print(json.dumps([verb, argument]), file=process.stdin, flush=True)
            return next(json.loads(line[5:]) for line in process.stdout if line.startswith("SAID "))

        try:
            yield do
        finally:
            process.kill()


@contextlib.contextmanager
def mcp_server(snippet, program, folder):
    [settings] = json.loads(snippet)["mcpServers"].values()
    program = str(folder / "node_modules/.bin" / program)
    server = mcp.StdioServerParameters(command=program, args=settings["args"][2:], env=NO_TELEMETRY, cwd=folder)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:

        def call(tool, **arguments):
            return "\n".join(
                getattr(part, "text", "") for part in portal.call(client.call_tool, tool, arguments).content
            )

        yield call


def by_snapshot(open_page, snapshot, click, reference):
    """A tool that clicks what its last snapshot named."""
    last = ""

    def do(verb, argument=None):
        nonlocal last
        if verb == "click":
            return click(
                next(re.search(reference, line)[1] for line in last.splitlines() if f'button "{argument}"' in line)
            )
        if verb == "open":
            return open_page(argument)
        last = snapshot()
        return last

    return do


@contextlib.contextmanager
def playwright_mcp(snippet, folder):
    with mcp_server(snippet, "playwright-mcp", folder) as call:
        yield by_snapshot(
            lambda url: call("browser_navigate", url=url),
            lambda: call("browser_snapshot"),
            lambda ref: call("browser_click", target=ref),
            r"ref=(\w+)",
        )


@contextlib.contextmanager
def chrome_devtools_mcp(snippet, folder):
    with mcp_server(snippet, "chrome-devtools-mcp", folder) as call:
        page = {}

        def open_page(url):
            said = call("new_page", url=url)
            page["pageId"] = int(re.search(r"(?m)^(\d+): .*\[selected\]", said)[1])
            return said

        yield by_snapshot(
            open_page, lambda: call("take_snapshot", **page), lambda uid: call("click", uid=uid, **page), r"uid=(\w+)"
        )


@contextlib.contextmanager
def agent_browser(snippet, folder):
    with tempfile.TemporaryDirectory() as sockets:
        environment = os.environ | NO_TELEMETRY | {"AGENT_BROWSER_SOCKET_DIR": sockets}

        def call(*arguments):
            command = ["bash", "-c", f'{snippet}\n"$@"', "-", folder / "node_modules/.bin/agent-browser", *arguments]
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            return done.stdout + done.stderr

        try:
            yield by_snapshot(
                lambda url: call("open", url),
                lambda: call("snapshot"),
                lambda ref: call("click", f"@{ref}"),
                r"ref=(\w+)",
            )
        finally:
            call("close")


DRIVERS = {
    "playwright": lambda snippet, folder: script([sys.executable, "-c", snippet + PLAYWRIGHT], folder),
    "puppeteer": lambda snippet, folder: script(["node", "--input-type=module", "-e", snippet + PUPPETEER], folder),
    "browser-use": lambda snippet, folder: script(
        [folder / "browser-use/bin/python", "-c", snippet + BROWSER_USE], folder
    ),
    "playwright-mcp": playwright_mcp,
    "chrome-devtools-mcp": chrome_devtools_mcp,
    "agent-browser": agent_browser,
}
