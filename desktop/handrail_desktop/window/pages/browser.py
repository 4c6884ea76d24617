"""Supervising an agent that lives in the person's own browser."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from handrail_desktop.extension_help import STEPS, write_zip
from handrail_desktop.window.context import WindowContext, open_folder
from handrail_desktop.window.feed import News
from handrail_desktop.window.kit.controls import Button, Text
from handrail_desktop.window.kit.language import joined, say
from handrail_desktop.window.kit.panels import STRETCH, Banner, card, row
from handrail_desktop.window.pages.page import Page
from handrail_extension import FOLDER
from handrail_policies.wording import Wording

_ABOUT = Wording(
    "For an agent that works inside your everyday Chrome, Chromium or Edge. Only the tabs that you hand over are read.",
    "适用于在你日常使用的 Chrome、Chromium 或 Edge 中工作的智能体。只有你交出的标签页才会被读取。",
)
_WEAKER = (
    Wording(
        "The agent has all your sign-ins, and can use tabs that are not supervised.",
        "智能体拥有你的全部登录状态，也能使用未受监督的标签页。",
    ),
    Wording(
        "A pause blocks the tab's writes, yours too. It cannot stop the agent's clicks.",
        "暂停会拦截该标签页的写入请求（包括你自己的），但无法阻止智能体点击。",
    ),
    Wording(
        "If a connection drops, the browser may send an approved request again by itself.",
        "连接中断时，浏览器可能会自行重发已批准的请求。",
    ),
    Wording(
        "A link that acts at once is not held when it opens a new tab. "
        "Reloading or removing the extension ends all guarding.",
        "在新标签页中打开且立即生效的链接不会被拦下。重新加载或移除扩展会使所有保护失效。",
    ),
    Wording(
        "Undo runs in Handrail's browser, so it may ask you to sign in there.",
        "撤销在 Handrail 的浏览器中进行，可能需要你在那里登录。",
    ),
)
_ZIP = Wording("Save as a zip…", "保存为 zip…")
_CONNECTED, _NONE = (
    Wording("Your browser is connected.", "你的浏览器已连接。"),
    Wording("No browser is connected.", "没有已连接的浏览器。"),
)
_NO_PORT = Wording(
    "Other programs use the ports on which the extension looks for Handrail.",
    "扩展用于查找 Handrail 的端口已被其他程序占用。",
)


class BrowserPage(Page):
    name = "browser"
    title = Wording("Your browser", "你的浏览器")
    icon = "globe"

    def __init__(self, context: WindowContext) -> None:
        super().__init__(context)
        self._state = Banner()
        steps = (Text(joined(f"{n}.", step, by=" ")) for n, step in enumerate(STEPS, 1))
        show = Button(Wording("Open the extension's folder", "打开扩展文件夹"), partial(open_folder, FOLDER))
        buttons = row(show, Button(_ZIP, self._save_zip), STRETCH)
        self.lay_out(
            _ABOUT,
            self._state,
            card(Wording("Set it up", "设置方法"), *steps, Text(str(FOLDER), "quiet").selectable(), buttons),
            card(
                Wording("It is weaker than Handrail's own browser", "它的保护弱于 Handrail 自带的浏览器"),
                *map(Text, _WEAKER),
            ),
        )

    def refresh(self) -> None:
        everyday = self.context.service.everyday
        if everyday.browsers:
            self._state.set(_CONNECTED, "good")
        elif everyday.problem or not (everyday.port or self.context.starting):
            self._state.set(everyday.problem or _NO_PORT, "caution")
        else:
            self._state.set(_NONE, "quiet")

    def take(self, news: News) -> None:
        self.refresh()

    def _save_zip(self) -> None:
        if chosen := QFileDialog.getSaveFileName(self, say(_ZIP), "handrail-extension.zip", "Zip (*.zip)")[0]:
            self.context.in_background(partial(write_zip, Path(chosen)))
