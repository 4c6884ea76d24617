"""The frame of the lab's reports: one file, with no script and nothing to fetch."""

from handrail_lab.shop.markup import Html, html, join

_STYLE = Html("""
body { font: 15px/1.5 system-ui, sans-serif; max-width: 64em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse }
th, td { text-align: left; padding: .25em min(1.2em, 2vw) .25em 0; border-bottom: 1px solid #8884 }
th { font-weight: 600 } svg { width: min(200px, 22vw) } img { max-width: 100%; border: 1px solid #8886 }""")
_FRAME = """<!doctype html><html lang="en"><meta charset="utf-8"><meta name="color-scheme" content="light dark">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title><style>{style}</style><h1>{title}</h1>{body}</html>"""


def report_page(title: str, *body: Html) -> str:
    return html(_FRAME, title=title, style=_STYLE, body=join(body))
