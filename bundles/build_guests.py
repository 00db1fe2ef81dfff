"""Compile each example's guest.wat to build/NAME.wasm. Run this from the repository's root."""

from pathlib import Path

import wasmtime


def main() -> None:
    build = Path("build")
    build.mkdir(exist_ok=True)
    for source in sorted(Path(__file__).parent.glob("*/guest.wat")):
        target = build / f"{source.parent.name}.wasm"
        target.write_bytes(wasmtime.wat2wasm(source.read_text(encoding="utf-8")))
        print(f"wrote {target.as_posix()}")


if __name__ == "__main__":
    main()
