#!/usr/bin/env python3
"""Hold the tools against drop-in programs. A program's folder says what must happen:

  run/      the output of the plain build, with the arguments 1, 2 and none
  edge/     the output of the plain build, with no argument
  refused/  exit status 1, no output file, and at each line marked /* refused: text */ an error with that text
  stops/    it builds, then stops with a non-zero status and the text of its /* stops: text */ on stderr

Kernels must run on the target unless the file says /* may fall back */. /* not on fabric */ leaves that target out.
With /* opencl has its own math */ the output may differ there, and AECUTE_VERIFY=1 must instead find each stage's
results within rounding of the original loop's.
In stops/, /* with verify */ sets AECUTE_VERIFY=1.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs"
TIME_LIMIT_SECONDS = 240
C_FLAGS = ["-std=c11", "-pthread"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
OCLGRIND = ["oclgrind", "--data-races", "--uniform-writes", "--check-api"]
OCLGRIND_SIZE = "9"  # It interprets, so programs that take a size get a small one.
AWKWARD_TILES = ["1x1x1", "3x7x2", "5x33x3"]
INSTRUCTION_SETS = {"avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}, "avx2": {"avx2", "fma"}}
DIAGNOSTIC = re.compile(r"^(?:(\S.*?):(\d+):\d+: )?(error|note): (.*)$", re.MULTILINE)
SANITIZER_REPORT = re.compile(r"runtime error:|ERROR: \w+Sanitizer|^\tKernel: |^Oclgrind - |OCLGRIND FATAL", re.MULTILINE)

Environment = dict[str, str]


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Configuration:
    target: str
    compiler: str
    flags: Sequence[str]
    runner: Sequence[str] = ()  # What the program is started through.


CONFIGURATIONS = {
    "gcc": Configuration("cpu", "gcc", ["-O2"]),
    "clang": Configuration("cpu", "clang-19", ["-O2"]),
    "sanitize": Configuration("cpu", "gcc", ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]),
    "fabric": Configuration("fabric", "gcc", ["-O2"]),
    "cell": Configuration("cell", "gcc", ["-O1"]),
    "cell-sanitize": Configuration("cell", "gcc", ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]),
    "opencl": Configuration("opencl", "gcc", ["-O2"]),
    "oclgrind": Configuration("opencl", "gcc", ["-O2"], OCLGRIND),
}


@dataclass(frozen=True)
class Outcome:
    command: str  # As a shell would take it, so that a failure can be repeated.
    status: int
    stdout: str
    stderr: str

    def failure(self, reason: str) -> Failure:
        return Failure(f"{reason}\n  $ {self.command}\n{self.stderr[:3000]}".rstrip())

    def succeeded(self) -> "Outcome":
        if self.status != 0:
            raise self.failure(f"exit status {self.status}")
        return self


def execute(command: Sequence[str | Path], environment: Environment) -> Outcome:
    words = [str(word) for word in command]
    text = shlex.join([f"{name}={value}" for name, value in environment.items()] + words)
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("AECUTE_")}
    # Tests run side by side, and a thread that spins would take the core of the one it waits for.
    inherited["OMP_WAIT_POLICY"] = "passive"
    # PoCL would compile a kernel again for each size of work-group.
    inherited["POCL_WORK_GROUP_SPECIALIZATION"] = "0"
    try:
        done = subprocess.run(words, env=inherited | environment, timeout=TIME_LIMIT_SECONDS, stdin=subprocess.DEVNULL,
                              capture_output=True, encoding="utf-8", errors="surrogateescape", check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(f"{error}\n  $ {text}") from error
    outcome = Outcome(text, done.returncode, done.stdout, done.stderr)
    if SANITIZER_REPORT.search(outcome.stderr):
        raise outcome.failure("a sanitizer found a fault")
    return outcome


def instruction_sets() -> list[str]:
    features = set(Path("/proc/cpuinfo").read_text().split())
    return [name for name, needed in INSTRUCTION_SETS.items() if needed <= features] + ["baseline"]


def machines(target: str) -> list[Environment]:
    """The machines that one build must serve. The first is what a user gets by default."""
    if target == "opencl":
        return [{}, {"AECUTE_OPENCL_SHAPE": "group"}, {"AECUTE_OPENCL_SHAPE": "single"}]
    if target == "cell":
        return [{}, {"AECUTE_SPES": "1", "AECUTE_CELL_SEED": "1"}, {"AECUTE_SPES": "6", "AECUTE_CELL_SEED": "2"},
                {"AECUTE_CELL_CACHE_ONLY": "1", "AECUTE_CELL_SEED": "3"},
                {"AECUTE_CELL_TINY_WINDOWS": "1", "AECUTE_SPES": "3", "AECUTE_CELL_SEED": "4"}]
    if target == "fabric":
        return [{}, {"AECUTE_FABRIC": "3x5"}, {"AECUTE_FABRIC": "4x3", "AECUTE_FABRIC_DEPTH": "1"}]
    return [{}, *({"AECUTE_CPU": name, "OMP_NUM_THREADS": threads} for name in instruction_sets() for threads in "12")]


def variations(target: str, kernels: Sequence[str]) -> Iterator[Environment]:
    """Every setting other than the default that must leave a result as it is."""
    yield from machines(target)[1:]
    if target == "opencl":
        for machine, tile in zip(machines(target), ["3x7x2", "5x33x3", "3x7x2"]):
            yield machine | {"AECUTE_TILE": ",".join(f"{name}:{tile}" for name in kernels)}
    if target == "cell":
        for machine, tile in zip(machines(target), ["3x7x2", "5x33x3", "5x33x3", "3x7x2", "5x33x3"]):
            yield machine | {"AECUTE_TILE": ",".join(f"{name}:{tile}" for name in kernels)}
    if target == "cpu":
        for tile in AWKWARD_TILES:
            yield {"AECUTE_TILE": ",".join(f"{name}:{tile}" for name in kernels), "OMP_NUM_THREADS": "2",
                   "AECUTE_THREADS": "all"}
            yield {"AECUTE_TILE": ",".join(f"{name}:{tile}" for name in kernels), "OMP_NUM_THREADS": "2",
                   "AECUTE_THREADS": "all", "AECUTE_TIME_TILING": "always"}
        yield {"AECUTE_THREADS": "all", "OMP_NUM_THREADS": "3"}
        yield {"AECUTE_VERIFY": "1"}


def first_difference(actual: str, expected: str) -> str:
    for number, (got, wanted) in enumerate(zip_longest(actual.splitlines(), expected.splitlines()), 1):
        if got != wanted:
            return f"line {number} of the output is {got!r}; the plain build prints {wanted!r}"
    return "the output's line endings differ from the plain build's"


def errors_by_line(stderr: str, source: Path) -> dict[int, str]:
    """The messages of each line's errors and their notes. Quoted source is left out: it holds the marker's own text."""
    messages: dict[int, str] = {}
    line = 0
    for file, number, kind, message in DIAGNOSTIC.findall(stderr):
        if kind == "error":
            line = int(number) if Path(file).name == source.name else 0
        messages[line] = messages.get(line, "") + message + "\n"
    return messages


class Program:
    """One drop-in file, with a folder for what is built from it."""

    def __init__(self, source: Path, build: Path, work: Path) -> None:
        self.source = source
        self.build = build
        self.work = work
        self.kind = source.parent.name
        self.text = source.read_text(encoding="utf-8", errors="surrogateescape")
        self.may_fall_back = "/* may fall back */" in self.text
        self.configuration = CONFIGURATIONS["gcc"]  # That is being checked.
        self.plain_outputs: dict[tuple[str, ...], str] = {}

    def takes(self, name: str) -> bool:
        configuration = CONFIGURATIONS[name]
        if configuration.target == "fabric" and "/* not on fabric */" in self.text:
            return False
        return self.kind != "refused" or name != "clang"  # A refusal reaches no compiler.

    def check(self, name: str) -> None:
        checks = {"run": self.check_result, "edge": self.check_result, "refused": self.check_refusal,
                  "stops": self.check_stop}
        if self.kind not in checks:
            raise Failure(f"the file must lie in a folder named {', '.join(checks)}")
        self.configuration = CONFIGURATIONS[name]
        checks[self.kind](name)

    def compile(self, name: str) -> Path:
        configuration = CONFIGURATIONS[name]
        executable = self.work / name
        # Installing clang's own <omp.h> would remove that of every other clang.
        openmp_header = f"-idirafter{self.build / 'include' / 'aecute-openmp'}"
        execute([self.build / "bin" / "aecute-cc", f"--target={configuration.target}", *C_FLAGS, *configuration.flags,
                 *WARNINGS, openmp_header, self.source, "-lm", "-o", executable],
                {"AECUTE_CC": configuration.compiler}).succeeded()
        return executable

    def plain_output(self, arguments: tuple[str, ...]) -> str:
        plain = self.work / "plain"
        if not self.plain_outputs:
            execute(["gcc", *C_FLAGS, "-O2", "-ffp-contract=off", f"-I{ROOT / 'aecute' / 'include'}", self.source,
                     "-lm", "-o", plain], {}).succeeded()
        if arguments not in self.plain_outputs:
            self.plain_outputs[arguments] = execute([plain, *arguments], {}).succeeded().stdout
        return self.plain_outputs[arguments]

    def launch(self, executable: Path, arguments: tuple[str, ...], environment: Environment) -> Outcome:
        fallback = {"AECUTE_FALLBACK": "quiet" if self.may_fall_back else "error"}
        return execute([*self.configuration.runner, executable, *arguments], fallback | environment)

    def compare(self, executable: Path, arguments: tuple[str, ...], environment: Environment) -> None:
        if self.configuration.target == "opencl" and "/* opencl has its own math */" in self.text:
            self.launch(executable, arguments, environment | {"AECUTE_VERIFY": "1"}).succeeded()
            return
        expected = self.plain_output(arguments)
        outcome = self.launch(executable, arguments, environment).succeeded()
        if outcome.stdout != expected:
            raise outcome.failure(first_difference(outcome.stdout, expected))

    def check_report(self, report: Path, target: str) -> list[str]:
        """Returns the names of the kernels."""
        kernels = json.loads(report.read_text(encoding="utf-8"))["kernels"] if report.exists() else []
        if not kernels:
            raise Failure("the report names no kernel")
        if not self.may_fall_back:
            for kernel in kernels:
                if kernel["target"] != target or not kernel["launches"] or kernel["fallbacks"]:
                    raise Failure(f"the report does not show a kernel running on {target}: {kernel}")
            if target in ("fabric", "cell") and not all(any(k[field] for k in kernels) for field in ("cycles", "bytes_in")):
                raise Failure(f"the report shows no cycles or no data on {target}")
        return sorted({kernel["name"] for kernel in kernels})

    def check_result(self, name: str) -> None:
        target = CONFIGURATIONS[name].target
        executable = self.compile(name)
        report = self.work / f"{name}.json"
        if self.configuration.runner:
            for environment in machines(target)[1:]:
                self.compare(executable, (OCLGRIND_SIZE,), environment)
            return
        for argument in ("1", "2") if self.kind == "run" else ():
            for environment in machines(target) if target == "opencl" else [{}]:
                self.compare(executable, (argument,), environment)
        self.compare(executable, (), {"AECUTE_REPORT": str(report)})
        for environment in variations(target, self.check_report(report, target)):
            self.compare(executable, (), environment)

    def check_stop(self, name: str) -> None:
        texts = re.findall(r"/\* stops: (.+?) \*/", self.text)
        if not texts:
            raise Failure("the file has no /* stops: text */")
        executable = self.compile(name)
        # A false promise shows only against the original loop.
        verify = {"AECUTE_VERIFY": "1"} if "/* with verify */" in self.text else {}
        for environment in machines(CONFIGURATIONS[name].target):
            outcome = self.launch(executable, (), environment | verify)
            if outcome.status == 0:
                raise outcome.failure("the program did not stop")
            for text in texts:
                if text not in outcome.stderr:
                    raise outcome.failure(f"stderr lacks {text!r}")

    def check_refusal(self, name: str) -> None:
        marks = [(number, text) for number, line in enumerate(self.text.split("\n"), 1)
                 for text in re.findall(r"/\* refused: (.+?) \*/", line)]
        if not marks:
            raise Failure("the file has no /* refused: text */")
        folder = self.work / name
        folder.mkdir()
        outcome = execute([self.build / "bin" / "aecute-gen", f"--target={CONFIGURATIONS[name].target}", self.source,
                           "-o", folder / "out.c"], {})
        if outcome.status != 1:
            raise outcome.failure(f"exit status {outcome.status}, not 1")
        if any(folder.iterdir()):
            raise outcome.failure("a file was written")
        errors = errors_by_line(outcome.stderr, self.source)
        for number, text in marks:
            if text not in errors.get(number, ""):
                raise outcome.failure(f"line {number} has no error with {text!r}")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("-c", "--configuration", action="append", choices=CONFIGURATIONS, help="default: all")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build folder with the tools")
    parser.add_argument("--keep", action="store_true", help="keep what was built for a program that fails")
    parser.add_argument("paths", nargs="*", type=Path, default=[PROGRAMS], help="programs, or folders of them")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    for path in arguments.paths:
        if not path.exists():
            sys.exit(f"{path}: no such file or folder")
    sources = [source.resolve() for path in arguments.paths
               for source in (sorted(path.rglob("*.c")) if path.is_dir() else [path])]
    passed = failed = 0
    for source in sources:
        program = Program(source, arguments.build.resolve(), Path(tempfile.mkdtemp(prefix="aecute-test-")))
        failed_before = failed
        for name in arguments.configuration or CONFIGURATIONS:
            try:
                if program.takes(name):
                    program.check(name)
                    passed += 1
            except Failure as failure:
                failed += 1
                print(f"{program.kind}/{source.name} [{name}]: {failure}", flush=True)
        if not arguments.keep or failed == failed_before:
            shutil.rmtree(program.work)
    print(f"{passed} passed, {failed} failed")
    return 1 if failed else 0 if passed else 77  # ctest shows 77 as skipped.


if __name__ == "__main__":
    sys.exit(main())
