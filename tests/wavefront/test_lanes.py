"""Which recurrences get lanes, and matrices that are too large for the drop-in programs."""
import re
import unittest
from pathlib import Path

from support import GEN, ToolTest

PROGRAM = Path(__file__).resolve().parents[1] / "programs" / "run" / "recurrence_lanes.c"
CELL = """#include <aecute.h>
#include <math.h>
#define MIN(a, b) ((a) < (b) ? (a) : (b))
void sweep(int m, int n, const int *x, const int *y, const int table[64], int *row)
{
    AE_KERNEL(sweep)
    for (int i = 0; i < m; i++) {
        int left = 0;
        for (int j = 0; j < n; j++)
            row[j] = left = %s;
    }
}
"""


class LanesTest(ToolTest):
    def test_each_kind_of_cell_gets_its_kind_of_lanes(self) -> None:
        parts = self.execute(GEN, "--explain", PROGRAM).stdout.split("kernel ")
        explained = {part.split()[0]: part for part in parts if part}
        for kernel, text in (("climbing", "32 lanes"), ("three_states", "32 lanes"), ("words", "32 lanes"),
                             ("words", "share them"), ("curves", "16 lanes"), ("summed", "running sums")):
            self.assertIn(text, explained[kernel], kernel)
        self.assertEqual(" ".join(explained["chained"].split()).count("side by side"), 2)

    def test_rows_that_take_turns_or_differ_in_length_get_lanes(self) -> None:
        for name, count in (("recurrence_turns.c", 8), ("recurrence_bands.c", 3)):
            kernels = self.execute(GEN, "--explain", PROGRAM.with_name(name)).stdout.split("kernel ")[1:]
            self.assertEqual(len(kernels), count)
            for kernel in kernels:
                self.assertRegex(kernel, "the anti-diagonals of .* run in")

    def test_a_batch_keeps_its_lanes_past_early_exits(self) -> None:
        explained = self.execute(GEN, "--explain", PROGRAM.parents[1] / "edge" / "batch_lanes.c").stdout
        self.assertIn("runs as a batch", explained.split("kernel leaving_early")[1])

    def test_only_levels_are_narrowed_and_obstacles_are_named(self) -> None:
        for cell, text in (("MIN(left, row[j]) + x[i] * y[j]", "run in 32 lanes"),
                           ("(left + row[j]) / 2", "run in 16 lanes"),
                           ("table[(left ^ row[j]) & 63]", "a subscript depends on the cells before it"),
                           ("left > row[j] ? x[i] : left + 1", "what a cell reads depends on the cells before it"),
                           ("(int)logf((float)left + (float)row[j])", "it calls logf")):
            self.assertIn(text, self.execute(GEN, "--explain", self.write("cell.c", CELL % cell)).stdout, cell)

    def test_a_shape_bounds_every_subscript_of_a_table(self) -> None:
        """Otherwise a row that lies near the table would seem to overlap it, and every cell would be inspected."""
        source = (CELL % "MIN(left, row[j]) + table[x[i]][y[j]]").replace("const int *", "const char *")
        source = source.replace("table[64]", "table[8][8]").replace("(sweep)", "(sweep) AE_SHAPE(table, 8, 8)")
        self.execute(GEN, self.write("cell.c", source), "-o", "generated.c")
        self.assertEqual(re.findall(r"table_last(\d) = ae_max\(\w+, (\d+)\)", self.read("generated.c")), [("0", "7"), ("1", "7")])

    def test_matrices_that_bypass_the_cache_are_right(self) -> None:
        self.assert_like_plain(str(PROGRAM), "-O1", "-lm")
        expected = self.execute("./plain", "2903").stdout
        for threads in "12":
            self.assertEqual(self.execute("./program", "2903", OMP_NUM_THREADS=threads).stdout, expected)


if __name__ == "__main__":
    unittest.main()
