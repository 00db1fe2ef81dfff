"""Build the named example guests as build/NAME.wasm in the working directory.

With no name, build every guest of the project there.
"""

import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.resources import files
from pathlib import Path

import wasmtime

REPOSITORY = Path(__file__).resolve().parent.parent
SOURCES = {
    path.parent.name: path
    for project in (REPOSITORY, REPOSITORY / "examples/tracker")
    for path in sorted(project.glob("bundles/*/guest.*"))
    if path.suffix in (".py", ".wat")
}
WHOLE_WORLD = """
package local:build;

world whole {{
  include bearpunch:{name}/{name}@0.1.0;
  import planish:host/events@0.1.0;
  import planish:host/logging@0.1.0;
}}
"""


def main(names: list[str]) -> None:
    if unknown := [name for name in names if name not in SOURCES]:
        sys.exit(f"there is no guest `{unknown[0]}`; the choices are {', '.join(SOURCES)}")
    Path("build").mkdir(exist_ok=True)
    for name in names or [name for name in SOURCES if Path("bundles", name).is_dir()]:
        source, target = SOURCES[name], Path("build", f"{name}.wasm")
        if source.suffix == ".py":
            componentize(source, target)
        else:
            target.write_bytes(wasmtime.wat2wasm(source.read_text(encoding="utf-8")))
        print(f"wrote {target.as_posix()}")


def componentize(source: Path, target: Path) -> None:
    """Build for the guest's world with the host's imports added, in a folder that takes the litter."""
    name = target.stem
    program = Path(sysconfig.get_path("scripts"), "componentize-py")
    with tempfile.TemporaryDirectory() as folder:
        wit = Path(folder, "wit")
        shutil.copytree(source.parent / "wit/deps", wit / "deps")
        shutil.copy(source.parent / f"wit/{name}.wit", wit / "deps")
        shutil.copy(files("toolchain.rehearsal") / "host.wit", wit / "deps")
        shutil.copy(source, folder)
        (wit / "whole.wit").write_text(WHOLE_WORLD.format(name=name), "utf-8")
        subprocess.run(
            [program, "-q", "-d", wit, "componentize", "guest", "-p", folder, "-o", target], check=True
        )


if __name__ == "__main__":
    main(sys.argv[1:])
