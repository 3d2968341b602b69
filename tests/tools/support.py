"""What the tests of the tools share. AECUTE_BUILD names the build folder."""
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("AECUTE_BUILD", Path(__file__).resolve().parents[2] / "build"))
GEN = BUILD / "bin" / "aecute-gen"
CC = BUILD / "bin" / "aecute-cc"
COMPARE = BUILD / "bin" / "aecute-compare"
COMPILERS = ["gcc", "clang-19"]
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]

SCALE = """#include <aecute.h>
void scale(int n, const int *in, int *out)
{
    AE_KERNEL(scale)
    for (int i = 0; i < n; i++)
        out[i] = 3 * in[i];
}
"""

MAIN = """#include <stdio.h>
void scale(int n, const int *in, int *out);
int main(void)
{
    int in[3] = {1, 2, 3}, out[3];
    scale(3, in, out);
    printf("%d\\n", out[2]);
    return 0;
}
"""

Completed = subprocess.CompletedProcess[str]


class ToolTest(unittest.TestCase):
    """Each test runs in an empty folder, with a folder of its own for temporaries."""

    patience = 120  # seconds for one command

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.temporaries = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        self.assertEqual(list(self.temporaries.iterdir()), [])

    def write(self, name: str, text: str) -> str:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return name

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def files(self) -> set[str]:
        return {path.name for path in self.folder.iterdir()}

    def execute(self, *command: str | Path, status: int = 0, stdin: str = "", **environment: str) -> Completed:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AECUTE_")}
        inherited |= {"TMPDIR": str(self.temporaries), "OMP_WAIT_POLICY": "passive"}
        done = subprocess.run(command, cwd=self.folder, env=inherited | environment, capture_output=True, input=stdin,
                              encoding="utf-8", errors="surrogateescape", timeout=self.patience, check=False)
        self.assertEqual(done.returncode, status, f"{command}: {done.stdout[-2000:]}{done.stderr}")
        return done

    def assert_one_error(self, text: str, *command: str | Path, **environment: str) -> None:
        lines = self.execute(*command, status=1, **environment).stderr.splitlines()
        self.assertEqual(len(lines), 1, lines)
        self.assertIn("error: ", lines[0])
        self.assertIn(text, lines[0])

    def plain_output(self, source: str, *flags: str) -> str:
        self.execute("gcc", "-ffp-contract=off", f"-I{BUILD / 'include'}", source, *flags, "-lm", "-o", "plain")
        return self.execute("./plain").stdout

    def assert_like_plain(self, source: str, *flags: str, compiler: str = "gcc") -> None:
        self.execute(CC, f"--cc={compiler}", *STRICT, *flags, source, "-o", "program")
        self.assertEqual(self.execute("./program", AECUTE_FALLBACK="error").stdout, self.plain_output(source, *flags))

    def report(self, *command: str, **environment: str) -> dict[str, dict[str, Any]]:
        self.execute(*command, status=0, AECUTE_REPORT="report.json", **environment)
        return self.last_report()

    def last_report(self) -> dict[str, dict[str, Any]]:
        return {kernel["name"]: kernel for kernel in json.loads(self.read("report.json"))["kernels"]}
