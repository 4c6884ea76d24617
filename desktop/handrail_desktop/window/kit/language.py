"""The person's language, and the only ways in which text is handed to Qt."""

import html
import re
from datetime import date, datetime

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from handrail_desktop.plain_text import printable
from handrail_policies.wording import Wording

Words = Wording | str  # a str is outside text, and is never translated

LONGEST_TEXT = 4000
_LONG_RUN = re.compile(r"[^\s\u2e80-\u9fff\uff00-\uffef]{25,}")
_BREAK_AFTER = re.compile(r"[/.&?=_-]|[^/.&?=_-]{16}")
_NO_MARKUP = str.maketrans("<>&", "‹›＆")
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"

_language = "en"


def current() -> str:
    return _language


def choose(choice: str) -> None:
    """`en` or `zh`. Anything else follows the system."""
    global _language
    if choice not in ("en", "zh"):
        choice = "zh" if QLocale.system().uiLanguages()[0].startswith("zh") else "en"
    _language = choice
    app = QCoreApplication.instance()
    assert app is not None
    # Qt's own words: the file dialog and the menus of text fields.
    translator = app.findChild(QTranslator) or QTranslator(app)
    app.removeTranslator(translator)
    if choice == "zh" and translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)):
        app.installTranslator(translator)


def say(words: Words) -> str:
    """One line, of bounded length, with whatever could reorder or hide text spelt out."""
    return printable(_bounded(words))


def say_wrapped(words: Words) -> str:
    """Keeps line breaks, and lets a long address wrap, where Qt would cut off its end."""
    text = "\n".join(map(printable, _bounded(words).splitlines()))
    return _LONG_RUN.sub(lambda run: _BREAK_AFTER.sub("\\g<0>\u200b", run[0]), re.sub("\n{3,}", "\n\n", text))


def tooltip(words: Words) -> str:
    """Qt guesses whether a tooltip is HTML, so it is always given as HTML, escaped."""
    text = say_wrapped(words)[:1000]
    return f'<p style="white-space:pre-wrap">{html.escape(text)}</p>' if text else ""


def notification(words: Words) -> str:
    """Some desktops read markup in notifications, and others would show the escapes."""
    return say(words)[:300].translate(_NO_MARKUP)


def wording(words: Words) -> Wording:
    return words if isinstance(words, Wording) else Wording.verbatim(words)


def joined(*parts: Words | None, by: Words = "  ·  ") -> Wording:
    said, glue = [wording(part) for part in parts if part], wording(by)
    return Wording(glue.en.join(part.en for part in said), glue.zh.join(part.zh for part in said))


def counted(count: int, one: str, many: str, zh: str) -> Wording:
    """Each form has `{n}` where the number goes."""
    return Wording(one if count == 1 else many, zh).format(n=count)


def day(moment: float) -> Wording:
    then, today = date.fromtimestamp(moment), date.today()
    near = {0: Wording("Today", "今天"), 1: Wording("Yesterday", "昨天"), -1: Wording("Tomorrow", "明天")}
    if (today - then).days in near:
        return near[(today - then).days]
    month, weekday = _MONTHS.split()[then.month - 1], _WEEKDAYS.split()[then.weekday()]
    if then.year != today.year:
        return Wording(f"{then.day} {month} {then.year}", f"{then.year}年{then.month}月{then.day}日")
    return Wording(f"{weekday} {then.day} {month}", f"{then.month}月{then.day}日 周{'一二三四五六日'[then.weekday()]}")


def clock(moment: float, *, seconds: bool = False) -> str:
    return datetime.fromtimestamp(moment).strftime("%H:%M:%S" if seconds else "%H:%M")


def when(moment: float) -> Wording:
    return joined(day(moment), clock(moment), by=Wording(", ", " "))


def duration(seconds: float) -> Wording:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return Wording(f"{hours} h {minutes} min", f"{hours} 小时 {minutes} 分")
    if minutes:
        return Wording(f"{minutes} min {rest} s", f"{minutes} 分 {rest} 秒")
    return Wording(f"{rest} s", f"{rest} 秒")


def _bounded(words: Words) -> str:
    text = wording(words).say(_language)
    return text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…"
