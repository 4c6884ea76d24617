import pytest

from tests.support.watched import WatchedBrowser


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    browser = WatchedBrowser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(shared_browser):
    yield shared_browser
    shared_browser.tidy()
