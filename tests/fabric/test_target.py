"""Generated programs on the fabric: what they move, what they are charged, and where they run."""
import re

from fabric_support import PROGRAMS, FabricCase
from support import CC, GEN, STRICT

CONVOLVE = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
static void convolve(int n, int k, int tile, float in[n][n], float c[2 * k + 1][2 * k + 1], float out[n][n])
{
    AE_KERNEL(convolve) AE_SPECIALIZE(k, 3)
    for (int y = k; y < n - k; y++)
        for (int x = k; x < n - k; x++) {
            AE_SPACE(y, x);
            AE_TILE(tile, tile);
            float sum = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum += c[k + u][k + v] * in[y + u][x + v];
            out[y][x] = sum;
        }
}
int main(int count, char **arguments)
{
    int n = atoi(arguments[1]), k = atoi(arguments[2]), tile = count > 3 ? atoi(arguments[3]) : 0;
    static float in[1024 * 1024], out[1024 * 1024], c[225];
    for (int i = 0; i < n * n; i++)
        in[i] = c[i % 225] = (float)(i % 251) / 7;
    convolve(n, k, tile, (void *)in, (void *)c, (void *)out);
    double sum = 0;
    for (int i = 0; i < n * n; i++)
        sum += (double)out[i] * (i % 1009);
    printf("%a\\n", sum);
}
"""

# The cycles for each further iteration, counted from the source and the table in docs/simulator.md.
COUNTS = {
    "f[i] = s * g[i] + t": 1 + 1 / 4,
    "f[i] = fmaxf(g[i] - s, t)": 1 / 4 + 1 / 4,
    "f[i] = g[i]": 1 / 4,
    "f[i] = g[2 * i] + s": 1,
    "f[i] = sqrtf(g[i]) / s": 30 + 30,
    "f[i] = g[i] < s ? t : g[i]": 1 + 1,
    "f[i] = expf(g[i])": 100 + 2 + 2 + 2,  # Lane by lane, with the additions of two subscripts and a loop step.
    "a[i] = b[i]": 1 / 8,
    "k[i] = k[i] * n + 1": 8 + 1,
    "d[i] = d[i] + 1": 60,
    "s = s * t + 1": 2 + 2 + 2,  # These depend on the iteration before, so they are scalar, and have a loop step.
    "s = t / s": 30 + 2,
    "s = sinf(s)": 100 + 2,
    "u = u / 3 * u + 7": 40 + 8 + 2 + 2,
    "e = e * e - 1": 60 + 60 + 2,
    "s = s * s + g[i]": 2 + 2 + 2 + 2,  # And the subscript's addition.
}

COUNTED = """#include <aecute.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
float f[512], g[1024];
double d[512];
int k[512];
char a[512], b[512];
int main(int count, char **arguments)
{
    int n = atoi(arguments[count - 1]);
    float s = 0.5f, t = 0.25f;
    double e = 0.5;
    unsigned u = 5;
%s
    printf("%%f %%f %%u\\n", s, e, u);
}
"""

# For the body of a nest over y and x: each region, whether it needs marks, and its sharing along the two axes.
REGIONS = {
    "a[y][x] = b[y][x - 1] + b[y][x + 1]": {"a": "PRIVATE PRIVATE", "b": "PRIVATE HALO"},
    "a[y][x] = b[y][0] * b[0][x]": {"a": "PRIVATE PRIVATE", "b": "PRIVATE INVARIANT", "b #2": "INVARIANT PRIVATE"},
    "a[y][x] = b[y][x] + b[y][x + n]": {"a": "PRIVATE PRIVATE", "b": "PRIVATE PRIVATE", "b #2": "PRIVATE PRIVATE"},
    "a[y][2 * x] = b[y + x][0]": {"a": "MARKED PRIVATE PRIVATE", "b": "IRREGULAR IRREGULAR"},
    "if (b[y][x] > 0) a[y][x] = 1": {"a": "MARKED PRIVATE PRIVATE", "b": "PRIVATE PRIVATE"},
    "a[y][x] = a[y - 1][x] + a[y][x - 1] + a[y - 1][x + 1]": {"a": "MARKED CARRIED CARRIED"},
}

NEST = """#include <aecute.h>
float a[200][200], b[200][200];
void nest(int n)
{
    AE_KERNEL(nest)
    for (int y = 1; y < n; y++)
        for (int x = 1; x < n; x++) {
            AE_SPACE(y, x);
            %s;
        }
}
"""


class FabricTest(FabricCase):
    def test_a_convolution_loads_each_pixel_once_and_nears_its_arithmetic(self) -> None:
        self.build(self.write("convolve.c", CONVOLVE))
        kernel = self.checked("1024", "3")["convolve"]
        self.assertEqual((kernel["pes"], kernel["passes"], kernel["fallbacks"]), (64 * 64, 1, 0))
        self.assertLessEqual(kernel["bytes_in"], 1.05 * 4 * (1024 * 1024 + 49))
        self.assertEqual(kernel["bytes_out"], 4 * 1018 * 1018)
        self.assertGreater(kernel["cycles"], 15680)
        self.assertLessEqual(kernel["cycles"], 1.4 * 15680)
        self.checked("1024", "3", AECUTE_FABRIC_DEPTH="1")

    def test_borders_add_little_to_a_convolution(self) -> None:
        tap = "sum += c[k + u][k + v] * in[y + u][x + v];"
        borders = {"clamped": tap.replace("y + u", "CLAMP(y + u)").replace("x + v", "CLAMP(x + v)"),
                   "guarded": "if (y + u >= 0 && y + u < n && x + v >= 0 && x + v < n) " + tap}
        whole_image = CONVOLVE.replace("= k; y < n - k", "= 0; y < n").replace("= k; x < n - k", "= 0; x < n")
        for name, statement in borders.items():
            with self.subTest(name):
                clamp = "#define CLAMP(i) ((i) < 0 ? 0 : (i) >= n ? n - 1 : (i))\n"
                self.build(self.write("borders.c", clamp + whole_image.replace(tap, statement)))
                kernel = self.checked("256", "3", AECUTE_FABRIC="16x16")["convolve"]
                self.assertLessEqual(kernel["bytes_in"], 1.05 * 4 * 256 * 256)
                self.assertLessEqual(kernel["cycles"], 1.4 * 15680)

    def test_regions_that_data_decides_are_found_for_each_tile(self) -> None:
        self.build(PROGRAMS / "run" / "spmv_csr.c")
        kernel = self.checked("20000", AECUTE_FABRIC="16x16")["spmv_csr"]
        self.assertEqual(kernel["streamed_tiles"], 0)
        self.assertGreater(kernel["pes"], 200)

    def test_tiles_follow_the_request_where_it_fits(self) -> None:
        self.build(self.write("convolve.c", CONVOLVE))
        self.assertEqual(self.checked("54", "7", "2")["convolve"]["tiles"], 20 * 20)
        self.assertEqual(self.checked("42", "1", "10", AECUTE_FABRIC="3x5")["convolve"]["tiles"], 4 * 4)
        self.assertEqual(self.checked("42", "1", AECUTE_TILE="convolve:5x40")["convolve"]["tiles"], 8)
        too_large = self.checked("300", "1", "1000", AECUTE_FABRIC="1x1")["convolve"]
        self.assertGreater(too_large["passes"], 1)
        self.assertEqual(too_large["streamed_tiles"], 0)

    def test_runs_are_deterministic(self) -> None:
        self.build(self.write("convolve.c", CONVOLVE))
        first, second = (self.checked("100", "2")["convolve"] | {"seconds": 0} for _ in range(2))
        self.assertEqual(first, second)

    def test_stencils_of_every_shape_exchange_their_halos(self) -> None:
        self.build(PROGRAMS / "run" / "stencil_shapes.c", "-O1", "-fsanitize=address,undefined",
                   "-fno-sanitize-recover=all")
        report = self.checked(AECUTE_FALLBACK="error")
        for name, kernel in report.items():
            self.assertEqual(kernel["streamed_tiles"], 0, name)
            self.assertGreater(kernel["pes"], 8, name)
        self.assertLess(report["wide"]["bytes_in"], 3 * 4 * 45 * 67)  # Private halos would take 25 times the image.
        self.checked(AECUTE_FABRIC="1x1")
        for tile in ("1x1x1", "2x3x2"):
            self.checked("19", AECUTE_FABRIC="7x5", AECUTE_FABRIC_DEPTH="1",
                         AECUTE_TILE=",".join(f"{name}:{tile}" for name in report))

    def test_what_no_pe_can_hold_is_streamed(self) -> None:
        self.build(PROGRAMS / "edge" / "beyond_local_memory.c")
        report = self.checked(AECUTE_FABRIC="3x5")
        locals_kernel = report.pop("growing_locals")
        self.assertEqual((locals_kernel["launches"], locals_kernel["fallbacks"]), (2, 1))
        for name, kernel in report.items():
            self.assertEqual(kernel["fallbacks"], 0, name)
            self.assertGreater(kernel["streamed_tiles"], 0, name)
        self.assertIn("local arrays", self.execute("./program", status=1, AECUTE_FALLBACK="error").stderr)

    def test_charges_agree_with_a_count_from_the_source(self) -> None:
        loops = (f"    AE_KERNEL(k{number}) for (int i = 0; i < n; i++) {body};" for number, body in enumerate(COUNTS))
        self.build(self.write("counted.c", COUNTED % "\n".join(loops)))
        short, long = (self.checked(n, AECUTE_FABRIC="1x1") for n in ("256", "512"))
        for number, (body, cycles) in enumerate(COUNTS.items()):
            with self.subTest(body):
                self.assertEqual(long[f"k{number}"]["cycles"] - short[f"k{number}"]["cycles"], 256 * cycles)

    def test_the_pe_program_lies_beside_the_host_file(self) -> None:
        self.execute(GEN, "--target=fabric", self.write("convolve.c", CONVOLVE), "-o", "out.c")
        self.assertIn("AE_VECTOR(", self.read("out_k1_convolve_stage1_pe.c"))
        self.assertIn("{AE_HALO, AE_HALO}", self.read("out.c"))
        self.assertIn("{AE_INVARIANT, AE_INVARIANT}", self.read("out.c"))
        for compiler in ("gcc", "clang-19"):
            self.execute(compiler, *STRICT, f"-I{CC.parents[1] / 'include'}", "-fsyntax-only", "out.c")

    def test_the_layout_says_how_each_region_is_shared(self) -> None:
        for body, expected in REGIONS.items():
            with self.subTest(body):
                self.execute(GEN, "--target=fabric", self.write("nest.c", NEST % body), "-o", "out.c")
                rows = re.findall(r'{"([^"]+)", \d, AE_REGION_[^,]*?(MARKED)?, {AE_(\w+), AE_(\w+)}', self.read("out.c"))
                self.assertEqual({name: " ".join(words).strip() for name, *words in rows}, expected)

    def test_a_bad_machine_is_one_clear_error(self) -> None:
        self.build(self.write("convolve.c", CONVOLVE))
        self.assert_one_error("AECUTE_FABRIC=big is not", "./program", "9", "1", AECUTE_FABRIC="big")
        self.assert_one_error("AECUTE_FABRIC_DEPTH=0 is not", "./program", "9", "1", AECUTE_FABRIC_DEPTH="0")
