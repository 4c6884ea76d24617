"""Gets short-lived tokens of least scope, under a grant that the person can revoke."""

import json
import secrets
import shlex
from base64 import b64encode
from dataclasses import asdict, dataclass
from urllib.parse import quote_plus, urlencode, urljoin

from authlib.oauth2.rfc6749.parameters import prepare_grant_uri
from authlib.oauth2.rfc7636 import create_s256_code_challenge

from handrail.channels.adapter import Halt, Run, Unavailable
from handrail.channels.callback_listener import CallbackListener
from handrail.channels.keys import API_SECRET, find_grant, find_secret, holder
from handrail.channels.manifest import Api
from handrail.channels.openapi import Scheme
from handrail.channels.transport import NotSent, ReplyLost, check_encrypted, exchange, parsed
from handrail.journal.records import GrantKind
from handrail_policies.actions import Field, State
from handrail_policies.scopes import Scopes, missing, parse_scopes
from handrail_policies.sites import host_of
from handrail_policies.wording import Wording

GRANT_SECONDS = 30 * 86_400
LONGEST_USE_SECONDS = 3600  # of one access token, whatever the site allows

_AUTHORIZE = Wording("Let {agent} use the API of {site}?")
_HOW = Wording("{why}It needs: {scopes}. Agree on the site's own page, in the tab that opened or at this address.")
_GIVE_SECRET = Wording("{why}Give Handrail a token for it with this command, then resume.")
_NOT_AUTHORIZED = Wording("The API was not authorized, so nothing was sent.")
_LACKS = Wording("The site's token lacks {scopes}, so nothing was sent.")
_UNREACHABLE = Wording("The site's token service cannot be reached.")
_DECLINED = Wording("The site's token service answered “{error}”. ")
_NOT_BEARER = Wording("The site issues “{kind}” tokens, and Handrail can use only bearer tokens.")
_NO_REASON = Wording.verbatim("")


@dataclass(frozen=True, slots=True)
class _Token:
    access: str
    refresh: str
    scopes: tuple[str, ...]
    expires_at: float


