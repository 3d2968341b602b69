"""The host file stands in for the user's, whatever its path, its text and the compiler's flags."""
from pathlib import Path

from support import BUILD, CC, COMPILERS, GEN, SCALE, ToolTest

POSITIONS = """#define _GNU_SOURCE
#include <aecute.h>
#include <stdio.h>
#include <string.h>
#include "sizes.h"
#define rank @
#define first @
int main(void)
{
\tint größe[N], café = 0;
\tAE_KERNEL(füllen) /* "
#define OFFSET 2
\t*/ for (int i = 0; i < N; i++) { // '
#define OFFSET \\
    5
#if OFFSET > 4
\t\tgröße[i] = i * __LINE__ + OFFSET + '"';
#else
#error not reached
#endif
\t\tcafé += größe[i];
\t} printf("%s %d %d %d\\n", __FILE__, __LINE__, OFFSET, café);
\treturn *strchrnul(HEADER, '?');
}
"""

FLOATING = """#include <aecute.h>
#include <stdio.h>
#include <string.h>
int main(int count, char **arguments)
{
    static float a[64], fused[64], regrouped[64], divided[64];
    static unsigned bits[3][64];
    (void)arguments;
    for (int i = 0; i < 64; i++)
        a[i] = (float)(i * 77773 + count);
    AE_KERNEL(rounding)
    for (int i = 0; i < 64; i++) {
        fused[i] = a[i] * 0.1f - a[63 - i];
        regrouped[i] = a[i] + 1e12f - 1e12f;
        divided[i] = a[i] / 7;
    }
    memcpy(bits[0], fused, sizeof fused);
    memcpy(bits[1], regrouped, sizeof fused);
    memcpy(bits[2], divided, sizeof fused);
    for (int i = 0; i < 64; i++)
        printf("%x %x %x\\n", bits[0][i], bits[1][i], bits[2][i]);
    return 0;
}
"""

AWKWARD_C = """#include <aecute.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
struct __attribute__((packed)) entry { char tag; int first; double value; };
static const short weights[] = {-3, 5, SHRT_MIN};
static int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
static void run(int n, const struct entry *entries, double *out, int count)
{
    register int i;
    int j, unused, ae_min = count, _Bool_ = count / 2;
    long double wide = 0.1L, last;
    float bonus;
    if (count > 2)
        bonus = 1;
    if (n > 100)
        for (j = 0; j < n; j++)
            out[j] = 0;
    errno = 0;
    if (n)
        AE_KERNEL(awkward)
        for (i = 0; i < n; i++) {
            unsigned u = (unsigned)i - 1u;
            unused = i;
            (void)unused;
            out[i] = sqrt(-1.0 - i) != 0 ? - -1e-310 : y1(i);
            for (j = entries[i].first; j < 3; j++)
                out[i] += entries[i].value * weights[j] + (u >> 1 & 3) + ((i < j) == !j) + clamp(ae_min, 0, j);
            out[i] += (LLONG_MIN + i) / 3 % 1000 - (INT_MIN + _Bool_) + (1ull << (i + 33)) + y0(i + 0.5);
            last = wide * 1.1L;
            wide = last + (count > 2 ? bonus : 16777217.0f);
        }
    else
        j = i = 0;
    printf("%d %d %La %d\\n", i, j, wide, ERRNO);
}
int main(void)
{
    struct entry entries[] = {{'a', 0, 0.3}, {'b', 1, -7}, {'c', 2, 1e20}};
    double out[3];
    run(3, entries, out, 2);
    printf("%a %a %a\\n", out[0], out[1], out[2]);
    return 0;
}
"""


class HostFile(ToolTest):
    def write_positions(self, folder: str, text: str = POSITIONS) -> str:
        self.write(f"{folder}/sizes.h", '#define N 40\nstatic const char HEADER[] = "";\n')
        return self.write(f"{folder}/main.c", text)

    def test_line_endings_and_byte_order_marks(self) -> None:
        for text in POSITIONS, "\ufeff" + POSITIONS.replace("\n", "\r\n"):
            self.assert_like_plain(self.write_positions("source", text), "-std=c11")

    def test_awkward_paths(self) -> None:
        for folder in "a \"b\" 'c' $(d) \\n %s", "é*/x??/", "latin\udce9":
            with self.subTest(folder):
                source = self.write_positions(folder)
                self.assert_like_plain(source, "-std=c11")
                self.assertEqual(self.report("./program")["füllen"]["file"], source.replace("\udce9", "é"))

    def test_includes_are_found_from_another_folder(self) -> None:
        for folder in "source", 'the "source"':
            source = self.write_positions(folder)
            self.execute(GEN, source, "-o", "out.c")
            self.execute("gcc", f"-I{BUILD / 'include'}", "-c", "out.c")
            self.execute(CC, "out.o")
            self.assertEqual(self.execute("./a.out").stdout, self.plain_output(source))

    def test_compiler_messages_point_at_the_source(self) -> None:
        source = self.write("warns.c", SCALE.replace("in[i];", "in[i]; int idle;"))
        for compiler in COMPILERS:
            self.assertIn("warns.c:6:33: warning", self.execute(CC, f"--cc={compiler}", "-Wall", "-c", source).stderr)

    def test_macros_of_the_command_line(self) -> None:
        self.assert_like_plain(self.write("main.c", FLOATING), "-Dname=3", "-D", "line=4", "-Dtile")

    def test_awkward_c_draws_no_warning(self) -> None:
        source = self.write("main.c", AWKWARD_C)
        expected = self.plain_output(source, "-DERRNO=0")
        for compiler, flags in ("gcc", ["-std=c99", "-O0"]), ("gcc", ["-O2"]), ("clang-19", ["-std=c99", "-O2"]):
            self.execute(CC, f"--cc={compiler}", *flags, "-Wall", "-Wextra", "-pedantic", "-Werror", "-DERRNO=errno",
                         "-D_DEFAULT_SOURCE", source)
            self.assertEqual(self.execute("./a.out").stdout, expected)

    def test_strict_floating_point_survives_any_flags(self) -> None:
        source = self.write("main.c", FLOATING)
        expected = self.plain_output(source)
        native = ["-mfma"] if " fma " in Path("/proc/cpuinfo").read_text() else []
        for compiler in COMPILERS:
            self.execute(CC, f"--cc={compiler}", "-O2", "-ffast-math", "-ffp-contract=fast", *native, source)
            self.assertEqual(self.execute("./a.out").stdout, expected)
            if native:
                self.execute(CC, f"--cc={compiler}", "--fp=contract", "-O2", *native, source)
                self.assertNotEqual(self.execute("./a.out").stdout, expected)
                self.execute("./a.out", AECUTE_VERIFY="1")

    def test_the_users_own_code_keeps_its_flags(self) -> None:
        source = self.write("own.c", SCALE + "float own(float x) { return x + 12345.0f - 12345.0f; }\n")
        for compiler in COMPILERS:
            assembly = self.execute(CC, f"--cc={compiler}", "-O2", "-ffast-math", "-S", source, "-o", "-").stdout
            self.assertNotRegex(assembly, "1178657792|0x4640e400")
