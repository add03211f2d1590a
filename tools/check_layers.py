"""Check that includes run one way: each folder of src/ uses only those before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def layers() -> list[str]:
    listed = re.search(r"set\(layers (.*)\)", (ROOT / "src/CMakeLists.txt").read_text())
    assert listed is not None
    return [*listed[1].split(), "files"]


def faults() -> Iterator[str]:
    order = layers()
    allowed = {f"src/{layer}": order[: i + 1] for i, layer in enumerate(order)}
    for folder, usable in {**allowed, "include/oddsmith": [], "cli": []}.items():
        for path in sorted((ROOT / folder).rglob("*.[ch]pp")):
            for layer in re.findall(r'^#include "(\w+)/', path.read_text(), re.MULTILINE):
                if layer in order and layer not in usable:
                    yield f"{path.relative_to(ROOT)} may not include from src/{layer}"


if __name__ == "__main__":
    sys.exit("\n".join(faults()) or 0)
