"""A bucket in S3-compatible storage. botocore finds the credentials and the endpoint, and signs."""

import os
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO
from urllib.parse import SplitResult

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session
from urllib3.exceptions import HTTPError

from toolchain.tasks.cache.remote.backend import CHUNK_BYTES, IDLE_CONNECTIONS, first_cause


class S3:
    def __init__(self, address: SplitResult, timeout: float) -> None:
        if "@" in address.netloc or address.query:
            raise ValueError("an s3:// address holds only a bucket and a prefix")
        self._bucket = address.netloc
        self._prefix = f"{address.path.rstrip('/')}/".lstrip("/")
        config = Config(
            connect_timeout=timeout,
            read_timeout=timeout,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=IDLE_CONNECTIONS,
            proxies={},
            # Under `auto`, botocore would ask the instance metadata service for the region.
            defaults_mode="standard",  # type: ignore[arg-type]  # The stubs call it a bool.
            # Not every store knows AWS's newer checksums, and Planish verifies what it fetches.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        with _failures("signing in"):
            self._client: Any = session().create_client("s3", config=config)

    def get(self, name: str) -> Generator[bytes, None, None]:
        with _failures("GET"):
            answer = self._client.get_object(Bucket=self._bucket, Key=self._prefix + name)
            with closing(answer["Body"]) as body:
                yield from body.iter_chunks(CHUNK_BYTES)

    def put(self, name: str, body: BinaryIO, size: int) -> None:
        with _failures("PUT"):
            self._client.put_object(
                Bucket=self._bucket, Key=self._prefix + name, Body=body, ContentLength=size
            )


def session() -> Session:
    """Return a session that asks the instance metadata service for credentials only if told to.

    Off EC2 nothing answers at that address, so a run without credentials would wait for it in vain.
    """
    session = Session()
    if os.environ.get("AWS_EC2_METADATA_DISABLED", "").lower() != "false":
        session.get_component("credential_provider").remove("iam-role")
    return session


@contextmanager
def _failures(action: str) -> Iterator[None]:
    """Turn botocore's errors into those of a `Backend`."""
    try:
        yield
    except ClientError as error:
        code = error.response.get("Error", {}).get("Code")
        failure = FileNotFoundError if code == "NoSuchKey" else OSError
        raise failure(f"{action} gave {code}") from None
    except (BotoCoreError, HTTPError, ValueError) as error:
        raise first_cause(error) from None
