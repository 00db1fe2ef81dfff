"""The value rules can be implemented from their page: a reading in JavaScript gives the same answers."""

import json
import subprocess

from tests.driver import REPOSITORY, needs


def test_the_javascript_reading_agrees_on_every_value_case():
    cases = json.loads((REPOSITORY / "conformance/values.json").read_bytes())
    questions = [{"type": case.pop("type"), "json": case.pop("json")} for case in cases]
    command = [needs("node"), REPOSITORY / "tests/js/values.mjs"]
    done = subprocess.run(command, input=json.dumps(questions).encode(), stdout=subprocess.PIPE, check=True)
    answers = json.loads(done.stdout)
    assert len(cases) > 100
    assert [{"name": case["name"], **answer} for case, answer in zip(cases, answers, strict=True)] == cases
