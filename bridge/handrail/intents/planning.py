"""Finds an intent's site, and checks it against the manifest before anything runs."""

from handrail.channels.documents import BadDocument
from handrail.channels.manifest import Manifest
from handrail.channels.sites import Site, Sites
from handrail.protocol.intent import Errand
from handrail.protocol.lenient import nearest
from handrail_policies.sites import host_of


def site_for(errand: Errand, sites: Sites) -> Site:
    """Raises Fault."""
    pages = (step.text("url") for step in errand.steps if step.action == "goto_page")
    url = next((page for page in pages if not page.startswith("/")), "")
    if errand.site:
        site = sites.named(errand.site)
    elif url and not sites.mistakes:
        site = sites.serving(url) or Site(Manifest(name=host_of(url)[:80], url=url), sites.folder / "(none)")
    else:
        site = sites.named(url) if url else sites.offering(errand.capability)
    _check(errand, site, sites)
    return site


def _check(errand: Errand, site: Site, sites: Sites) -> None:
    manifest = site.manifest
    for step in errand.steps:
        if (state := step.expected_state) and state not in manifest.states:
            hint = (
                nearest(state, manifest.states) if site in sites.sites else f"Put a manifest for it in {sites.folder}."
            )
            raise BadDocument(f"The step “{step.id}” expects the state “{state}”, unknown for {manifest.name}. {hint}")
    if errand.capability:
        capability = manifest.capabilities.get(errand.capability)
        if capability is None:
            hint = nearest(errand.capability, manifest.capabilities)
            raise BadDocument(f"{manifest.name} has no capability “{errand.capability}”. {hint}")
        for name in errand.input:
            if name not in capability.fields:
                raise BadDocument(f"{errand.capability} has no field “{name}”. {nearest(name, capability.fields)}")
        if capability.fields and not errand.input:
            raise BadDocument(f"{errand.capability} needs an input. {nearest('', capability.fields)}")
