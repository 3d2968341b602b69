"""Recurrences on the fabric: exact in every shape of chain, and as quick as the mapping promises."""
import json
from typing import Any

from support import CC, GEN, STRICT, ToolTest

PRELUDE = """#include <aecute.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define KERNEL(name) static void name(int m, int n, int match)
enum { MOST = 700 };
static unsigned char q[MOST], r[MOST];
static int h[MOST + 1], f[MOST + 1], matrix[MOST][MOST];
int row[MOST + 1], other_row[MOST + 1], gaps[MOST + 1], cells[MOST + 1][MOST + 1];
#define GAIN (q[i - 1] == r[j - 1] ? match : -1)
static void show(const char *name, long long a, long long b, long long c)
{
    unsigned hash = 0;
    for (int i = 0; i <= MOST; i++) {
        hash = (hash * 31 + (unsigned)h[i]) * 31 + (unsigned)f[i];
        h[i] = f[i] = 0;
    }
    for (int i = 0; i < MOST * MOST; i++) {
        hash = hash * 31 + (unsigned)matrix[i / MOST][i % MOST];
        matrix[i / MOST][i % MOST] = 0;
    }
    printf("%s %lld %lld %lld %u\\n", name, a, b, c, hash);
}
"""

MAIN = """int main(int count, char **arguments)
{
    int m = atoi(arguments[1]), n = atoi(arguments[2]), match = atoi(arguments[3]);
    for (unsigned i = 0, state = 1; i < MOST; i++) {
        state = state * 1664525u + 1013904223u;
        r[i] = (unsigned char)(count > 4 ? i % 4 : state >> 30);
        q[i] = (unsigned char)(count > 4 || state % 11 ? r[i] : 3 - r[i]);
    }
CALLS}
"""

