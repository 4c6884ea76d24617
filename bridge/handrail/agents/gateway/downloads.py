"""Files that an agent's tabs download go to a folder for its task, and into its timeline."""

import contextlib
import itertools
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from handrail.browser.devtools.cdp import Cdp, Json
from handrail.browser.watch.tabs import Owner, Tab, Tabs
from handrail.journal.records import StepKind
from handrail.supervisor.tasks import Task
from handrail.supervisor.timeline import Timeline
from handrail_policies.wording import Wording

_DOWNLOADED = Wording("Downloaded “{name}”")
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]')


@dataclass(frozen=True, slots=True)
class _Download:
    owner: Owner | None
    task: Task | None
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Watcher:
    tell: Callable[[str, Json], None]
    folder: Path | None  # where its tool expects each file, under the download's id


class Downloads:
    """The browser has one setting for all the tabs of a context, so files arrive in one folder and are moved on."""

    def __init__(self, cdp: Cdp, tabs: Tabs, timeline: Timeline, folder: Path) -> None:
        self.watchers: dict[Owner, Watcher] = {}
        self._cdp = cdp
        self._tabs = tabs
        self._timeline = timeline
        self._folder = folder
        self._incoming = folder / "incoming"
        self._running: dict[str, _Download] = {}
        cdp.on("Browser.downloadWillBegin", self._on_begin)
        cdp.on("Browser.downloadProgress", self._on_progress)

    def take_over(self, context: str) -> None:
        for folder in (self._folder, self._incoming):
            folder.mkdir(mode=0o700, exist_ok=True)
        behaviour = {"behavior": "allowAndName", "downloadPath": str(self._incoming), "eventsEnabled": True}
        self._cdp.post("Browser.setDownloadBehavior", behaviour | ({"browserContextId": context} if context else {}))

    def is_of(self, owner: Owner, guid: object) -> bool:
        return any(key == guid and download.owner is owner for key, download in self._running.items())

    def _on_begin(self, params: Json, _: str) -> None:
        tab = self._tabs.known_source(params["frameId"])
        owner = tab.owner if isinstance(tab, Tab) else None
        name = _UNSAFE.sub("_", params["suggestedFilename"]).strip(". ") or "download"
        self._running[params["guid"]] = _Download(owner, owner.task if owner else None, name, params["url"])
        if owner and (watcher := self.watchers.get(owner)):
            watcher.tell("Browser.downloadWillBegin", params)

    def _on_progress(self, params: Json, _: str) -> None:
        guid = params["guid"]
        download = self._running.get(guid) if params["state"] == "inProgress" else self._running.pop(guid, None)
        if download is None:
            return
        watcher = self.watchers.get(download.owner) if download.owner else None
        if params["state"] == "completed":
            kept = self._keep(self._incoming / guid, download)
            params = params | {"filePath": str(kept)}
            if watcher and watcher.folder:
                with contextlib.suppress(OSError):
                    _lend(kept, watcher.folder / guid)
        if watcher:
            watcher.tell("Browser.downloadProgress", params)

    def _keep(self, arrived: Path, download: _Download) -> Path:
        folder = self._folder / download.task.id if download.task else platformdirs.user_downloads_path()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        named = folder / download.name
        numbered = (named.with_stem(f"{named.stem} ({n})") for n in itertools.count(2))
        kept = next(path for path in itertools.chain([named], numbered) if not path.exists())
        shutil.move(arrived, kept)
        kept.chmod(0o600)
        if download.task:
            url = download.url if download.url.startswith("http") else ""
            sentence = _DOWNLOADED.format(name=download.name)
            self._timeline.note(download.task, StepKind.DOWNLOAD, sentence, url=url, result=str(kept))
        return kept


def _lend(file: Path, to: Path) -> None:
    to.parent.mkdir(parents=True, exist_ok=True)
    try:
        to.hardlink_to(file)
    except OSError:
        shutil.copyfile(file, to)
