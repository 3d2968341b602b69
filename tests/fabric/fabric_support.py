"""What the tests of generated programs on the fabric share."""
from pathlib import Path
from typing import Any

from support import CC, ToolTest

TESTS = Path(__file__).resolve().parents[1]
PROGRAMS = TESTS / "programs"
Report = dict[str, dict[str, Any]]


class FabricCase(ToolTest):
    def build(self, source: str | Path, *flags: str) -> None:
        self.execute(CC, "--target=fabric", "-O2", *flags, source, "-lm", "-o", "program", status=0)
        self.execute("gcc", "-O1", "-ffp-contract=off", f"-I{CC.parents[1] / 'include'}", source, "-lm", "-o", "plain")

    def checked(self, *arguments: str, **environment: str) -> Report:
        """The report of a run that prints what the plain build does."""
        actual = self.execute("./program", *arguments, status=0, AECUTE_REPORT="report.json", **environment)
        self.assertEqual(actual.stdout, self.execute("./plain", *arguments).stdout)
        return self.last_report()
