"""Check A2UI messages in the real client, which runs in Node.

docs/guides/host/client.md shows these names in use.
"""

from toolchain.a2ui.client.messages import Payload, load_messages
from toolchain.a2ui.client.player import Played, play

__all__ = ["Payload", "Played", "load_messages", "play"]
