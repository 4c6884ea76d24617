"""The folder of manifests, and which of them an intent means."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from handrail.channels.documents import BadDocument, read_file
from handrail.channels.manifest import Manifest, parse_manifest
from handrail.channels.openapi import MAX_DOCUMENT_BYTES
from handrail.faults import Fault
from handrail.protocol.lenient import fold, nearest
from handrail_policies.saved_text import decode_saved
from handrail_policies.sites import host_of, origin_of

_SUFFIXES = (".yaml", ".yml", ".json")
_OPENAPI = re.compile(r"""\b(?:openapi|swagger)["']?\s*:\s*["']?\d""", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Site:
    manifest: Manifest
    file: Path


@dataclass(frozen=True, slots=True)
class Sites:
    folder: Path
    sites: tuple[Site, ...]
    mistakes: tuple[str, ...]  # one for each file that did not load

    @classmethod
    def read(cls, folder: Path) -> "Sites":
        sites, mistakes = [], {}
        for file in sorted(folder.glob("*")):
            if file.suffix.lower() in _SUFFIXES and not file.name.startswith("."):
                try:
                    if not _is_openapi(data := read_file(file)):
                        sites.append(Site(parse_manifest(data, file.name), file))
                except BadDocument as mistake:
                    mistakes[file] = str(mistake)
        # A long document may say what it is only at its end.
        named = {folder / site.manifest.api.document for site in sites if site.manifest.api}
        others = (said for file, said in mistakes.items() if file not in named and not _ends_as_openapi(file))
        return cls(folder, tuple(sites), tuple(others))

    def named(self, name: str) -> Site:
        """By its name, its file's name, its host or its address. Raises Fault."""
        if "://" in name and (site := self.serving(name)):
            return site
        matches = [site for site in self.sites if fold(name) in _names(site)]
        known = [fold(site.manifest.name) for site in self.sites]
        return self._only(matches, f"is for “{name[:80]}”", nearest(fold(name), known))

    def serving(self, url: str) -> Site | None:
        matches = [site for site in self.sites if origin_of(site.manifest.url) == origin_of(url)]
        return self._only(matches, f"is for {host_of(url)}") if matches else None

    def offering(self, capability: str | None) -> Site:
        """The one site that it can be. A file that did not load might have been another, so that is an error."""
        if self.mistakes:
            raise Fault("\n".join(["The intent names no site, and not every manifest loads.", *self.mistakes]))
        matches = [site for site in self.sites if capability is None or capability in site.manifest.capabilities]
        if capability is None:
            return self._only(matches, "is there")
        known = {name for site in self.sites for name in site.manifest.capabilities}
        return self._only(matches, f"has the capability “{capability}”", nearest(capability, known))

    def _only(self, matches: list[Site], claim: str, hint: str = "") -> Site:
        if len(matches) > 1:
            files = ", ".join(site.file.name for site in matches)
            raise Fault(f"More than one manifest {claim}: {files}. Set the intent's “site” to one of those files.")
        if not matches:
            raise Fault("\n".join([f"No manifest in {self.folder} {claim}. {hint}".strip(), *self.mistakes]))
        return matches[0]


def _is_openapi(data: bytes) -> bool:
    return bool(_OPENAPI.search(decode_saved(data)))


def _ends_as_openapi(file: Path) -> bool:
    try:
        return _is_openapi(read_file(file, MAX_DOCUMENT_BYTES))
    except BadDocument:
        return False


def _names(site: Site) -> set[str]:
    url = site.manifest.url
    return set(map(fold, (site.manifest.name, site.file.name, site.file.stem, host_of(url), urlsplit(url).netloc)))
