"""The extension's files agree with each other and with the app."""

import base64
import hashlib
import json
import re
import runpy

from handrail_extension import EXTENSION_ID, FOLDER

MANIFEST = json.loads((FOLDER / "manifest.json").read_bytes())


def test_generated_types_are_current():
    generated = runpy.run_path(str(FOLDER.parents[1] / "generate_types.py"))["generated_files"]()
    stale = [path.name for path, text in generated.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run extension/generate_types.py"


def test_id_follows_from_the_key():
    digest = hashlib.sha256(base64.b64decode(MANIFEST["key"])).hexdigest()[:32]
    assert "".join(chr(ord("a") + int(digit, 16)) for digit in digest) == EXTENSION_ID


def test_every_permission_is_used():
    source = "".join(file.read_text(encoding="utf-8") for file in FOLDER.rglob("*.js"))
    asked = {name.removesuffix("WithHostAccess") for name in MANIFEST["permissions"]}
    assert asked <= set(re.findall(r"\bchrome\.(\w+)", source))


def test_every_message_is_translated():
    english, chinese = (
        json.loads((FOLDER / "_locales" / name / "messages.json").read_bytes()) for name in ("en", "zh_CN")
    )
    assert english.keys() == chinese.keys()
    assert [name for name in english if english[name] == chinese[name]] == []