KERNELS = {
    "rolling": """int best = 0, at_i = -1, at_j = -1;
        AE_KERNEL(rolling)
        for (int i = 0; i < m; i++)
            for (int j = 0, diagonal = 0, left = 0; j < n; j++) {
                int score = MAX(MAX(diagonal + (q[i] == r[j] ? match : -1), 0), MAX(h[j], left) - 1);
                if (score > best)
                    best = score, at_i = i, at_j = j;
                diagonal = h[j];
                h[j] = left = score;
            }
        show("rolling", best, at_i, at_j);""",
    "branching": """int best = 0, at_i = -1, at_j = -1;
        AE_KERNEL(branching)
        for (int i = 1; i <= m; i++)
            for (int j = 1; j <= n; j++) {
                int gain, score = 0;
                if (q[i - 1] == r[j - 1])
                    gain = match;
                else
                    gain = -1;
                if (matrix[i - 1][j - 1] + gain > score)
                    score = matrix[i - 1][j - 1] + gain;
                if (matrix[i - 1][j] - 1 > score)
                    score = matrix[i - 1][j] - 1;
                if (matrix[i][j - 1] - 1 > score)
                    score = matrix[i][j - 1] - 1;
                matrix[i][j] = score;
                if (score >= best)
                    best = score, at_i = i, at_j = j;
            }
        show("branching", best, at_i, at_j);""",
    "sentinels": """int best = INT_MIN, least = INT_MAX;
        for (int j = 0; j < n; j++)
            h[j] = -3 - j, f[j] = INT_MIN / 2;
        AE_KERNEL(sentinels)
        for (int i = 0; i < m; i++)
            for (int j = 0, diagonal = -i, left = -3 - i, e = INT_MIN / 2; j < n; j++) {
                e = MAX(e - 1, left - 3);
                f[j] = MAX(f[j] - 1, h[j] - 3);
                left = MAX(diagonal + (q[i] == r[j] ? match : -match), MAX(e, f[j]));
                diagonal = h[j];
                h[j] = left;
                best = MAX(best, left);
                if (left < least)
                    least = left;
            }
        show("sentinels", best, least, 0);""",
    "tables": """static const signed char gap[4] = {1, 2, 3, 2};
        int gain[4][4];
        for (int i = 0; i < 16; i++)
            gain[i / 4][i % 4] = i % 5 ? -i : match;
        const int *flat = f;
        AE_KERNEL(tables)
        for (int i = 0; i < m; i++)
            for (int j = 0, diagonal = 0, left = 0; j < n; j++) {
                left = MAX(diagonal + gain[q[i]][r[j]], MAX(h[j], left) - gap[r[j]] + flat[q[i] + 9 * r[j]]);
                diagonal = h[j];
                h[j] = left;
            }
        show("tables", 0, 0, 0);""",
    "banded": """AE_KERNEL(banded)
        for (int i = 0; i < m; i++)
            for (int j = 0, left = 0; j < n; j++) {
                h[j] = left = abs(i - j) > 40 ? -9 : MAX(h[j], left) + (j && q[i] == r[j - 1] ? match : 0);
                if (left % 3 == 0)
                    matrix[i][j] = left;
            }
        show("banded", 0, 0, 0);""",
    "guarded": """long long sum = 0;
        AE_KERNEL(guarded)
        for (int i = 0; i < m; i++)
            for (int j = 0, a = match, b = i; j < n; j++) {
                int old = a;
                a = b;
                b = old;
                h[j] = r[j] && h[j] ? (a + j) / h[j] % 7 : b < 1000 ? b * 2000000 % 5 : 1;
                if (h[j] > 2)
                    sum += h[j];
            }
        show("guarded", sum, 0, 0);""",
    "warping": """static double cost[MOST];
        float worst = 0;
        AE_KERNEL(warping)
        for (int i = 0; i < m; i++) {
            double left = INFINITY, diagonal = i ? INFINITY : 0;
            for (int j = 0; j < n; j++) {
                left = fabsf(0.3f * (float)q[i] - (float)r[j]) + match + fmin(diagonal, fmin(cost[j], left));
                diagonal = cost[j];
                cost[j] = left;
                worst = fmaxf(worst, (float)left);
            }
        }
        show("warping", (long long)(1e6 * cost[n - 1]), (long long)worst, 0);""",
    "large_table": """static int next[200][200];
        for (int i = 0; i < 200 * 200; i++)
            next[i / 200][i % 200] = (i * 7 + match) % 200;
        AE_KERNEL(large_table)
        for (int i = 0; i < m; i++)
            for (int j = 0, left = q[i]; j < n; j++)
                h[j] = left = next[h[j]][left];
        show("large_table", 0, 0, 0);""",
    "unshaped_table": """int (*gain)[4] = malloc(4 * sizeof *gain);
        for (int i = 0; i < 16; i++)
            gain[i / 4][i % 4] = i % 5 ? -i : match;
        AE_KERNEL(unshaped_table)
        for (int i = 0; i < m; i++)
            for (int j = 0, left = 0; j < n; j++)
                h[j] = left = MAX(h[j] + gain[q[i]][r[j]], left);
        free(gain);
        show("unshaped_table", 0, 0, 0);""",
    "shaped": """int *gain = f;
        r[n / 2] = (unsigned char)match;
        AE_KERNEL(shaped) AE_SHAPE(gain, 4, 4)
        for (int i = 0; i < m; i++)
            for (int j = 0, left = 0; j < n; j++)
                h[j] = left = MAX(h[j], left) + gain[q[i] * 4 + r[j]];
        show("shaped", 0, 0, 0);""",
}

