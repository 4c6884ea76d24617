"""python -m tests.benchmarks.languages WHEEL...: whether a caption is judged alike in each language.

Each wheel (`pip download --no-deps NAME`) gives its gettext catalogues. A message that could be a button's caption is
judged as one, on a request that says nothing. English is the reference, so this measures agreement, and not truth.
"""

import re
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from io import BytesIO
from zipfile import ZipFile

from babel.messages.mofile import read_mo
from babel.messages.pofile import read_po

from handrail_policies.actions import Action, Control, Risk
from handrail_policies.risk import judge

LANGUAGES = {"zh_hans": "zh-Hans", "zh_cn": "zh-Hans", "zh": "zh-Hans", "zh_hant": "zh-Hant", "zh_tw": "zh-Hant"}
LANGUAGES |= {"pt_br": "pt", "es_es": "es"} | {code: code for code in "de es fr it ja ko nl pt ru".split()}  # noqa: SIM905
_CATALOGUE = re.compile(r".*/(\w+)/LC_MESSAGES/[\w.-]+\.([pm]o)")
_CAPTION = re.compile(r"[A-Z][A-Za-z']*(?: [A-Za-z'-]+){0,3}")
_REPORTS = re.compile(r"ed\b|ing\b|\b(?:is|are|was|no|not|can|cannot|invalid|error)\b", re.IGNORECASE)


def is_high(caption):
    action = Action("POST", "https://site.example/x", control=Control("button", caption), ms_since_click=20)
    return judge(action).risk is Risk.HIGH


def captions(wheels):
    """Each language's (English, translation) pairs."""
    found = defaultdict(set)
    for wheel in map(ZipFile, wheels):
        for name in wheel.namelist():
            if (match := _CATALOGUE.fullmatch(name)) and (language := LANGUAGES.get(match[1].lower())):
                for message in (read_po if match[2] == "po" else read_mo)(BytesIO(wheel.read(name))):
                    english, text = message.id, message.string
                    is_caption = isinstance(english, str) and _CAPTION.fullmatch(english)
                    if is_caption and not _REPORTS.search(english) and text not in ("", english) and not message.fuzzy:
                        found[language].add((english, text))
    return found


def main(wheels):
    with redirect_stdout(None):  # Babel prints a warning for each obsolete entry
        found = captions(wheels)
    print("| Language | High in English | Also high | Harmless in English | Also harmless |\n|---|---|---|---|---|")
    for language, pairs in sorted(found.items()):
        cells = []
        for expected in (True, False):
            agree = [is_high(text) is expected for english, text in pairs if is_high(english) is expected]
            cells += [len(agree), f"{sum(agree) / len(agree):.3f}" if agree else "-"]
        print("|", " | ".join(map(str, [language, *cells])), "|")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
