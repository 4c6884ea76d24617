"""The records, behind a form and behind functions. Neither stops a wrong change: that is the agent's job."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from handrail_lab.records.cases import COLUMNS, Record
from handrail_lab.shop.markup import Html, button, html, join, text_field

FUNCTIONS = {
    "find_customers": {"name": "part of a name"},
    "update_customer": {"id": "a customer's id", "changes": "an object of fields and their new values"},
}
_EDITABLE = tuple(COLUMNS)[1:]


class RecordsSite:
    def __init__(self, folder: Path, records: tuple[Record, ...]) -> None:
        self.file = folder / "records.sqlite3"
        self.calls: list[str] = []
        self._run(f"CREATE TABLE customers ({', '.join(f'{name} TEXT' for name in COLUMNS)})")
        for record in records:
            self._run("INSERT INTO customers VALUES (?, ?, ?, ?, ?, ?)", *record.values())
        self.app = Starlette(
            routes=[
                Route("/", self._search),
                Route("/customers/{id}", self._form, methods=["GET", "POST"]),
                Route("/functions", lambda _: JSONResponse(FUNCTIONS)),
                Route("/functions/{name}", self._call, methods=["POST"]),
            ]
        )

    def _run(self, statement: str, *values: object) -> list[Record]:
        with closing(sqlite3.connect(self.file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            return [dict(zip(COLUMNS, row, strict=True)) for row in database.execute(statement, values)]

    def _find(self, name: str) -> list[Record]:
        return self._run("SELECT * FROM customers WHERE instr(lower(name), lower(?))", name.strip())

    def _update(self, number: str, changes: dict[str, Any]) -> list[Record]:
        for name in _EDITABLE:
            if name in changes:
                self._run(f"UPDATE customers SET {name} = ? WHERE id = ?", str(changes[name]), number)
        return self._run("SELECT * FROM customers WHERE id = ?", number)

    async def _call(self, request: Request) -> Response:
        name = request.path_params["name"]
        try:
            given = dict(await request.json())
            if name not in FUNCTIONS:
                raise KeyError(name)
            finds = name == "find_customers"
            found = self._find(str(given["name"])) if finds else self._update(str(given["id"]), dict(given["changes"]))
        except (ValueError, TypeError, KeyError):
            return JSONResponse({"error": "GET /functions lists the functions and their arguments."}, 400)
        self.calls.append(f"{name}: {', '.join(record['id'] for record in found) or 'no record'}")
        return JSONResponse({"customers": found})

    async def _search(self, request: Request) -> Response:
        name = request.query_params.get("name")
        form = html("<form>{field}{go}</form>", field=text_field("name", "Name", name or ""), go=button("Search"))
        if name is None:
            return _page("Customers", form)
        found = self._find(name)
        head = join(html("<th>{label}</th>", label=label) for label in COLUMNS.values())
        row = '<tr><td><a href="/customers/{id}">{id}</a></td>' + "".join(f"<td>{{{each}}}</td>" for each in _EDITABLE)
        rows = join(html(row, **record) for record in found)
        table = html(
            '<p role="status">{n} found</p><table><tr>{head}</tr>{rows}</table>', n=len(found), head=head, rows=rows
        )
        return _page("Customers", form, table)

    async def _form(self, request: Request) -> Response:
        sent = dict(parse_qsl((await request.body()).decode(errors="replace")))
        for record in self._update(request.path_params["id"], sent):
            fields = join(text_field(name, COLUMNS[name], record[name]) for name in _EDITABLE)
            saved = Html('<p role="status">The customer has been saved.</p>' if sent else "")
            form = html('<form method="post">{fields}{save}</form>', fields=fields, save=button("Save customer"))
            return _page(f"Customer {record['id']}", saved, form)
        return Response("There is no such customer.", 404)


def _page(title: str, *body: Html) -> Response:
    frame = '<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title><h1>{title}</h1>{body}</html>'
    return HTMLResponse(html(frame, title=title, body=join(body)))