# Each fills its own borders, and only a few numbers come of it.
SCORES = {
    "local_row": """int best = 0, at_i = -1, at_j = -1;
        AE_KERNEL(local_row) AE_SCRATCH(row)
        {
            for (int j = 1; j <= n; j++)
                row[j] = 0;
            for (int i = 1; i <= m; i++)
                for (int j = 1, diagonal = 0, left = 0; j <= n; j++) {
                    int score = MAX(MAX(diagonal + GAIN, 0), MAX(row[j], left) - 1);
                    if (score > best)
                        best = score, at_i = i, at_j = j;
                    diagonal = row[j];
                    row[j] = left = score;
                }
        }
        show("local_row", best, at_i, at_j);""",
    "affine_rows": """int score, *above = row, *current = other_row;
        AE_KERNEL(affine_rows) AE_SCRATCH(above, current, gaps)
        {
            above[0] = 0;
            for (int j = 1; j <= n; j++)
                above[j] = -3 - j * match, gaps[j] = INT_MIN / 2;
            for (int i = 1; i <= m; i++) {
                current[0] = -3 - i * match;
                for (int j = 1, e = INT_MIN / 2; j <= n; j++) {
                    e = MAX(e, current[j - 1] - 3) - match;
                    gaps[j] = MAX(gaps[j], above[j] - 3) - match;
                    current[j] = MAX(above[j - 1] + GAIN, MAX(e, gaps[j]));
                }
                int *held = above;
                above = current;
                current = held;
            }
            score = above[n];
        }
        show("affine_rows", score, 0, 0);""",
    "global_matrix": """int score;
        AE_KERNEL(global_matrix) AE_SCRATCH(cells)
        {
            for (int i = 0; i <= m; i++)
                cells[i][0] = -i * match;
            for (int j = 0; j <= n; j++)
                cells[0][j] = -j * match;
            for (int i = 1; i <= m; i++)
                for (int j = 1; j <= n; j++)
                    cells[i][j] = MAX(cells[i - 1][j - 1] + GAIN, MAX(cells[i - 1][j], cells[i][j - 1]) - match);
            score = cells[m][n];
        }
        show("global_matrix", score, 0, 0);""",
    "cleared_matrix": """int best = 0, *flat = malloc(sizeof cells);
        AE_KERNEL(cleared_matrix) AE_SCRATCH(flat)
        {
            memset(flat, 0, sizeof *flat * (m + 1) * (n + 1));
            for (int i = 1, w = n + 1; i <= m; i++)
                for (int j = 1; j <= n; j++) {
                    int gapped = MAX(flat[(i - 1) * w + j], flat[i * w + j - 1]) - 1;
                    flat[i * w + j] = MAX(MAX(flat[(i - 1) * w + j - 1] + GAIN, 0), gapped);
                    best = MAX(best, flat[i * w + j]);
                }
        }
        free(flat);
        show("cleared_matrix", best, 0, 0);""",
}
KERNELS |= SCORES
KERNELS["kept_rows"] = """int *above = h, *current = f;
        AE_KERNEL(kept_rows)
        {
            for (int j = 0; j <= n; j++)
                above[j] = -j;
            for (int i = 1; i <= m; i++) {
                current[0] = -i;
                for (int j = 1; j <= n; j++)
                    current[j] = MAX(above[j - 1] + GAIN, MAX(above[j], current[j - 1]) - 1);
                int *held = above;
                above = current;
                current = held;
            }
        }
        show("kept_rows", 0, 0, 0);"""


