"""The patches for tests/programs/run apply, pass the proofs, and lose nothing. AECUTE_TEST_ALL=1 tries them all."""
import os
import re
import shutil
from pathlib import Path

from explaining import PROGRAMS, ExplainTest
from support import BUILD, CC

TRIED_EVERY, RUN_EVERY = (1, 8) if os.environ.get("AECUTE_TEST_ALL") else (4, 28)


def essentials(explanation: list[str]) -> tuple[int, int, int]:
    """The axes, the parallel loops, and the claims that are not proved."""
    text = "\n".join(explanation)
    return text.count(" in tiles "), text.count(": parallel"), len(re.findall("as the program runs|promised", text))


class SuggestedPrograms(ExplainTest):
    def check(self, program: Path, run: bool) -> bool:
        source = f"run/{program.name}"
        before = essentials(self.explain(source))
        if not self.apply_suggestions(source):
            return False
        self.assertEqual(essentials(self.explain(source)), before)
        self.execute("gcc", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{BUILD / 'include'}", source)
        if run:
            self.execute(CC, source, "-o", "program")
            self.assertEqual(self.execute("./program").stdout, self.plain_output(str(program)))
        return True

    def test_programs(self) -> None:
        shutil.copytree(PROGRAMS, self.folder, dirs_exist_ok=True)
        programs = list(enumerate(sorted((PROGRAMS / "run").glob("*.c"))))[::TRIED_EVERY]
        patched = 0
        for index, program in programs:
            with self.subTest(program.name):
                patched += self.check(program, run=index % RUN_EVERY == 0)
        self.assertGreater(patched, len(programs) * 3 // 4)
