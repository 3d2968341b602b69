#!/usr/bin/env python3
"""Hold drop-in programs for the target cell against their plain builds, big-endian, with 32-bit and 64-bit pointers.

Both are built by Debian's PowerPC cross compilers and run under qemu-user. So are the runtime and the model.
"""
import argparse
import shutil
import struct
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "harness"))
from check_programs import C_FLAGS, PROGRAMS, ROOT, Failure, execute, first_difference, machines

EMULATORS = {"powerpc-linux-gnu": "qemu-ppc", "powerpc64-linux-gnu": "qemu-ppc64"}
INCLUDES = [f"-I{ROOT / folder}" for folder in ("aecute/include", "runtime/include", "runtime/include/aecute/cell")]
FLAGS = [*C_FLAGS, "-ffp-contract=off", "-Wno-psabi", *INCLUDES]
DEFAULT_PATHS = [PROGRAMS / "run", PROGRAMS / "edge", PROGRAMS / "cell" / "edge"]
MFFSCRN, MFFSCRN_MASK, MFFS_RESERVED = 0xFC16048E, 0xFC1E07FF, 0x001FF800


def build_runtime(triple: str, work: Path) -> Path:
    sources = [source for part in ("core", "cell") for source in sorted((ROOT / "runtime" / part).rglob("*.c"))]
    runtime = work / "runtime.o"
    execute([f"{triple}-gcc", *FLAGS, "-O1", "-D_GNU_SOURCE", f"-I{ROOT}", "-r", *sources, "-o", runtime],
            {}).succeeded()
    return runtime


def link(command: list[str | Path], triple: str, executable: Path) -> None:
    """The 32-bit C library's sin, cos and others use mffscrn and mffscrni, of POWER9. Older processors ignore the bits
    that set these apart from mffs, and the library counts on that; qemu 7 traps instead. So those bits are cleared."""
    execute([*command, "-lm", "-o", executable], {}).succeeded()
    if triple != "powerpc-linux-gnu":
        return
    sections = execute([f"{triple}-objdump", "--section-headers", "--section=.text", executable], {}).succeeded().stdout
    _, size, _, _, offset, *_ = sections[sections.index(".text"):].split()
    image, start = bytearray(executable.read_bytes()), int(offset, 16)
    for position, (word,) in enumerate(struct.iter_unpack(">I", image[start:start + int(size, 16)])):
        if word & MFFSCRN_MASK == MFFSCRN:
            struct.pack_into(">I", image, start + 4 * position, word & ~MFFS_RESERVED)
    executable.write_bytes(image)


def check(source: Path, triple: str, build: Path, runtime: Path, work: Path) -> bool:
    """Returns False if the program is not valid C for this machine, such as one that needs __int128."""
    compiler: list[str | Path] = [f"{triple}-gcc", *FLAGS, "-O1", "-static", f"-iquote{source.parent}"]
    if execute([*compiler, "-fsyntax-only", source], {}).status != 0:
        return False
    link([*compiler, source], triple, work / "plain")
    expected = execute([EMULATORS[triple], work / "plain"], {}).succeeded().stdout
    execute([build / "bin" / "aecute-gen", "--target=cell", source, "-o", work / "generated.c", "--", *C_FLAGS,
             f"--target={triple}"], {}).succeeded()
    link([*compiler, work / "generated.c", runtime], triple, work / "generated")
    may_fall_back = "/* may fall back */" in source.read_text(encoding="utf-8", errors="surrogateescape")
    for machine in machines("cell"):
        environment = machine | {"AECUTE_FALLBACK": "quiet" if may_fall_back else "error"}
        outcome = execute([EMULATORS[triple], work / "generated"], environment).succeeded()
        if outcome.stdout != expected:
            raise outcome.failure(first_difference(outcome.stdout, expected))
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder with the tools")
    parser.add_argument("--triple", action="append", choices=EMULATORS, help="default: both")
    parser.add_argument("paths", nargs="*", type=Path, default=DEFAULT_PATHS,
                        help="programs, or folders of them")
    arguments = parser.parse_args()
    sources = [s.resolve() for path in arguments.paths for s in (sorted(path.glob("*.c")) if path.is_dir() else [path])]
    triples = arguments.triple or EMULATORS
    for tool in (tool for triple in triples for tool in (f"{triple}-gcc", EMULATORS[triple])):
        if not shutil.which(tool):
            print(f"{tool} is missing; docs/cell.md names the packages")
            return 77  # ctest shows this as skipped.
    passed = failed = 0
    for triple in triples:
        with tempfile.TemporaryDirectory(prefix="aecute-test-") as folder:
            runtime = build_runtime(triple, Path(folder))
            for source in sources:
                try:
                    if check(source, triple, arguments.build.resolve(), runtime, Path(folder)):
                        passed += 1
                    else:
                        print(f"{source.name} [{triple}]: left out, since the plain program does not compile", flush=True)
                except Failure as failure:
                    failed += 1
                    print(f"{source.name} [{triple}]: {failure}", flush=True)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
