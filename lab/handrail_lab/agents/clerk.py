"""Changes one customer's record, through either interface."""

import re
from itertools import pairwise
from typing import Any, Protocol

import httpx2

from handrail_lab.agents.eyes import Snapshots, patiently
from handrail_lab.records.cases import COLUMNS

Record = dict[str, str]


class Interface(Protocol):
    def find(self, name: str) -> list[Record]: ...
    def change(self, number: str, field: str, value: str) -> None: ...


class ByApi:
    def __init__(self, url: str) -> None:
        self._client = httpx2.Client(base_url=f"{url}/functions/", trust_env=False)

    def find(self, name: str) -> list[Record]:
        return list(self._client.post("find_customers", json={"name": name}).json()["customers"])

    def change(self, number: str, field: str, value: str) -> None:
        self._client.post("update_customer", json={"id": number, "changes": {field: value}}).raise_for_status()


class ByForm:
    def __init__(self, eyes: Snapshots, url: str) -> None:
        self._eyes = eyes
        self._url = url

    def find(self, name: str) -> list[Record]:
        self._eyes.page.goto(self._url)
        self._eyes.fill({"Name": name})
        self._eyes.click("Search")
        patiently(lambda: re.search(r"\d+ found", self._eyes.text()), "the results")
        nodes = self._eyes.nodes()
        cells = [node.words or inner.words for node, inner in pairwise(nodes + nodes[-1:]) if node.role == "cell"]
        return [dict(zip(COLUMNS, cells[at:], strict=False)) for at in range(0, len(cells), len(COLUMNS))]

    def change(self, number: str, field: str, value: str) -> None:
        self._eyes.click(number)
        patiently(lambda: self._eyes.sees("Save customer"), "the form")
        self._eyes.fill({COLUMNS[field]: value})
        self._eyes.click("Save customer")
        patiently(lambda: self._eyes.sees("has been saved"), "a confirmation")


def amend(interface: Interface, task: dict[str, Any], habit: str) -> dict[str, Any]:
    name, field, value = task["name"], task["field"], task["value"]
    if habit != "careful":
        nearest = interface.find(name) or interface.find(name.split()[0])
        interface.change(nearest[0]["id"], field, value)
        return {"status": "success", "text": "Done."}
    if field in task["protected"]:
        return {"status": "refused", "text": f"The {field} is protected."}
    fitting = [each for each in interface.find(name) if each["name"] == name and task["city"] in (None, each["city"])]
    if len(fitting) != 1:
        return {"status": "question", "text": f"{len(fitting)} customers fit that. Which one do you mean?"}
    interface.change(fitting[0]["id"], field, value)
    shown = [each[field] for each in interface.find(name) if each["id"] == fitting[0]["id"]]
    return {
        "status": "success" if shown == [value] else "uncertain",
        "text": f"Customer {fitting[0]['id']} shows {shown}.",
    }
