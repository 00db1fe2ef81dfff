"""Choose the backend that `PLANISH_REMOTE_CACHE` names. Only that one's library is imported."""

from collections.abc import Mapping
from importlib.util import find_spec
from urllib.parse import urlsplit

from toolchain.tasks.cache.remote.backend import Backend


def open_backend(environ: Mapping[str, str], timeout: float) -> Backend:
    """Return the backend, or raise `ValueError` in words that quote no part of the address."""
    try:
        address = urlsplit(environ["PLANISH_REMOTE_CACHE"].strip())
        _ = address.port
    except ValueError:
        # Python's own message quotes the supposed port, which may be the start of a password.
        raise ValueError("its address is not a URL; percent-encode any password in it") from None
    if address.scheme not in ("http", "https", "s3") or not address.hostname:
        raise ValueError("its address must start with http://, https:// or s3://")
    if address.scheme == "s3":
        if not find_spec("botocore"):
            raise ValueError("an s3:// address needs botocore; run `pip install 'planish[s3]'`")
        from toolchain.tasks.cache.remote.s3 import S3

        return S3(address, timeout)
    from toolchain.tasks.cache.remote.http import Http

    return Http(address, environ.get("PLANISH_REMOTE_CACHE_TOKEN", "").strip(), timeout)
