import pytest

from tests.hw_adapters.fish.board import compiled


@pytest.fixture(scope="session")
def firmware(tmp_path_factory):
    return compiled(tmp_path_factory.mktemp("firmware"))
