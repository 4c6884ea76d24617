import shutil
import string
import subprocess
import sys
from datetime import date

import pytest

from handrail_policies.wording import LANGUAGES, LOCALES, Wording, counted, dated, language_of, paragraph
from policies.update_catalogues import source_messages, untranslated, update


def places(text):
    return {name for _, name, _, _ in string.Formatter().parse(text) if name}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_sentence_is_translated_with_the_same_places(language, tmp_path):
    catalogue = update(tmp_path / shutil.copy(LOCALES / f"{language}.po", tmp_path), source_messages())
    assert untranslated(catalogue) == []
    for message in catalogue:
        english, translated = (
            (message.id[-1], message.string[-1]) if message.pluralizable else (message.id, message.string)
        )
        assert not english or places(translated) == places(english), english


def test_plurals_dates_and_spaces_follow_the_language():
    assert [counted("{n} question waits", "{n} questions wait", n).en for n in (1, 2)] == [
        "1 question waits",
        "2 questions wait",
    ]
    assert counted("{n} question waits", "{n} questions wait", 2).say("zh") == "2 个问题待回答"
    assert dated(date(2026, 3, 9), Wording("EEEE d MMMM")).texts == {"en": "Monday 9 March", "zh": "3月9日 周一"}
    assert paragraph(Wording("Saved."), None, Wording("Saved.")).texts == {
        "en": "Saved. Saved.",
        "zh": "已保存。已保存。",
    }


@pytest.mark.parametrize(("locale", "language"), [("zh_CN.UTF-8", "zh"), ("zh-Hans", "zh"), ("C", "en"), ("xx", "en")])
def test_a_locale_finds_its_catalogue(locale, language):
    assert language_of(locale) == language


def test_a_further_language_is_one_file(tmp_path):
    package = shutil.copytree(LOCALES.parent, tmp_path / "handrail_policies")
    (package / "locales/de.po").write_text('msgid "Saved."\nmsgstr "Gespeichert."\n')
    code = "from handrail_policies.wording import Wording as W; print(W('Saved.').say('de_DE'), W('Run').say('de'))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "Gespeichert. Run\n"
