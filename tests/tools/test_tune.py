"""aecute-gen --tune, on Cell, whose modelled cycles do not depend on the machine."""
import re

from support import CC, GEN, ToolTest

PROGRAM = """#include <aecute.h>
#include <stdlib.h>
float a[96][96], b[96][96];
int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    AE_KERNEL(turn)
    for (int y = 0; y < n; y++)
        for (int x = 0; x < n; x++) {
            %s
            b[y][x] = a[x][y] * SCALE;
        }
    return 0;
}
"""


class Tune(ToolTest):
    def tune(self, annotations: str) -> str:
        done = self.execute(GEN, "--tune", "--target=cell", self.write("p.c", PROGRAM % annotations), "-DSCALE=2", "--", "96")
        self.assertRegex(done.stderr, r"run 2: turn:\d+x\d+")
        return done.stdout

    def cycles(self, annotations: str, **environment: str) -> int:
        self.execute(CC, "--target=cell", "-O2", "-DSCALE=2", self.write("p.c", PROGRAM % annotations), "-o", "p")
        return int(self.report("./p", "96", **environment)["turn"]["cycles"])

    def test_its_advice_gives_the_cost_that_it_claims(self) -> None:
        poor = "AE_SPACE(y, x); AE_TILE(1, 4);"
        advice = re.fullmatch(r"turn: ([\d,]+) modelled cycles with tiles of \w+, against ([\d,]+) .*\n"
                              r"  p.c:9: at the top of this loop's body: (AE_TILE.*)\n.*\nAECUTE_TILE=(.*)\n", self.tune(poor))
        assert advice
        best, usual = (int(advice[group].replace(",", "")) for group in (1, 2))
        self.assertLess(2 * best, usual)
        self.assertEqual((self.cycles(poor), self.cycles(poor, AECUTE_TILE=advice[4])), (usual, best))
        self.assertEqual(self.cycles("AE_SPACE(y, x); " + advice[3]), best)

    def test_a_loop_without_a_space_is_given_one(self) -> None:
        self.assertRegex(self.tune(""), r"p.c:9: .*: AE_SPACE\(y, x\); AE_TILE\(\d+, \d+\);\n")

    def test_a_program_that_fails_is_not_tuned(self) -> None:
        done = self.execute(GEN, "--tune", self.write("p.c", PROGRAM % ""), "-DSCALE=2", status=1)
        self.assertIn("the program ended with a signal", done.stderr)
