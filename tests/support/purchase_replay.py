"""Plays a purchase's recorded requests from real pages, with every host mapped to one site on loopback.

A flow has `actions` in the form that `handrail policy explain` reads, and `commits`, the one that moves the money.
"""

import html
import itertools
import json
import shlex
from urllib.parse import urlsplit

from starlette.responses import HTMLResponse, JSONResponse

from tests.support.site import _CORS, Site

PAID = {"status": "succeeded", "order_number": "A-48213"}
_SCRIPT = """
const steps = %s, onward = %s;
async function play(numbers) {
  // A popup can only be opened at the click.
  const popup = numbers.some((number) => steps[number].popup) && open("about:blank");
  for (const number of numbers) {
    const step = steps[number];
    if (step.popup) {
      popup.location = step.popup;
      await new Promise((done) => addEventListener("message", done, {once: true}));
      popup.close();
    } else if (step.resource_type === "document") {
      const form = Object.assign(document.createElement("form"), {method: "post", action: step.url});
      for (const [name, value] of new URLSearchParams(step.body)) {
        form.append(Object.assign(document.createElement("input"), {type: "hidden", name, value}));
      }
      return document.body.appendChild(form).submit();
    } else {
      const headers = {"Content-Type": step.content_type || "application/json"};
      const reply = await fetch(step.url, {method: step.method, headers, body: step.body || ""});
      if (!reply.ok && !%s) return (document.title = "stopped");
    }
    if (number === onward) opener ? opener.postMessage("done", "*") : (document.title = "finished");
  }
  window.played = (window.played || 0) + 1;
}
"""


class Shops(Site):
    """Serves one flow at a time."""

    @property
    def browser_args(self):
        rule = f"--host-resolver-rules=MAP * {urlsplit(self.secure_url).netloc} , EXCLUDE 127.0.0.1"
        return shlex.join([rule, self.trust_flag, "--disable-gpu"])

    def serve(self, flow, *, stubborn=False):
        """A stubborn page carries on after an error."""
        self.flow, self.stubborn, self.arrived = flow, stubborn, []
        self.pages = list(dict.fromkeys(action["page_url"] for action in flow["actions"]))

    @property
    def paid(self):
        return self.arrived.count(self.flow["commits"])

    def presses(self):
        """Each control that the agent uses, with its page, in order."""
        used = ((each["page_url"], each["control"]["label"]) for each in self.flow["actions"] if each.get("control"))
        return list(dict.fromkeys(used))

    async def _answer(self, request):
        await super()._answer(request)
        actions, url = self.flow["actions"], str(request.url)
        if request.method != "POST":
            return HTMLResponse(self._page(url) if url in self.pages else "", headers=_CORS)
        same = [number for number, action in enumerate(actions) if action["url"] == url]
        number = next((number for number in same if number not in self.arrived), same[-1])
        self.arrived.append(number)
        if actions[number]["resource_type"] != "document":
            return JSONResponse(PAID if number >= self.flow["commits"] else {"id": f"ref_{number}"}, headers=_CORS)
        if number + 1 == len(actions):
            return HTMLResponse("<title>finished</title><h1>Order confirmed</h1><p>Your order number is A-48213.</p>")
        following = actions[number + 1]["page_url"]
        if following == url:
            return HTMLResponse(self._page(url))
        return HTMLResponse("", 303, {"Location": following})

    def _page(self, url):
        actions, steps, groups = self.flow["actions"], {}, {}
        own = [number for number, action in enumerate(actions) if action["page_url"] == url]
        for number, following in itertools.zip_longest(own, own[1:]):
            group = groups.setdefault(json.dumps(actions[number].get("control")), [])
            steps[number] = actions[number]
            group.append(number)
            if following and following > number + 1:
                steps[f"popup{number}"] = {"popup": actions[number + 1]["page_url"]}
                group.append(f"popup{number}")
        shown = next((actions[number] for number in reversed(own) if actions[number].get("page_total")), {})
        parts = [f"<!doctype html><meta charset=utf-8><title>{html.escape(shown.get('page_title', ''))}</title><body>"]
        parts += [f"<h2>{html.escape(heading)}</h2>" for heading in shown.get("headings", ())]
        total = shown.get("page_total", "")
        parts.append(f"<p>{html.escape(total if total[:1].isalpha() else f'Total {total}')}</p>")
        parts.append(f"<script>{_SCRIPT % (json.dumps(steps), own[-1], json.dumps(self.stubborn))}</script>")
        for control, numbers in groups.items():
            play = f"play({json.dumps(numbers)})"
            if control := json.loads(control):
                role, label = html.escape(control["role"]), html.escape(control["label"])
                parts.append(f"<div role={role} tabindex=0 aria-label='{label}' onclick='{play}'>{label}</div>")
            else:
                parts.append(f"<script>{play}</script>")
        return "".join(parts)


def replay(rig, shops, page, answer):
    """Press what the flow presses, until it has finished or stopped. `answer` is given each question."""
    asked = []

    def ended():
        for prompt in rig.service.questions:
            if prompt.id not in asked:
                asked.append(prompt.id)
                answer(prompt)
        return [title for title in _titles(rig) if title in ("finished", "stopped", "Handrail did not send this")]

    def ready(url, label):
        before = next(n for n, each in enumerate(actions) if (each.get("control") or {}).get("label") == label)
        tabs = [tab for tab in page.context.pages if tab.url == url]
        return len(shops.arrived) >= before and tabs and tabs[-1]

    actions = shops.flow["actions"]
    page.goto(shops.pages[0])
    for url, label in shops.presses():
        tab = rig.until(lambda url=url, label=label: ended() or ready(url, label), f"the time to press {label}")
        if isinstance(tab, list):
            return asked
        tab.get_by_label(label, exact=True).click(no_wait_after=True)
    rig.until(ended, "the purchase to end")
    return asked


def _titles(rig):
    """Asked of the browser, since a page whose form is held answers nothing."""

    async def read():
        browser = await rig.rooms.browser()
        return [target["title"] for target in (await browser.cdp.send("Target.getTargets"))["targetInfos"]]

    return rig.call(read)
