"""Brings each catalogue in `locales/` up to date with the source. An empty `LANGUAGE.po` starts a new one."""

from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.extract import extract_from_dir
from babel.messages.frontend import parse_keywords
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parent.parent
SOURCES = ("policies", "bridge", "desktop", "lab")
KEYWORDS = parse_keywords(["Wording:1,1t", "Wording:1,2c,2t", "counted:1,2"])


def source_messages() -> Catalog:
    found = Catalog()
    for folder in SOURCES:
        for _, _, text, _, sense in extract_from_dir(ROOT / folder, keywords=KEYWORDS):
            found.add(text, context=sense)
    return found


def update(path: Path, source: Catalog) -> Catalog:
    with path.open("rb") as file:
        catalogue = read_po(file, locale=path.stem)
    catalogue.update(source, no_fuzzy_matching=True, update_creation_date=False)
    for message in catalogue:
        message.flags.clear()
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, no_location=True, sort_output=True, ignore_obsolete=True)
    return catalogue


def untranslated(catalogue: Catalog) -> list[object]:
    return [message.id for message in catalogue if not all(message.string or [""])]


if __name__ == "__main__":
    for path in sorted((ROOT / "policies/handrail_policies/locales").glob("*.po")):
        print(f"{path.name}: {len(untranslated(update(path, source_messages())))} to translate")
