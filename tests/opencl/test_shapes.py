"""How the shapes share out work: many groups, teams, chains of rows, fused tiles and whole loops."""
from pathlib import Path
from typing import Any

from support import BUILD, CC, ToolTest
from test_devices import OCLGRIND, QUICK

PROGRAMS = Path(__file__).resolve().parents[1] / "programs" / "run"
UNOPTIMISED = QUICK | {"POCL_EXTRA_BUILD_FLAGS": "-cl-opt-disable"}
# A stencil, a product, a sparse and a checked gather, a histogram, a recurrence, a pivot, a ragged batch, blocks.
LARGE = [("jacobi", 400), ("gemm", 250), ("spmv_csr", 100_000), ("mesh_flux", 100_000), ("equalize", 1500),
         ("edit_distance", 5000), ("floyd_warshall", 400), ("adaptive_band", 5000), ("transpose", 1500)]

# Each row has a loop in order around parallel ones: with an array of its own, an arg-max, a lone store and a check.
ROWS = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
static void decay(int rows, const int *start, const int *key, const float *weight, int *peak_at)
{
    AE_KERNEL(decay) AE_SHAPE(weight, 64)
    for (int r = 0; r < rows; r++) {
        float level[40], peak = -1;
        for (int k = 0; k < 40; k++)
            level[k] = (float)k;
        peak_at[r] = -1;
        for (int t = start[r]; t < start[r + 1]; t++) {
            float most = -1;
            int where = 0;
            for (int k = 0; k < 40; k++)
                level[k] = level[k] / 2 + weight[(int)level[k] % 8 + key[t]];
            for (int k = 0; k < 40; k++)
                if (level[k] > most)
                    most = level[k], where = k;
            level[where] = 0;
            if (most > peak)
                peak = most, peak_at[r] = 40 * t + where;
        }
    }
}
int main(int count, char **arguments)
{
    int start[] = {0, 3, 3, 14, 17, 18}, key[18], peak_at[5];
    float weight[64];
    for (int i = 0; i < 64; i++)
        weight[i] = (float)(rand() % 17), key[i % 18] = rand() % 50;
    key[9] = count > 1 ? atoi(arguments[1]) : key[9];
    decay(5, start, key, weight, peak_at);
    for (int r = 0; r < 5; r++)
        printf("%d %d\\n", peak_at[r], rand());
}
"""

BORDERS = """#include <aecute.h>
#include <stdio.h>
int main(void)
{
    enum { N = 200 };
    static int grid[N][N], sums[N];
    for (int i = 0; i < N; i++)
        grid[0][i] = i, grid[N - 1][i] = i * i;
    AE_KERNEL(borders)
    for (int x = 0; x < N; x++)
        sums[x] = grid[0][x] + grid[N - 1][x];
    printf("%d\\n", sums[N - 1]);
}
"""


class Shapes(ToolTest):
    def build(self, source: str | Path) -> None:
        self.execute(CC, "--target=opencl", source, "-lm", "-o", "program")
        self.execute("gcc", "-O1", "-ffp-contract=off", f"-I{BUILD / 'include'}", source, "-lm", "-o", "plain")

    def run_in(self, shape: str, *arguments: int, runner: tuple[str, ...] = (),
               optimised: bool = False) -> dict[str, dict[str, Any]]:
        """Holds the program against the plain build, and returns its report."""
        words = [str(argument) for argument in arguments]
        done = self.execute(*runner, "./program", *words, status=0, AECUTE_OPENCL_SHAPE=shape, AECUTE_FALLBACK="error",
                            AECUTE_REPORT="report.json", **(QUICK if optimised else UNOPTIMISED))
        self.assertEqual((done.stdout, done.stderr), (self.execute("./plain", *words).stdout, ""))
        return self.last_report()

    def test_large_sizes_use_many_groups(self) -> None:
        for name, size in LARGE:
            self.build(PROGRAMS / f"{name}.c")
            for shape in ("vector", "group"):
                for kernel in self.run_in(shape, size, optimised=True).values():
                    self.assertGreaterEqual(kernel["work_groups"], 4, (shape, kernel))

    def test_a_team_runs_each_row_without_a_race(self) -> None:
        self.build(self.write("rows.c", ROWS))
        for runner in ((), tuple(OCLGRIND)):
            report = self.run_in("group", runner=runner)["decay"]
            self.assertEqual((report["team_stages"], report["work_groups"], report["work_items"]), (1, 5, 128))
        report = self.run_in("group", runner=(*OCLGRIND, "--max-wgsize", "24"))["decay"]
        self.assertEqual((report["team_stages"], report["work_items"]), (1, 16))
        report = self.run_in("group", runner=(*OCLGRIND, "--local-mem-size", "128"))["decay"]
        self.assertEqual(report["team_stages"], 0)

    def test_a_failed_check_stops_vectors_and_teams(self) -> None:
        self.build(self.write("rows.c", ROWS))
        for shape, runner in (("vector", ()), ("group", tuple(OCLGRIND))):
            self.assert_one_error("which the AE_SHAPE on line 6 does not cover", *runner, "./program", "63",
                                  AECUTE_OPENCL_SHAPE=shape, **UNOPTIMISED)

    def test_a_group_runs_a_recurrence_as_a_chain_of_rows(self) -> None:
        self.build(PROGRAMS / "gotoh_rows.c")
        for kernel in self.run_in("group", 40, runner=tuple(OCLGRIND)).values():
            self.assertGreater(kernel["work_items"], 8)
            self.assertGreater(kernel["local_bytes"], 0)

    def test_fused_stages_keep_their_arrays_in_local_memory(self) -> None:
        self.build(PROGRAMS / "blur_pipeline.c")
        for shape in ("group", "single"):
            tight = (*OCLGRIND, "--local-mem-size", "1024")
            report = self.run_in(shape, 20, runner=tight)["blur_pipeline"]
            self.assertEqual(report["enqueues"], 1)
            self.assertIn(report["local_bytes"], range(1, 1024))

    def test_a_loop_of_tiny_stages_is_one_launch(self) -> None:
        self.build(PROGRAMS / "dijkstra.c")
        for shape in ("vector", "group", "single"):
            report = self.run_in(shape, 20)["dijkstra"]
            self.assertEqual((report["whole_loops"], report["enqueues"]), (1, 1))

    def test_teams_survive_the_optimiser(self) -> None:
        self.build(PROGRAMS / "time_tiles.c")
        self.assertEqual(self.run_in("group", 1, optimised=True)["torus"]["team_stages"], 1)

    def test_only_the_regions_of_an_array_cross(self) -> None:
        self.build(self.write("borders.c", BORDERS))
        report = self.run_in("group")["borders"]
        self.assertEqual((report["bytes_in"], report["bytes_out"]), (2 * 4 * 200, 4 * 200))
