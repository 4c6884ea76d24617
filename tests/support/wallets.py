"""Wallet items for tests. The numbers are published test numbers."""

from datetime import date

from handrail.wallet import read_item

NUMBER, CVC, EXPIRY = "4242424242424242", "737", "11/39"
PASSWORD = 'tide & "Lamp" 9/ü'


def a_card(name="Everyday", number=NUMBER, cvc=CVC, expiry=EXPIRY):
    given = {"name": name, "kind": "card", "number": number, "expiry": expiry, "cvc": cvc, "holder": "A Reader"}
    return read_item(given, date.today())


def a_password(site, name="Shop", password=PASSWORD, username="reader@example.test"):
    given = {"name": name, "kind": "password", "site": site, "username": username, "password": password}
    return read_item(given, date.today())
