"""That fusion, time tiling and packing take place where they should. Other tests hold the results."""
from pathlib import Path
from typing import Any

from support import CC, GEN, ToolTest

RUN = Path(__file__).resolve().parents[1] / "programs" / "run"


class Transformations(ToolTest):
    def explanations(self, program: str) -> dict[str, str]:
        text = self.execute(GEN, "--explain", RUN / program).stdout
        return {part.split()[0]: " ".join(part.split()) for part in ("\n" + text).split("\nkernel ")[1:]}

    def reports(self, program: str, target: str, size: int, **settings: str) -> dict[str, Any]:
        self.execute(CC, f"--target={target}", RUN / program, "-lm", "-o", "program")
        return self.report("./program", str(size), AECUTE_FALLBACK="error", **settings)

    def test_pipelines_are_fused_and_contracted(self) -> None:
        kernels = self.explanations("fused_pipelines.c")
        contracted = {"box": "'rows'", "edges": "'slope->rows'", "derive": "'a', 'b'", "points": "'square'",
                      "frames": "'tmp'", "flat": "'rows', 'both'", "helpers": "'out'",
                      "cleared": "'slope'"}
        for name, arrays in contracted.items():
            self.assertIn(f"contracted, and never stored: {arrays}", kernels[name])
        self.assertIn("still stored, as not AE_SCRATCH or perhaps read later: 'sums'", kernels["colours"])
        self.assertIn("stages 1 to 3 are fused into one loop nest", kernels["points"])

    def test_the_obstacle_is_named(self) -> None:
        self.assertIn("not fused with stage 2, since an iteration of the loop at line 18 uses distant elements of 'AB'",
                      self.explanations("two_products.c")["two_products"])
        self.assertIn("is not tiled in time, since stage 1 has a reduction", self.explanations("jacobi.c")["jacobi"])

    def test_intermediates_stay_on_the_device(self) -> None:
        for target in "cell", "fabric":
            with self.subTest(target=target):
                report = self.reports("harris.c", target, 256, AECUTE_FABRIC="8x8")["harris"]
                image = 4 * 256 * 521
                self.assertLess(report["bytes_out"], 1.05 * image)
                self.assertLess(report["bytes_in"], 2 * image)

    def test_scratch_rows_are_private(self) -> None:
        kernels = self.explanations("private_scratch.c")
        self.assertIn("each iteration has its own 'sum', so the loop over 'q' is parallel", kernels["in_place"])
        self.assertIn("each iteration has its own 'counts', 'running'", kernels["rows"])
        self.assertNotIn("its own 'row'", kernels["leaking"])

    def test_large_grids_are_tiled_in_time(self) -> None:
        self.assertEqual(self.reports("heat_3d.c", "cpu", 130, OMP_NUM_THREADS="1")["heat_3d"]["time_tiled"], 5)
        self.assertNotIn("time_tiled", self.reports("heat_3d.c", "cpu", 10)["heat_3d"])

    def test_each_form_of_stencil_is_queued(self) -> None:
        reports = self.reports("time_tiles.c", "cpu", 27, AECUTE_TIME_TILING="always", OMP_NUM_THREADS="1")
        for name, report in reports.items():
            self.assertGreaterEqual(report.get("time_tiled", 0), 7, name)

    def test_borders_and_points_stay_in_the_queue(self) -> None:
        # A launch that is alone in the queue is not counted, and a tile through all steps is slanted by each of them.
        steps, side = 30, 600
        reports = self.reports("time_borders.c", "cpu", side, OMP_NUM_THREADS="1", AECUTE_TIME_TILING="always")
        for name, launches in {"opposite": 5, "flat": 5, "constant": 5, "points": 4, "ends": 3}.items():
            self.assertEqual(reports[name]["time_tiled"], steps * launches, name)
            self.assertGreaterEqual(reports[name]["space"][0], side + steps - 3, name)

    def test_transpositions_run_in_strips_once_they_are_large(self) -> None:
        self.assertEqual(self.reports("transpose.c", "cpu", 100)["transpose_in_place"]["tile"], [99, 99])
        large = self.report("./program", "2047", OMP_NUM_THREADS="1")["transpose_in_place"]
        self.assertEqual(large["tile"], [1023, 16])
        self.assertGreaterEqual(min(self.reports("transpose.c", "cell", 200)["transpose_in_place"]["tile"]), 8)

    def test_loops_that_count_down_are_tiled_in_time(self) -> None:
        self.execute(CC, "--target=cpu", "-DAECUTE_ISA_BASELINE", RUN.parent / "edge" / "time_directions.c", "-o", "program")
        for name, report in self.report("./program", OMP_NUM_THREADS="1", AECUTE_TIME_TILING="always").items():
            self.assertEqual(report["time_tiled"], 10, name)
            self.assertGreaterEqual(report["space"][0], 30, name)

    def test_products_are_packed_in_any_order(self) -> None:
        kernels = self.explanations("products.c")
        for name in "kij", "jki", "layers", "covariance", "shortest", "in_tables":
            self.assertIn("share the packed operands of 'k'", kernels[name])
        self.assertIn("through 8 turns of 'k' at a time", kernels["transposed"])
