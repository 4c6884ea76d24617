import pytest

from tests.support.simulated import Simulated


@pytest.fixture
def world(tmp_path):
    world = Simulated(tmp_path)
    yield world
    world.close()


@pytest.fixture
def task(world):
    return world.task()