class Tokens:
    def __init__(self, run: Run, api: Api, server: str) -> None:
        self._run = run
        self._api = api
        self._server = server
        self._grants = run.means.grants
        self._manifest = run.site.manifest
        self._of_client: dict[Scopes, _Token] = {}
        self._declined = _NO_REASON  # why the last token was not issued

    async def header(self, scheme: Scheme, scopes: Scopes, *, fresh: bool = False) -> dict[str, str]:
        """Checks before each call that the grant lives and that its token covers the scopes."""
        token = await self._kept(scheme, scopes, fresh) or await self.authorize(scheme, scopes, self._declined)
        if lacking := missing(frozenset(token.scopes), scopes):
            raise Halt(State.REFUSED, _LACKS.format(scopes=", ".join(lacking)))
        self._run.means.core.redactor.learn(Field(name="access_token", type="password", value=token.access))
        return {scheme.header: f"{scheme.prefix}{token.access}"}

    async def authorize(self, scheme: Scheme, scopes: Scopes, why: Wording = _NO_REASON) -> _Token:
        """Ask the person. Raises Halt if they do not agree."""
        run, self._declined = self._run, _NO_REASON
        headline = _AUTHORIZE.format(agent=run.agent, site=self._manifest.name)
        if earlier := find_grant(self._grants, self._manifest, run.agent, scopes):
            self._grants.revoke(earlier.id)
        if scheme.flow == "authorization_code":
            token = await self._ask_on_site(scheme, scopes, headline, why)
        else:
            command = f"handrail sites secret {shlex.quote(run.site.file.name)}"
            resumed = await run.ask_person(headline, _GIVE_SECRET.format(why=why), to_copy=command)
            token = await self._kept(scheme, scopes, fresh=True) if resumed else None
        if token is None:
            why = self._declined if self._declined.en else why
            raise Halt(State.REFUSED, why.map(str.strip) if why.en else _NOT_AUTHORIZED)
        return token

    async def _kept(self, scheme: Scheme, scopes: Scopes, fresh: bool) -> _Token | None:
        secret = find_secret(self._grants, self._manifest, API_SECRET)
        if scheme.flow == "token":
            # What a token of the person's own making covers, only the site knows.
            return _Token(secret, "", tuple(scopes), 0) if secret else None
        if scheme.flow == "client_credentials":
            return await self._client_token(scheme, scopes, fresh) if secret else None
        grant = find_grant(self._grants, self._manifest, self._run.agent, scopes)
        if grant is None or not (kept := self._grants.use(grant.id)):
            return None
        token = _Token(**json.loads(kept))
        if not fresh and token.expires_at > self._run.means.core.clock():
            return token
        form = {"grant_type": "refresh_token", "refresh_token": token.refresh}
        url = scheme.refresh_url or scheme.token_url
        renewed = await self._fetch(url, form, frozenset(token.scopes)) if token.refresh else None
        if renewed:
            self._grants.renew(grant.id, json.dumps(asdict(renewed)))
        return renewed

    async def _client_token(self, scheme: Scheme, scopes: Scopes, fresh: bool) -> _Token | None:
        token = self._of_client.pop(scopes, None)
        if fresh or token is None or token.expires_at <= self._run.means.core.clock():
            form = {"grant_type": "client_credentials", "scope": " ".join(sorted(scopes))}
            token = await self._fetch(scheme.token_url, {key: value for key, value in form.items() if value}, scopes)
        if token:
            self._of_client[scopes] = token
        return token

    async def _ask_on_site(self, scheme: Scheme, scopes: Scopes, headline: Wording, why: Wording) -> _Token | None:
        """The authorization code flow with PKCE and a loopback redirect, as RFC 8252 has it for desktop apps."""
        run, state, verifier = self._run, secrets.token_urlsafe(24), secrets.token_urlsafe(48)
        page, asked = urljoin(self._server, scheme.authorization_url), sorted({*scopes, *self._api.scopes})
        check_encrypted(page)
        # A path for each token service, so that no site can have another's code delivered to itself (section 8.10).
        bell = CallbackListener(f"/redirect/{host_of(urljoin(self._server, scheme.token_url))}", state)
        await bell.open(self._api.port)
        challenge = {"code_challenge": create_s256_code_challenge(verifier), "code_challenge_method": "S256"}
        url = prepare_grant_uri(page, self._api.client_id, "code", bell.url, asked, state, **challenge)
        try:
            browser = await run.means.browser()
            # The person's own tab, which no agent can see or work.
            tab = await browser.tabs.create(None, {"url": url, "newWindow": True})
            tab.opened_for = run.task.id
            reason = _HOW.format(why=why, scopes=", ".join(asked) or "–")
            await run.ask_person(headline, reason, to_copy=url, until=bell.rung.wait())
            await browser.tabs.close([tab])
        finally:
            bell.close()
        if "code" not in bell.query:
            self._note_declined(bell.query.get("error"))
            return None
        form = {"grant_type": "authorization_code", "code": bell.query["code"], "redirect_uri": bell.url}
        token = await self._fetch(scheme.token_url, form | {"code_verifier": verifier}, frozenset(asked))
        if token:
            self._grants.give(
                holder(self._manifest, run.agent),
                kind=GrantKind.API,
                sites=[self._manifest.url],
                scopes=token.scopes,
                expires_at=run.means.core.clock() + GRANT_SECONDS,
                secret=json.dumps(asdict(token)),
            )
        return token

    async def _fetch(self, path: str, form: dict[str, str], asked: Scopes) -> _Token | None:
        url, client = urljoin(self._server, path), self._api.client_id
        check_encrypted(url)
        headers = {"content-type": "application/x-www-form-urlencoded", "accept": "application/json"}
        if secret := find_secret(self._grants, self._manifest, API_SECRET):
            pair = f"{quote_plus(client)}:{quote_plus(secret)}"
            headers["authorization"] = f"Basic {b64encode(pair.encode()).decode()}"
        else:
            form = form | {"client_id": client}
        try:
            reply = await exchange("POST", url, headers, urlencode(form).encode())
        except (NotSent, ReplyLost):
            raise Unavailable(_UNREACHABLE) from None
        if reply.status >= 500 or reply.status == 429:  # which says nothing against the grant
            raise Unavailable(_UNREACHABLE)
        said = parsed(reply.body)
        said = said if isinstance(said, dict) else {}
        if reply.status != 200 or not isinstance(said.get("access_token"), str):
            self._note_declined(said.get("error") or f"HTTP {reply.status}")
            return None
        if (kind := str(said.get("token_type") or "bearer")).lower() != "bearer":
            raise Halt(State.REFUSED, _NOT_BEARER.format(kind=kind[:40]))
        lasts = str(said.get("expires_in", ""))
        seconds = min(int(lasts), LONGEST_USE_SECONDS) if lasts.isdecimal() else LONGEST_USE_SECONDS
        return _Token(
            said["access_token"],
            str(said.get("refresh_token") or form.get("refresh_token", "")),
            tuple(sorted(parse_scopes(said["scope"]) if said.get("scope") else asked)),
            self._run.means.core.clock() + seconds * 0.9,
        )

    def _note_declined(self, error: object) -> None:
        self._declined = _DECLINED.format(error=str(error)[:60]) if error else _NO_REASON
