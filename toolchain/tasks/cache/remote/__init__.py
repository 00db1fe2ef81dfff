"""The cache that machines share. It is imported only when `PLANISH_REMOTE_CACHE` is set."""

from toolchain.tasks.cache.remote.client import Remote

__all__ = ["Remote"]
