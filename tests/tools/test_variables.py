"""The environment variables that a generated program obeys."""
from support import CC, ToolTest

PROGRAM = """#include <aecute.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
enum { H = 30, W = 40 };
static float a[H + 1][W], b[H][W];

static void twice(int h, int w, int pitch, const float *in, float *out)
{
    AE_KERNEL(twice) AE_ASSUME(h < 100)
    for (int y = 0; y < h; y++)
        for (int x = 0; x < w; x++) {
            AE_SPACE(y, x);
            out[y * pitch + x] = 2 * in[y * pitch + x] + 1;
        }
}

static void scatter(int n, const int *to, int *out)
{
    AE_KERNEL(scatter)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT();
        AE_WRITES(out[AE_SPAN(0, n - 1)]);
        int digits[2] = {i % 10, i / 10}, *digit = digits;
        digit[i % 2] += 100;
        out[to[i]] = digits[0];
    }
}

int main(int count, char **arguments)
{
    const char *mode = arguments[count - 1];
    int to[8] = {7, 6, 5, 4, 3, 2, 1, 0}, out[8];
    for (int i = 0; i < 3; i++)
        twice(H, W, W, a[0], !strcmp(mode, "overlap") ? a[1] : b[0]);
    twice(!strcmp(mode, "assume") ? 100 : 0, 0, W, NULL, NULL);
    twice(H, W / 2, W, a[0], a[0] + W / 2);
    to[6] = !strcmp(mode, "collide") ? 4 : !strcmp(mode, "escape") ? 8 : 1;
    scatter(8, to, out);
    printf("%g\\n", a[H][0]);
    return chdir("/");
}
"""


class Variables(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.execute(CC, self.write("main.c", PROGRAM))

    def test_report(self) -> None:
        twice = self.report("./a.out")["twice"]
        self.assertGreater(twice.pop("seconds"), 0)
        self.assertEqual(twice, {"name": "twice", "target": "cpu", "file": "main.c", "line": 10, "launches": 5,
                                 "fallbacks": 0, "bytes_in": 0, "bytes_out": 0, "cycles": 0, "tiles": 4, "threads": 1,
                                 "space": [30, 40], "tile": [30, 40]})
        self.assertEqual(self.report("./a.out", "overlap")["twice"]["fallbacks"], 3)
        for path in "absent/report", "main.c/report", ".":
            self.assert_one_error(f"cannot write AECUTE_REPORT to '{path}'", "./a.out", AECUTE_REPORT=path)

    def test_fallback(self) -> None:
        noted = self.execute("./a.out", "overlap")
        self.assertEqual(noted.stderr, "aecute: note: main.c:10: kernel 'twice' falls back to the original code: "
                                       "'out', which is written, overlaps 'in'\n")
        self.assertEqual(noted.stdout, f"{2 ** 30 - 1:g}\n")
        self.assertEqual(self.execute("./a.out", "overlap", AECUTE_FALLBACK="quiet").stderr, "")
        self.assert_one_error("overlaps 'in'", "./a.out", "overlap", AECUTE_FALLBACK="error")
        self.assert_one_error("h < 100", "./a.out", "assume", AECUTE_FALLBACK="error")

    def test_tile(self) -> None:
        report = self.report("./a.out", AECUTE_TILE="twice:10x20,scatter:3")
        self.assertEqual((report["twice"]["tiles"], report["scatter"]["tiles"]), (3 * 6 + 3, 3))
        self.assertIn("names no kernel", self.execute("./a.out", AECUTE_TILE="thrice:4").stderr)

    def test_threads(self) -> None:
        self.assertEqual(self.report("./a.out", OMP_NUM_THREADS="3")["twice"]["threads"], 1)
        self.assertEqual(self.report("./a.out", OMP_NUM_THREADS="3", AECUTE_THREADS="all")["twice"]["threads"], 3)

    def test_verify_and_checks(self) -> None:
        self.assertEqual(self.execute("./a.out", AECUTE_VERIFY="1").stdout, "0\n")
        self.assert_one_error("out[4] is 3, but should be 106", "./a.out", "collide", AECUTE_VERIFY="1")
        self.assertRegex(self.execute("./a.out", "escape", status=1).stderr, r"^main\.c:\d+:\d+: error: .*\b8\b")

    def test_malformed_values(self) -> None:
        for name, value in [("AECUTE_FALLBACK", "loud"), ("AECUTE_VERIFY", "2"), ("AECUTE_TILE", "32x8"),
                            ("AECUTE_CPU", "mmx")]:
            self.assert_one_error(f"{name} is '{value}', but must", "./a.out", **{name: value})
