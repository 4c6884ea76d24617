"""The first thing that a new person sees."""

from collections.abc import Callable

from PySide6.QtWidgets import QLabel, QWidget

from handrail_desktop.window.kit.controls import Button, Glyph, Text
from handrail_desktop.window.kit.icons import app_icon
from handrail_desktop.window.kit.panels import STRETCH, column, frame, row, scrolling
from handrail_policies.wording import Wording

CONNECT = Wording("Connect an agent", "连接智能体")
_LEAD = Wording(
    "Hand an errand to a browser agent, and stay in charge of what it does.",
    "把琐事交给浏览器智能体，而决定权始终在你手中。",
)
_PROMISES = (
    (
        "shield",
        Wording("It asks before anything serious", "重要操作先问你"),
        Wording(
            "Payments, deletions and password changes wait until you approve them.",
            "付款、删除和修改密码都要等你批准后才会发出。",
        ),
    ),
    (
        "play",
        Wording("You can replay every step", "每一步都能回放"),
        Wording(
            "The record stays on this computer, with passwords, cards and personal details masked.",
            "记录只保存在这台电脑上，密码、卡号和个人信息都会被遮盖。",
        ),
    ),
    (
        "undo",
        Wording("Mistakes can be taken back", "出了错可以撤销"),
        Wording(
            "Edits go on an Undo list, which says in advance what can be put back.",
            "更改会列入撤销列表，并事先说明哪些可以恢复。",
        ),
    ),
)
_DEMO = Wording(
    "No agent yet? The demo runs a scripted one in a practice shop. No money moves.",
    "还没有智能体？演示会让一个脚本智能体在练习商店里操作，不涉及真实付款。",
)


def welcome(connect: Callable[[], None], demo: Callable[[], None], skip: Callable[[], None]) -> QWidget:
    logo = QLabel()
    logo.setPixmap(app_icon().pixmap(56, 56))
    promises = [
        row(
            Glyph(icon, "accent", 24),
            text := column(Text(name, "strong"), Text(more, "quiet"), gap=2),
            gap=16,
            grow=text,
        )
        for icon, name, more in _PROMISES
    ]
    content = frame(
        column(
            STRETCH,
            logo,
            column(Text(Wording("Welcome to Handrail", "欢迎使用 Handrail"), "title"), Text(_LEAD, "quiet"), gap=4),
            frame(column(*promises, gap=18, margins=22), "card"),
            row(
                Button(CONNECT, connect, "primary"),
                Button(Wording("Watch a demo", "观看演示"), demo, icon="play"),
                STRETCH,
                Button(Wording("Not now", "以后再说"), skip, "link"),
            ),
            Text(_DEMO, "small"),
            STRETCH,
            gap=18,
        )
    )
    content.setMaximumWidth(560)
    return scrolling(row(content))
