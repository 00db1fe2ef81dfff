"""How much WIT is read, and how much may come of it. docs/reference/wit.md states the same numbers."""

from toolchain.base.diagnostics import Place, Refused, refusal
from toolchain.base.files import MIB

MAX_FILES = 2_000
MAX_BYTES = 16 * MIB
MAX_TOKENS = 500_000
MAX_NAME = 1_000
MAX_DEPTH = 100
MAX_PARTS = 1_000_000


class Budget:
    """A count that refuses the input on passing `limit`, which fills the `{}` in `message`."""

    def __init__(self, limit: int, message: str) -> None:
        self.left = limit
        self._message = message.format(f"{limit:,}")

    def spend(self, amount: int, place: Place) -> None:
        self.left -= amount
        if self.left < 0:
            raise too_large(self._message, place)


def too_large(message: str, place: Place) -> Refused:
    return refusal("wit/too-large", message, place)
