"""<math.h> in vectors, which only --fp=fast allows."""
import math

from support import CC, GEN, STRICT, ToolTest

SOURCE = """#include <aecute.h>
#include <math.h>
#include <stdio.h>

enum { N = 75 };

int main(void)
{
    static float x[N], single[N];
    static double mixed[N];
    for (int i = 0; i < N; i++)
        x[i] = (float)(i - 20) / 8;
    AE_KERNEL(single)
    for (int i = 0; i < N; i++)
        single[i] = x[i] > 0 ? logf(x[i]) + powf(x[i], 1.5f) + 4 : expf(x[i]) + atan2f(1, x[i]);
    AE_KERNEL(mixed)
    for (int i = 0; i < N; i++)
        mixed[i] = 3 + sin(x[i]) * erf(x[i]) + tanhf(x[i]);
    for (int i = 0; i < N; i++)
        printf("%.9g %.17g\\n", single[i], mixed[i]);
}
"""


class VectorMathTest(ToolTest):
    def test_fast_calls_the_vector_library_and_stays_close(self) -> None:
        source = self.write("math.c", SOURCE)
        expected = [float(word) for word in self.plain_output(source).split()]
        for compiler, flag in (("gcc", "-O2"), ("clang-19", "-O2"), ("clang-19", "-march=native")):
            self.execute(CC, "--target=cpu", "--fp=fast", flag, *STRICT, source, "-lm", "-o", "fast", AECUTE_CC=compiler)
            for verify in ("0", "1"):
                found = [float(word) for word in self.execute("./fast", AECUTE_VERIFY=verify).stdout.split()]
                self.assertEqual(len(found), len(expected))
                for value, reference in zip(found, expected):
                    self.assertTrue(math.isclose(value, reference, rel_tol=1e-6), (compiler, value, reference))

    def test_no_other_mode_does(self) -> None:
        source = self.write("math.c", SOURCE)
        for mode in ("strict", "contract", "fast"):
            self.execute(GEN, "--target=cpu", f"--fp={mode}", source, "-o", "generated.c")
            self.assertEqual("ae_library1" in self.read("generated.c"), mode == "fast", mode)
