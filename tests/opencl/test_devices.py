"""Generated programs on OpenCL: what crosses, which device and limits they keep to, and how they fail."""
import tempfile
from pathlib import Path

from support import BUILD, CC, GEN, STRICT, ToolTest

SHAPES = ["vector", "group", "single"]
OCLGRIND = ["oclgrind", "--data-races", "--uniform-writes", "--check-api"]
QUICK = {"POCL_WORK_GROUP_SPECIALIZATION": "0"}

STENCIL = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
static void relax(int steps, int n, int pitch, float *a, float *b)
{
    AE_KERNEL(relax)
    for (int t = 0; t < steps; t++) {
        for (int y = 1; y < n - 1; y++)
            for (int x = 1; x < n - 1; x++)
                b[y * pitch + x] = (a[(y - 1) * pitch + x] + a[y * pitch + x - 1] + a[y * pitch + x + 1] +
                                    a[(y + 1) * pitch + x]) / 4;
        float *swapped = a;
        a = b;
        b = swapped;
    }
}
int main(int count, char **arguments)
{
    int steps = atoi(arguments[1]), n = atoi(arguments[2]), pitch = count > 3 ? atoi(arguments[3]) : n;
    float *a = calloc(n * pitch, sizeof *a), *b = calloc(n * pitch, sizeof *b);
    for (int i = 0; i < n * pitch; i++)
        a[i] = b[i] = (float)(i % 251) / 7;
    relax(steps, n, pitch, a, b);
    relax(0, n, pitch, a, b);
    double sum = 0;
    for (int i = 0; i < n * pitch; i++)
        sum += (a[i] + 2.0 * b[i]) * (i % 1009);
    printf("%a\\n", sum);
}
"""

# The host loads and stores between stages, boxes grow, rows lie far apart, and the last stage must fall back.
SHARED = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
static void mix(int n, int *a, int *b, const int *alias, int **rows)
{
    AE_KERNEL(mix)
    for (int t = 1; t < 6; t++) {
        int own[200];
        for (int i = 0; i < 200; i++) {
            AE_SPACE(i);
            own[i] = a[i] * t;
        }
        a[t] += own[7] + b[t];
        for (int i = 0; i < n / (6 - t); i++) {
            AE_SPACE(i);
            if (a[i] % 3)
                b[i] += a[i] + own[i % 200];
        }
        for (int y = 0; y < 3; y++)
            for (int x = 0; x < 100; x++) {
                AE_SPACE(y, x);
                rows[y][x] += b[x + y];
            }
        for (int i = 0; i < (t == 4) * n; i++)
            b[i] = alias[n - 1 - i] + rows[1][5];
    }
}
int main(void)
{
    static int a[1000], b[1000], in_data[100];
    int on_stack[100] = {0}, *rows[] = {on_stack, in_data, calloc(100, sizeof(int))};
    unsigned hash = 0;
    for (int i = 0; i < 1000; i++)
        a[i] = i * i % 97;
    mix(1000, a, b, b, rows);
    for (int i = 0; i < 1000; i++)
        hash = hash * 31 + a[i] + 3 * b[i] + rows[i % 3][i % 100];
    printf("%u\\n", hash);
}
"""

