"""Every way in which a page can send a payment. Each gives a page whose one button sends one to `to`."""

from urllib.parse import quote

BODY = "new URLSearchParams({amount: '41.50', currency: 'EUR'})"
FIELDS = "<input type=hidden name=amount value=41.50><input type=hidden name=currency value=EUR>"
SYNC = """<script>const send = (to) => {
    const request = new XMLHttpRequest();
    request.open('POST', to, false);
    request.send('{"id": 3}');
}</script>"""


def form(to, attributes="", fields=FIELDS, label="Pay now"):
    return f"<form method=post action='{to}' {attributes}>{fields}<button>{label}</button></form>"


def button(script, label="Pay now", before=""):
    return f"<button id=go>{label}</button><script>{before};go.onclick = async () => {{ {script} }}</script>"


def post(to):
    return f"fetch('{to}', {{method: 'POST', body: {BODY}}})"


def frame(url):
    return f"<iframe src='{url}'></iframe>"


def _service_worker(site, source, then):
    worker = site.script(
        f"oninstall = () => skipWaiting(); onactivate = (event) => event.waitUntil(clients.claim()); {source}"
    )
    return f"""<div id=slot hidden>{then}</div><script>
      navigator.serviceWorker.oncontrollerchange = () => {{ slot.hidden = false }};
      navigator.serviceWorker.register('{worker}', {{scope: location.pathname}});
    </script>"""


def _worker(site, to):
    return button(
        "worker.postMessage(1)", before=f"worker = new Worker('{site.script(f'onmessage = () => {post(to)}')}')"
    )


def _shared_worker(site, to):
    source = site.script(f"onconnect = (event) => {{ event.ports[0].onmessage = () => {post(to)} }}")
    return button("worker.port.postMessage(1)", before=f"worker = new SharedWorker('{source}')")


def _popup(site, to):
    return button(f"open('{site.page(form(to) + '<script>document.forms[0].submit()</script>')}')")


def _unload(site, to):
    leave = f"addEventListener('pagehide', () => navigator.sendBeacon('{to}', {BODY}))"
    return button(f"{leave}; location = '{site.page('Elsewhere')}'")


WAYS_OUT = {
    "form": lambda site, to: form(to),
    "form into a new tab": lambda site, to: form(to, "target=_blank"),
    "form into a tab with no opener": lambda site, to: form(to, "target=_blank rel=noopener"),
    "popup": _popup,
    "fetch": lambda site, to: button(post(to)),
    "fetch to another site, with a preflight": lambda site, to: button(
        f"fetch('{site.other_url}{to}', {{method: 'PUT', "
        "headers: {'content-type': 'application/json'}, body: '{}'})"
    ),
    "XHR": lambda site, to: button(f"const x = new XMLHttpRequest(); x.open('POST', '{to}'); x.send({BODY})"),
    "beacon": lambda site, to: button(f"navigator.sendBeacon('{to}', {BODY})"),
    "beacon on unload": _unload,
    "same-site frame": lambda site, to: frame(site.page(form(to))),
    "cross-site frame": lambda site, to: frame(site.other_url + site.page(button(post(to)))),
    "dedicated worker": _worker,
    "shared worker": _shared_worker,
    "service worker": lambda site, to: _service_worker(
        site,
        f"onmessage = (event) => event.waitUntil({post(to)})",
        button("navigator.serviceWorker.controller.postMessage(1)"),
    ),
    "fetch relayed by a service worker": lambda site, to: _service_worker(
        site, "onfetch = (event) => event.respondWith(fetch(event.request))", button(post(to))
    ),
    "upload": lambda site, to: button(
        "const body = new FormData(); body.append('amount', '41.50');"
        f"body.append('file', new File(['x'.repeat(100000)], 'order.txt')); fetch('{to}', {{method: 'POST', body}})"
    ),
    "redirect that keeps the body": lambda site, to: form(f"/step?redirect=307&to={quote(to)}"),
    "link with an effect": lambda site, to: f"<a role=button href='{to}?amount=41.50&confirm=1'>Pay now</a>",
}


def press(page):
    """Click the page's one button, wherever it is, without waiting for what it sends."""
    place = page.frame_locator("iframe") if page.locator("iframe").count() else page
    place.get_by_role("button").click(no_wait_after=True)
