from pathlib import Path

import pytest

from tests.driver import planish, save

RECIPE = """
id = "plain"
version = "1.0.0"
metadata = { topics = ["a"], weight = 2.0 }

[[resource]]
path = "assets/"

[[resource]]
path = "assets-b.txt"
kind = "data"
"""


@pytest.fixture
def plain():
    """A bundle with no component, packed with no project. Its source is in `src`."""
    save("src/bundle.toml", RECIPE)
    save("src/assets/a.txt", "one\ntwo\n")
    save("src/assets/é 日本.bin", bytes(range(256)) * 1024)
    save("src/assets-b.txt", "")
    assert planish("bundle", "pack", "src").status == 0
    return Path("dist/plain-1.0.0")


@pytest.fixture
def demo():
    """The working directory is the project that `init` writes."""
    assert planish("init", ".").status == 0