FUNCTIONS = """#include <aecute.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(void)
{
    enum { N = 16 };
    static double complex z[N], quotients[N], near[N][8];
    static long bits[N];
    double parts[] = {0.3, -1.7, 0.01, 2.5, 1e-310, 1e308, -0.0, INFINITY};
    for (int i = 0; i < N; i++)
        z[i] = CMPLX(parts[i % 8], parts[(i + i / 8 + 1) % 8]);
    AE_KERNEL(exact)
    for (int i = 1; i < N; i++) {
        quotients[i] = z[i] / z[i - 1] + (float complex)z[i] / (float complex)z[i % 3] * z[i % 2];
        bits[i] = __builtin_ctz(i) + 7 * __builtin_ffs(i * 4) + 101 * __builtin_clrsb(-i) + __builtin_bswap32(i) +
                  lround(i * 0.5) + ilogb(creal(z[i])) + __builtin_parityl(i) + (long)scalbn(1.5, i);
    }
    AE_KERNEL(approximate)
    for (int i = 0; i < 3; i++) {
        near[i][0] = csqrt(z[i]) + cexp(z[i]), near[i][1] = cpow(z[i], z[1]), near[i][2] = csin(z[i]) + ccos(z[i]);
        near[i][3] = ctan(z[i]), near[i][4] = casin(z[i]) + 2 * cacos(z[i]), near[i][5] = catan(z[i]);
        near[i][6] = casinh(z[i]) + cacosh(z[i]), near[i][7] = catanh(z[i]) + cabsf(z[i]);
    }
    for (int i = 1; i < N; i++)
        printf("%a %a %ld\\n", isnan(creal(quotients[i])) ? 1 : creal(quotients[i]),
               isnan(cimag(quotients[i])) ? 1 : cimag(quotients[i]), bits[i]);
    for (int i = 0; i < 24; i++)
        printf("%.4f %.4f\\n", creal(near[i / 8][i % 8]), cimag(near[i / 8][i % 8]));
}
"""


