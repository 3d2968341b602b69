#!/usr/bin/env python3
"""Check that every kernel of the corpus that has parallel work uses all eight SPEs once its size is large enough.

Each program's size is doubled until the report shows that, and its output is then compared with the plain build's.
"""
import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from check_programs import PROGRAMS, ROOT, Failure, Program

SPES = 8
MOST_CYCLES = 2_000_000_000  # Of work, after which a program is not tried at a larger size.

# The kernels whose iterations must run in order, and why.
IN_ORDER = {
    "by_levels": "a vertex is visited only if no earlier edge has reached it",
    "by_queue": "the same, and the queue grows as it is read",
    "automaton": "each state follows from the last",
    "welford": "each mean follows from the last",
    "solve": "each row needs those before it, and its floating-point sum keeps its order",
    "coordinates": "floating-point sums into places that data decides keep their order",
    "finite_elements": "the same",
    "lennard_jones": "each pair adds to the forces of both particles, in order",
    "page_rank": "one floating-point sum runs through all the pages",
    "knapsack_row": "the row is updated in place, and an element is read before a later iteration overwrites it",
    "leaking": "its rows run in order, and its program's other kernels allow no size at which one row has work for all",
}
# Programs whose memory does not grow with their size.
FIXED_SIZE = {"vector_fenced"}


def is_spread(kernel: dict[str, Any]) -> bool:
    """A batch of a few long iterations can do no better than one on each SPE."""
    is_short_batch = kernel.get("space") == [kernel.get("spes")] and kernel["spes"] > 1
    return kernel.get("spes") == SPES or is_short_batch or kernel["name"] in IN_ORDER


def check(program: Program) -> None:
    executable, report = program.compile("cell"), program.work / "report.json"
    size = 64
    while True:
        program.compare(executable, (str(size),), {"AECUTE_REPORT": str(report)})
        kernels = json.loads(report.read_text(encoding="utf-8"))["kernels"]
        idle = {k["name"]: k.get("spes", 0) for k in kernels if not is_spread(k)}
        if not idle:
            return
        if sum(kernel.get("work_cycles", 0) for kernel in kernels) > MOST_CYCLES or size >= 1 << 20:
            raise Failure(f"at size {size} these kernels use too few SPEs: {idle}")
        size *= 2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder with the tools")
    parser.add_argument("names", nargs="*", help="programs of tests/programs/run, without .c; default: all")
    arguments = parser.parse_args()
    sources = [PROGRAMS / "run" / f"{name}.c" for name in arguments.names] or [
        source for source in sorted((PROGRAMS / "run").glob("*.c")) if source.stem not in FIXED_SIZE]
    failed = 0
    for source in sources:
        with tempfile.TemporaryDirectory(prefix="aecute-test-") as folder:
            try:
                check(Program(source, arguments.build.resolve(), Path(folder)))
            except Failure as failure:
                failed += 1
                print(f"{source.name}: {failure}", flush=True)
    print(f"{len(sources) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