class WavefrontTest(ToolTest):
    def build(self, *names: str, flags: tuple[str, ...] = ()) -> None:
        kernels = "".join(f"KERNEL({name})\n{{\n{KERNELS[name]}\n}}\n" for name in names)
        self.write("p.c", PRELUDE + kernels + MAIN.replace("CALLS", "".join(f"{name}(m, n, match);\n" for name in names)))
        self.execute(CC, "--target=fabric", "-O1", *STRICT, *flags, "p.c", "-lm", "-o", "p")
        self.execute("gcc", "-O1", "-ffp-contract=off", f"-I{CC.parents[1] / 'include'}", "p.c", "-lm", "-o", "plain")

    def compare(self, arguments: str, fabric: str, **variables: str) -> dict[str, dict[str, Any]]:
        """Returns the report of each kernel."""
        found = self.execute("./p", *arguments.split(), status=0, stdin="", AECUTE_FABRIC=fabric, AECUTE_FALLBACK="error",
                             AECUTE_REPORT="report.json", **variables)
        self.assertEqual(found.stdout, self.execute("./plain", *arguments.split()).stdout, (arguments, fabric, variables))
        return {kernel["name"]: kernel for kernel in json.loads(self.read("report.json"))["kernels"]}

    def test_every_shape_of_chain_is_exact(self) -> None:
        names = ["rolling", "branching", "sentinels", "tables", "banded", "guarded", "warping"]
        self.build(*names, flags=("-fsanitize=address,undefined", "-fno-sanitize-recover=all"))
        self.compare("1 1 2", "64x64")
        self.compare("1 300 2", "2x2")
        self.compare("300 1 2", "1x3")
        self.compare("150 260 2 ties", "5x1")
        self.compare("150 260 2", "1x1")
        self.compare("90 70 2", "3x5", AECUTE_FABRIC_DEPTH="1")
        self.compare("300 260 150", "2x3")  # Scores cross 16 bits in the middle of the matrix.
        self.compare("200 260 3", "4x1", AECUTE_TILE=",".join(f"{name}:70x50" for name in names))
        for name, report in self.compare("40 100 2", "16x16").items():
            self.assertEqual((report["pes"], report["passes"]), (102, 1), name)

    def test_a_column_on_each_pe_beats_the_hand_written_program(self) -> None:
        self.build("rolling", "branching")
        for name, report in self.compare("16 32 2 ties", "64x64").items():
            self.assertEqual(report["pes"], 34)
            self.assertLessEqual(report["cycles"], 1200, name)

    def test_charges_agree_with_a_count_of_the_source(self) -> None:
        self.build("rolling")

        def cycles_per_row(width: int, match: int) -> float:
            few, many = (self.compare(f"{rows} {2 * width + 1} {match} ties", "8x1", AECUTE_TILE=f"rolling:700x{width}")
                         for rows in (400, 528))
            return float(many["rolling"]["cycles"] - few["rolling"]["cycles"]) / 128

        # Three values in and out, seven operations for the score, a comparison, a branch and a loop step.
        self.assertEqual(cycles_per_row(1, 2), 2 * 16)
        # The same nine, less the branch; two moves; the best score and its stamp. The rest is the scalar work of a step.
        self.assertAlmostEqual(cycles_per_row(160, 2), 12 * (20 + 160 / 8) + 55, delta=10)
        self.assertAlmostEqual(cycles_per_row(160, 40000), 12 * 20 + 160 * (9 + 2 / 4 + 1 / 8) + 35, delta=10)

    def test_sentinels_keep_16_bits(self) -> None:
        self.build("sentinels")
        narrow, wide = (self.compare(f"400 601 {match}", "5x1") for match in (2, 40000))
        self.assertLess(narrow["sentinels"]["cycles"], wide["sentinels"]["cycles"] / 3)

    def test_only_sequences_and_results_cross(self) -> None:
        self.build("rolling", "unshaped_table", "kept_rows", *SCORES)
        scalars = 32
        reports = self.compare("700 600 2", "8x1")
        for name in [*SCORES, "kept_rows"]:
            self.assertLessEqual(reports[name]["bytes_in"], 700 + 600 + scalars, name)
            self.assertLessEqual(reports[name]["bytes_out"], scalars if name in SCORES else 2 * 600 * 4, name)
        self.assertLessEqual(reports["rolling"]["bytes_in"], 700 + 600 * (1 + 4) + scalars)
        self.assertLessEqual(reports["rolling"]["bytes_out"], 600 * 4 + scalars)
        self.assertLessEqual(reports["unshaped_table"]["bytes_in"], 700 * 2 + 600 * (2 + 4) + 4 * 4 * 4 + scalars)

        # With a column on each PE, the results of a few runs of PEs are all that can be merged in time.
        lesson = self.compare("16 32 2 ties", "64x64")["local_row"]
        self.assertLessEqual(lesson["cycles"], 1200)
        self.assertLessEqual(lesson["bytes_in"], 16 + 32 + scalars)
        self.assertLessEqual(lesson["bytes_out"], 10 * scalars)
        for sizes in ("0 9", "9 0", "1 9"):
            self.compare(f"{sizes} 2", "4x4")
        self.compare("41 30 2", "3x2", AECUTE_FABRIC_DEPTH="1", AECUTE_TILE=",".join(f"{name}:9x4" for name in reports))

    def test_a_table_that_no_pe_can_hold_is_no_fallback(self) -> None:
        self.build("large_table")
        self.compare("12 20 2", "8x8")

    def test_a_look_up_outside_its_shape_stops_the_program(self) -> None:
        self.build("shaped")
        self.compare("30 40 3", "8x8")
        self.assertIn("AE_SHAPE", self.execute("./p", "30", "40", "50", status=1).stderr)

    def test_the_mapping_is_explained(self) -> None:
        self.write("p.c", PRELUDE + f"KERNEL(rolling)\n{{\n{KERNELS['rolling']}\n}}\n")
        text = " ".join(self.execute(GEN, "--explain", "--target=fabric", "p.c").stdout.split())
        self.assertIn("Each PE has a strip of j, and each i streams through the PEs between two moats", text)
        self.assertIn("in 16 bits while the values fit", text)