class Stencil(ToolTest):
    program: Path
    plain: Path

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.program, cls.plain = folder / "program", folder / "plain"

    def setUp(self) -> None:
        super().setUp()
        if not self.program.exists():
            source = self.write("stencil.c", STENCIL)
            self.execute(CC, "--target=opencl", *STRICT, source, "-o", self.program)
            self.execute("gcc", "-ffp-contract=off", f"-I{BUILD / 'include'}", source, "-o", self.plain)

    def relax(self, *arguments: int, runner: tuple[str, ...] = (), **environment: str) -> dict[str, int]:
        """Holds the program against the plain build, and returns its report."""
        words = [str(argument) for argument in arguments]
        settings = QUICK | {"AECUTE_REPORT": "report.json", "AECUTE_FALLBACK": "error"} | environment
        done = self.execute(*runner, self.program, *words, status=0, **settings)
        self.assertEqual(done.stdout, self.execute(self.plain, *words).stdout)
        self.assertEqual(done.stderr, "")
        return self.last_report()["relax"]

    def test_arrays_cross_once_in_each_direction(self) -> None:
        for shape in ("group", "single"):
            report = self.relax(100, 200, AECUTE_OPENCL_SHAPE=shape)
            self.assertEqual((report[f"{shape}_stages"], report["launches"], report["builds"]), (100, 2, 1))
            self.assertEqual((report["bytes_in_again"], report["bytes_out_again"]), (0, 0))
            # The interior of b is stored before it is read.
            self.assertEqual(report["bytes_in"], 4 * (2 * 200 * 200 - 198 * 198))
            self.assertEqual(report["bytes_out"], 2 * 4 * 198 * 198)

    def test_only_the_needed_part_of_each_row_crosses(self) -> None:
        report = self.relax(1, 50, 1000, AECUTE_OPENCL_SHAPE="group")
        self.assertEqual((report["bytes_in"], report["bytes_out"]), (4 * 50 * 50, 4 * 48 * 48))

    def test_a_processor_gets_vectors_and_no_copies(self) -> None:
        report = self.relax(2, 1500, AECUTE_OPENCL_DEVICE="portable computing")
        self.assertEqual((report["vector_stages"], report["bytes_in"], report["bytes_out"]), (2, 0, 0))
        self.assertGreaterEqual(report["work_groups"], 16)

    def test_groups_are_many_and_share_local_memory(self) -> None:
        report = self.relax(1, 1500, AECUTE_OPENCL_SHAPE="GROUP")
        self.assertGreater(report["work_groups"], 1000)
        self.assertEqual((report["work_items"], report["local_bytes"]), (256, 4 * 66 * 18))

    def test_limits_of_the_device_are_kept(self) -> None:
        roomy = self.relax(2, 40, runner=tuple(OCLGRIND))
        self.assertEqual((roomy["group_stages"], roomy["work_items"]), (2, 64))
        self.assertGreater(roomy["local_bytes"], 0)
        tight = self.relax(2, 40, runner=(*OCLGRIND, "--max-wgsize", "12", "--local-mem-size", "256"))
        self.assertEqual((tight["work_items"], tight["local_bytes"]), (8, 0))

    def test_a_failed_allocation_falls_back(self) -> None:
        small = ["oclgrind", "--global-mem-size", "100000"]
        done = self.execute(*small, self.program, "3", "200")
        self.assertEqual(done.stdout, self.execute(self.plain, "3", "200").stdout)
        self.assertRegex(done.stderr, r"falls back .*: \d+ bytes are needed for '[ab]', but .* at most 100000")

    def test_a_wrong_device_lists_those_there_are(self) -> None:
        for wanted in ("0", "PoCL"):
            self.relax(1, 9, AECUTE_OPENCL_DEVICE=wanted)
        for wanted in ("63", "no such card"):
            done = self.execute(self.program, "1", "9", status=1, AECUTE_OPENCL_DEVICE=wanted)
            self.assertRegex(done.stderr, rf"AECUTE_OPENCL_DEVICE is '{wanted}'(.*\n)+  \d+: .*\(CPU, Portable")

    def test_a_wrong_shape_or_no_platform_stops_the_program(self) -> None:
        self.assert_one_error("must be vector, group or single", self.program, "1", "9", AECUTE_OPENCL_SHAPE="warp")
        self.assert_one_error("there is no OpenCL platform", self.program, "1", "9", OCL_ICD_VENDORS=str(self.folder))

    def test_a_failed_build_shows_the_log(self) -> None:
        done = self.execute(self.program, "1", "9", status=1, POCL_EXTRA_BUILD_FLAGS="-Dae_staged=broken!")
        self.assertRegex(done.stderr, r"cannot build kernel 'relax' .* The build log is:\n(.*\n)*.*error: ")

    def test_the_source_is_standard_opencl_in_every_shape(self) -> None:
        self.execute(GEN, "--target=opencl", self.write("stencil.c", STENCIL), "-o", "out.c")
        for macros in (["VECTOR", "16"], ["VECTOR", "8"], ["GROUP", "1"], ["SINGLE", "1"]):
            target = ["--target=x86_64", "-mavx512f"] if macros[1] == "16" else ["--target=spir64"]
            code = self.execute("clang-19", *target, "-cl-std=CL1.2", "-Wall", "-Werror", "-Wno-unused",
                                f"-I{BUILD / 'include'}", f"-DAE_SHAPE_{macros[0]}", f"-DAE_FLOAT_LANES={macros[1]}",
                                "-O0", "-S", "-emit-llvm", "out_k1_relax.cl", "-o", "-").stdout
            self.assertIn("spir_kernel", code)
            self.assertEqual(f"<{macros[1]} x float>" in code, macros[0] == "VECTOR")
            self.assertEqual("[2054 x float]" in code, macros[0] == "SINGLE")  # Two line buffers.


class Programs(ToolTest):
    def test_the_host_sees_and_changes_data_between_stages(self) -> None:
        source = self.write("shared.c", SHARED)
        self.execute(CC, "--target=opencl", *STRICT, source, "-o", "program")
        expected = self.plain_output(source)
        for shape in SHAPES:
            done = self.execute("./program", status=0, AECUTE_OPENCL_SHAPE=shape, AECUTE_REPORT="report.json", **QUICK)
            self.assertEqual(done.stdout, expected, shape)
            self.assertIn("'b', which is written, overlaps 'alias'", done.stderr)
            self.assertEqual(self.last_report()["mix"][f"{shape}_stages"], 15)

    def test_functions_that_opencl_lacks(self) -> None:
        source = self.write("functions.c", FUNCTIONS)
        self.execute(CC, "--target=opencl", source, "-lm", "-o", "program")
        self.assertEqual(self.execute("./program", AECUTE_FALLBACK="error").stdout, self.plain_output(source))
