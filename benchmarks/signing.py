"""`planish bundle verify` beside PyPI's `model-signing`, on the same files with the same P-256 key.

The peer runs in two ways. One hashes with SHA-256, as Planish must. The other hashes with BLAKE3,
which only its Python API offers. It cannot look into a zip, so it verifies that as one file, in shards
that keep every core busy.
"""

import random
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import Comparison, Work, peak_megabytes, process
from toolchain.base import files

# model-signing does not start without the last two, which it does not declare.
PEER = ["model-signing==1.1.1", "certifi", "pyOpenSSL"]
RECIPE = 'id = "bench"\nversion = "1.0.0"\n[[resource]]\npath = "files/"\n'
BUNDLE = "dist/bench-1.0.0"
# Each has the number of files, their size, and the speed-up that we aim for.
SHAPES = {
    "1,000 files of 1 MiB": (1000, files.MIB, 2),
    "4 files of 250 MiB": (4, 250 * files.MIB, 2),
    "20,000 files of 2 KiB": (20_000, 2048, 4),
}

BY_FILE = "use_file_serialization()"
IN_SHARDS = "use_shard_serialization(shard_size=64 << 20)"
BLAKE3 = "use_file_serialization(hashing_algorithm='blake3')"
SIGN = """
from model_signing import hashing, signing
signer = signing.Config().use_elliptic_key_signer(private_key="k.key")
signer.set_hashing_config(hashing.Config().{hashing}).sign("{path}", "{signature}")
"""
VERIFY = """
from model_signing import hashing, verifying
verifier = verifying.Config().use_elliptic_key_verifier(public_key="k.pub")
verifier.set_hashing_config(hashing.Config().{hashing}).verify("{path}", "{signature}")
"""
# No verifier in Python can do less: it starts, and reads and hashes each file, with a process for each core.
# In a zip it must also compute each member's CRC. This one finds the members by their own headers alone.
FLOOR = """
import hashlib, os, struct, sys
buffer = memoryview(bytearray(1 << 18))
def in_folder(top):
    return [os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names]
def hash_file(path):
    descriptor, digest = os.open(path, os.O_RDONLY), hashlib.sha256()
    while size := os.readv(descriptor, [buffer]):
        digest.update(buffer[:size])
    os.close(descriptor)
def in_zip(end=0):
    while (header := os.pread(archive, 30, end)).startswith(b"PK\\3\\4"):
        size, name, extra = struct.unpack("<18xI4xHH", header)
        start = end + 30 + name + extra
        yield start, (end := start + size)
def hash_member(span):
    digest, checksum = hashlib.sha256(), 0
    for offset in range(*span, len(buffer)):
        chunk = buffer[: span[1] - offset]
        os.preadv(archive, [chunk], offset)
        digest.update(chunk)
        checksum = crc32(chunk, checksum)
if os.path.isdir(sys.argv[1]):
    items, work = sorted(in_folder(sys.argv[1])), hash_file
else:
    from zlib_ng.zlib_ng import crc32
    archive = os.open(sys.argv[1], os.O_RDONLY)
    items, work = list(in_zip()), hash_member
cores = len(os.sched_getaffinity(0))
core = next((core for core in range(1, cores) if not os.fork()), 0)
for item in items[core::cores]:
    work(item)
for _ in range(0 if core else cores - 1):
    os.wait()
os._exit(0)
"""


def comparisons(scratch: Path) -> Iterator[Comparison]:
    python = peers.from_pypi("model_signing", *PEER).with_name("python")
    process("planish", "bundle", "keygen", "k", cwd=scratch)()
    for shape, (count, size, target) in SHAPES.items():
        _pack(scratch, count, size)
        for form, path in (("a folder", BUNDLE), ("a zip", f"{BUNDLE}.zip")):
            process("planish", "bundle", "sign", path, "--key", "k.key", cwd=scratch)()
            ours = ["planish", "bundle", "verify", path, "--key", "k.pub"]
            sha256 = BY_FILE if path == BUNDLE else IN_SHARDS
            theirs = {
                "model-signing, SHA-256": _peer(python, scratch, path, sha256, "sha256.sig"),
                "model-signing, BLAKE3": _peer(python, scratch, path, BLAKE3, "blake3.sig"),
            }
            job = f"`bundle verify`, {form} of {shape}, in {peak_megabytes(ours, scratch)} MB"
            yield Comparison(job, _offline(scratch, *ours), theirs, target, rounds=5)
            floor = _offline(scratch, sys.executable, "-c", FLOOR, path)
            yield Comparison(f"the floor for {form} of {shape}", floor, theirs, None, rounds=5)
        shutil.rmtree(scratch / "dist")


def _pack(scratch: Path, count: int, size: int) -> None:
    rng = random.Random(count)
    files.write(scratch / "source/bundle.toml", RECIPE.encode())
    for number in range(count):
        files.write(scratch / f"source/files/{number // 100}/{number}.bin", rng.randbytes(size))
    process("planish", "bundle", "pack", "source", cwd=scratch)()
    shutil.rmtree(scratch / "source")


def _peer(python: Path, scratch: Path, path: str, hashing: str, signature: str) -> Work:
    """Sign with the peer, and give its verification."""
    settings = {"hashing": hashing, "path": path, "signature": signature}
    _offline(scratch, python, "-c", SIGN.format_map(settings))()
    return _offline(scratch, python, "-c", VERIFY.format_map(settings))


def _offline(scratch: Path, *command: str | Path) -> Work:
    return process("unshare", "--net", *command, cwd=scratch)
