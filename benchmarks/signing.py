"""`planish bundle verify` beside PyPI's `model-signing`, on the same files with the same P-256 key."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import Comparison, peak_megabytes, process
from toolchain.base import files

# model-signing does not start without the last two, which it does not declare.
PEER = ["model-signing==1.1.1", "certifi", "pyOpenSSL"]
RECIPE = 'id = "bench"\nversion = "1.0.0"\n[[resource]]\npath = "files/"\n'


def comparisons(scratch: Path) -> Iterator[Comparison]:
    peer = peers.from_pypi("model_signing", *PEER)
    process("planish", "bundle", "keygen", "k", cwd=scratch)()
    rng = random.Random(1)
    for job, count, size, target in (
        ("1,000 files of 1 MiB", 1000, 1 << 20, 2),
        ("20,000 files of 2 KiB", 20_000, 2048, 4),
    ):
        files.write(scratch / "source/bundle.toml", RECIPE.encode())
        for number in range(count):
            files.write(scratch / f"source/files/{number // 100}/{number}.bin", rng.randbytes(size))
        bundle, theirs = "dist/bench-1.0.0", ["--signature", "peer.sig"]
        process("planish", "bundle", "pack", "source", cwd=scratch)()
        process("planish", "bundle", "sign", bundle, "--key", "k.key", cwd=scratch)()
        process(peer, "sign", "key", bundle, "--private_key", "k.key", *theirs, cwd=scratch)()
        ours = ["planish", "bundle", "verify", bundle, "--key", "k.pub"]
        yield Comparison(
            f"`bundle verify`, {job}, in {peak_megabytes(ours, scratch)} MB",
            process(*ours, cwd=scratch),
            {
                "model-signing": process(
                    peer, "verify", "key", bundle, "--public_key", "k.pub", *theirs, cwd=scratch
                )
            },
            target,
            rounds=5,
        )
        for folder in ("source", "dist"):
            shutil.rmtree(scratch / folder)
