import itertools
import os

import pytest

from handrail_lab.shop import PracticeShop
from tests.support.rig import Rig
from tests.support.site import Site

_numbers = itertools.count(1)


@pytest.fixture(scope="module")
def site():
    with Site() as site, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDRAIL_BROWSER_ARGS", f"{os.environ['HANDRAIL_BROWSER_ARGS']} {site.trust_flag}")
        yield site


@pytest.fixture(scope="module")
def shared_rig(site, tmp_path_factory):
    with Rig(tmp_path_factory.mktemp("home")) as rig:
        yield rig


@pytest.fixture
def rig(shared_rig):
    yield shared_rig
    shared_rig.reset()


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture
def page(rig, playwright):
    with rig.agent(playwright=playwright) as page:
        yield page


@pytest.fixture
def to():
    """A path that pays, and that no other test has used."""
    return f"/orders/n{next(_numbers)}/pay"


@pytest.fixture
def shop(tmp_path):
    with PracticeShop(tmp_path / "shop", captcha=False) as shop:
        yield shop
