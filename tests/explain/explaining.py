"""What the tests of --explain and --suggest share."""
import subprocess
from pathlib import Path

from support import GEN, ToolTest

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"


def kernel(parameters: str, statement: str, before: str = "") -> str:
    return f"#include <aecute.h>\n{before}\nvoid f({parameters})\n{{\n    AE_KERNEL(f)\n    {statement}\n}}\n"


class ExplainTest(ToolTest):
    def explain(self, source: str | Path) -> list[str]:
        """The lines, with single spaces between their words."""
        return [" ".join(line.split()) for line in self.execute(GEN, "--explain", source).stdout.splitlines()]

    def apply_suggestions(self, source: str, *command: str) -> bool:
        """Returns whether there were any. Text mode would hide what becomes of carriage returns."""
        done = subprocess.run([GEN, "--suggest", source], cwd=self.folder, capture_output=True, timeout=120,
                              check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        if done.stdout:
            (self.folder / "suggested.patch").write_bytes(done.stdout)
            self.execute(*(command or ("patch", "-p0", "--binary", "--fuzz=0", "--batch", "-i")), "suggested.patch")
        return bool(done.stdout)
