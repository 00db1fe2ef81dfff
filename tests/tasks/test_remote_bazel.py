"""The remote cache against a stand-in for bazel-remote with its default settings.

The stand-in makes the checks that bazel-remote's source makes, and reads with Google's protobuf library.
"""

import random
import re
from hashlib import sha256

import pytest
from google.protobuf import descriptor_pb2, message_factory
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from tests.tasks.driver import only
from tests.tasks.remotes import FETCHED, body_of, outcome, reply, serving
from toolchain.tasks.cache.remote.action_result import ActionResult, decode_action_result

# The part of the remote execution API that is used: each field's name, number and type.
MESSAGES = {
    "Digest": [("hash", 1, "TYPE_STRING"), ("size_bytes", 2, "TYPE_INT64")],
    "OutputFile": [("path", 1, "TYPE_STRING"), ("digest", 2, "Digest")],
    "Metadata": [("worker", 1, "TYPE_STRING")],
    "ActionResult": [
        ("output_files", 2, "OutputFile"),
        ("stdout_raw", 5, "TYPE_BYTES"),
        ("execution_metadata", 9, "Metadata"),
    ],
}


def official_action_result():
    file = descriptor_pb2.FileDescriptorProto(name="result.proto", syntax="proto3")
    for message, fields in MESSAGES.items():
        described = file.message_type.add(name=message)
        for name, number, kind in fields:
            typed = {"type_name": kind} if kind in MESSAGES else {"type": kind}
            label = "LABEL_REPEATED" if name == "output_files" else "LABEL_OPTIONAL"
            described.field.add(name=name, number=number, label=label, **typed)
    return message_factory.GetMessages([file])["ActionResult"]


Official = official_action_result()


class BazelRemote:
    def __init__(self):
        self.results = {}
        self.blobs = {sha256(b"").hexdigest(): b""}

    def __call__(self, request):
        # An instance name may come first, and by default it is ignored.
        kind, key = re.fullmatch("/(?:.*/)?(ac|cas)/([0-9a-f]{64})", request.path).groups()
        if request.command == "PUT":
            put = self.put_result if kind == "ac" else self.put_blob
            reply(request, 200 if put(key, body_of(request)) else 400)
        elif (content := self.result(key) if kind == "ac" else self.blobs.get(key)) is None:
            reply(request, 404, b"Not found\n")
        else:
            reply(request, 200, content)

    def put_blob(self, digest, content):
        if valid := sha256(content).hexdigest() == digest:
            self.blobs[digest] = content
        return valid

    def put_result(self, key, content):
        try:
            result = Official.FromString(content)
        except DecodeError:
            return False
        for file in result.output_files:
            if not (re.match("[^/]", file.path) and re.fullmatch("[0-9a-f]{64}", file.digest.hash)):
                return False
        result.execution_metadata.worker = "127.0.0.1"
        self.results[key] = result
        return not UnknownFieldSet(result)

    def result(self, key):
        """A result is served only while each of its files is there, with the size that it states."""
        if (result := self.results.get(key)) is None:
            return None
        for file in result.output_files:
            blob = self.blobs.get(file.digest.hash)
            if blob is None or len(blob) != file.digest.size_bytes:
                return None
        return result.SerializeToString()


@pytest.mark.parametrize("content", ["", "one", "x" * 200_000], ids=["empty", "small", "large"])
def test_another_machine_hits(machine, content):
    with serving(BazelRemote(), "HTTP/1.1") as url:
        assert outcome(machine(f"{url}/team", write=True, content=content)) == ("ran", [])
        assert only(machine(f"{url}/team", content=content)) == FETCHED


@pytest.mark.parametrize("dropped", [b"one", b"?\nmade\n"], ids=["output", "log"])
def test_a_dropped_blob_is_a_miss_with_no_warning(machine, dropped):
    server = BazelRemote()
    with serving(server) as url:
        machine(url, write=True)
        del server.blobs[sha256(dropped).hexdigest()]
        assert outcome(machine(url, write=True)) == ("ran", [])
        assert only(machine(url)) == FETCHED


def test_the_encoding_agrees_with_the_protobuf_library():
    chance = random.Random(1)
    for length in (0, 1, 127, 128, 16383, 16384):
        sizes = {chance.randbytes(32).hex(): size for size in (0, length, chance.getrandbits(33))}
        ours = ActionResult(chance.randbytes(length), sizes)
        theirs = Official.FromString(ours.encode())
        assert theirs.stdout_raw == ours.entry
        assert {file.digest.hash: file.digest.size_bytes for file in theirs.output_files} == sizes
        assert decode_action_result(theirs.SerializeToString()) == ours


@pytest.mark.parametrize("content", [b"\x2a", b"\x2a\x05abc", b"\x2f\x00", b"\xff" * 11, b"\x12\x01\x12"])
def test_a_damaged_message_is_refused(content):
    assert decode_action_result(content) is None
