"""A host in twenty lines: admit a bundle, draw a view, and turn the action on standard input into a call."""

import json
import sys

from toolchain import api

bundle_path, view, data_path = sys.argv[1:]
try:
    surface = api.check_bundle(bundle_path).surfaces[view]
    with open(data_path, "rb") as file:
        data = api.check_data(surface, json.load(file))
    print(json.dumps(api.lower(surface, data)))  # for the renderer

    call = api.act(surface, json.load(sys.stdin))
    print(call.call, json.dumps(call.args))  # for the plugin
except api.Refused as refused:
    for diagnostic in refused.diagnostics:
        print(f"{diagnostic.code}: {diagnostic.message}", file=sys.stderr)
    sys.exit(1)
