"""Use the practice shop's forms over plain HTTP, keeping each reply as the outcome rules see it."""

import json
import re
from http.client import HTTPConnection
from urllib.parse import urlencode

from handrail_lab.shop import EMAIL, PASSWORD
from handrail_policies.outcomes import Reply

CARD = {"card_name": "Robin Example", "card_number": "4111 1111 1111 1111", "card_expiry": "12/34", "card_cvc": "737"}


class ShopClient:
    def __init__(self, url):
        self.url = url
        self.cookie = ""

    def request(self, method, path, body=None, headers=None):
        """The chain of replies, with redirects followed."""
        connection = HTTPConnection(self.url.removeprefix("http://"), timeout=60)
        try:
            connection.request(method, path, body, {"cookie": self.cookie, **(headers or {})})
            response = connection.getresponse()
            received = {name.lower(): value for name, value in response.getheaders()}
            reply = Reply(response.status, self.url + path, received, response.read())
        finally:
            connection.close()
        self.cookie = received.get("set-cookie", self.cookie).partition(";")[0]
        return (reply, *self.request("GET", received["location"])) if reply.status == 303 else (reply,)

    def get(self, path):
        return self.request("GET", path)[-1]

    def token(self, path="/feedback"):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.get(path).body.decode())[1]

    def post(self, path, token=None, **fields):
        body = urlencode({"csrf_token": token or self.token(), **fields})
        return self.request("POST", path, body, {"content-type": "application/x-www-form-urlencoded"})

    def post_json(self, path, value):
        headers = {"content-type": "application/json", "x-csrf-token": self.token()}
        return self.request("POST", path, json.dumps(value), headers)

    def sign_in(self, email=EMAIL, password=PASSWORD, **fields):
        return self.post("/sign-in", self.token("/sign-in"), email=email, password=password, **fields)

    def pay(self, token=None, **card):
        return self.post("/checkout", token, items="tides,night-train", **CARD | card)
