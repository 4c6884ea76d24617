"""Says on standard error what is wrong with the browser, the extension, the keyring or the policy."""

import click

from handrail.service import Service
from handrail_desktop.plain_text import printable


class Notices:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._standing: list[str] = []

    def print_new(self) -> None:
        status = self._service.status
        notices = [warning.en for warning in (status.keyring_warning, status.port_warning) if warning]
        if status.policy_problem:
            notices.append(f"{status.policy_problem} The last good policy stays in force.")
        if not status.browser:
            notices.append("The browser has closed. It starts again when an agent connects.")
        elif not status.extension:
            notices.append("The extension is not connected, so requests are judged alone and more strictly.")
        for notice in notices:
            if notice not in self._standing and not self._service.stopping:
                click.echo(printable(notice), err=True)
        self._standing = notices
