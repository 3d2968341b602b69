"""Arrays that stay on the PEs, panels, trees and streams: what crosses to the host, and what it costs."""
from fabric_support import PROGRAMS, TESTS, FabricCase
from support import GEN

MEASURED = TESTS / "bench" / "fabric" / "kernels" / "measured.c"
SANITIZED = ("-O0", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")

# The rehearsal cannot know which buffers the data will choose, nor that the second does not exist until it is chosen.
UNFORESEEN = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
static float a[3][300], *buffers[3] = {a[0], a[1], a[2]};
static int chosen, launches;
int main(int count, char **arguments)
{
    int steps = atoi(arguments[count - 1]);
    for (int i = 0; i < 300; i++)
        a[0][i] = (float)(i % 7);
    AE_KERNEL(late)
    for (int t = 0; t < steps; t++) {
        float *from = buffers[0], *to = buffers[1 + chosen];
        for (int i = 1; i < 299; i++)
            to[i] += from[i - 1] + from[i + 1];
        launches++;
        if (launches == 20)
            chosen = 1;
    }
    const float *absent = count > 5 ? a[1] : NULL;
    float largest = 0;
    AE_KERNEL(never)
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < 300; i++)
            largest = a[1][i] > largest ? a[1][i] : largest;
        if (largest < 0)
            for (int i = 0; i < 300; i++)
                a[2][i] = absent[i];
    }
    printf("%d %a %a %a\\n", launches, a[1][5], a[2][5], largest);
}
"""

CHASE = """#include <aecute.h>
#include <stdio.h>
typedef struct Node {
    struct Node *next;
    int value;
} Node;
int main(void)
{
    static Node nodes[50];
    for (int i = 1; i < 50; i++)
        nodes[i * 7 % 50] = (Node){i < 49 ? &nodes[(i + 1) * 7 % 50] : NULL, i};
    int sum = 0;
    Node *first = &nodes[7];
    AE_KERNEL(chase)
    for (Node *node = first; node; node = node->next)
        node->value = sum += node->value;
    printf("%d %d\\n", sum, nodes[21].value);
}
"""


class MovementTest(FabricCase):
    def test_traffic_does_not_grow_with_the_steps(self) -> None:
        for name in ("time_loops", "tori"):
            self.build(PROGRAMS / "run" / f"{name}.c", *SANITIZED)
            short, long = (self.checked("29", steps, AECUTE_FABRIC="5x4", AECUTE_FABRIC_DEPTH="1") for steps in "13")
            for kernel in short:
                with self.subTest(kernel):
                    self.assertEqual((long[kernel]["stays"], long[kernel]["passes"]), (1, 1))
                    self.assertGreater(long[kernel]["pes"], 8)
                    self.assertGreater(long[kernel]["cycles"], short[kernel]["cycles"])
                    for field in ("bytes_in", "bytes_out"):
                        self.assertEqual(long[kernel][field], short[kernel][field])

    def test_stencils_products_and_sums_near_their_bounds(self) -> None:
        self.build(MEASURED)
        with self.subTest("stencil"):
            steps = []
            for side in (4, 12):
                few, many = (self.checked("stencil", str(64 * side), count, AECUTE_FABRIC=f"{side}x{side}")["stencil"]
                             for count in "13")
                steps.append((many["cycles"] - few["cycles"]) / 2)
            self.assertLessEqual(steps[0], 2.25 * 64 * 64)
            self.assertLessEqual(steps[1], 1.01 * steps[0])
        with self.subTest("too large to stay"):
            kernel = self.checked("converging", "200", "3", AECUTE_FABRIC="2x2")["converging"]
            self.assertIn("do not fit", kernel["not_resident"])
            self.assertGreater(kernel["passes"], 3)
        for order, operands in (("ijk", 2), ("ikj", 3), ("kji", 3)):
            with self.subTest(order):
                kernel = self.checked(order, "256", "1", AECUTE_FABRIC="8x8")[order]
                self.assertLessEqual(kernel["bytes_in"], 1.01 * operands * 4 * 256 * 256)
                self.assertLessEqual(kernel["cycles"], 256 * 32 * 32 * 1.25 / 0.9)
                self.checked(order, "203", "1", AECUTE_FABRIC="3x5", AECUTE_FABRIC_DEPTH="1")
        with self.subTest("sum"):
            kernel = self.checked("sum", "64", "1", AECUTE_TILE="sum:1")["sum"]
            self.assertEqual((kernel["pes"], kernel["bytes_out"]), (64 * 64, 4))
            self.assertLessEqual(kernel["cycles"], 3 * 2 * 63)
        with self.subTest("the longest trees have colors enough"):
            for fabric in ("750x2", "1x994"):
                self.checked("sum", "40", "1", AECUTE_FABRIC=fabric, AECUTE_TILE="sum:1")

    def test_all_pairs_use_every_pe_whether_or_not_it_can_hold_the_bodies(self) -> None:
        self.build(PROGRAMS / "run" / "n_body.c")
        for kernel in self.checked("2801", AECUTE_FABRIC="7x9", AECUTE_FABRIC_DEPTH="1").values():
            self.assertEqual((kernel["streamed_tiles"], kernel["pes"]), (0, 63))
        for kernel in self.checked("150", AECUTE_FABRIC_DEPTH="1").values():
            self.assertEqual(kernel["stays"], 1)
            self.assertGreaterEqual(kernel["pes"], 150)

    def test_multiply_add_is_one_operation_only_where_rounding_may_change(self) -> None:
        for mode, fused in (("strict", False), ("contract", True)):
            self.execute(GEN, "--target=fabric", f"--fp={mode}", PROGRAMS / "run" / "matmul.c", "-o", "out.c")
            operations = [line for line in self.read("out_k1_matmul_stage1_pe.c").split("\n") if "AE_VECTOR(" in line]
            self.assertEqual(any("sum[ae_lane] + a[" in line for line in operations), fused)

    def test_a_wrong_rehearsal_changes_no_result(self) -> None:
        self.build(self.write("unforeseen.c", UNFORESEEN), *SANITIZED)
        self.assertEqual(self.checked("15")["late"]["stays"], 1)
        report = self.checked("25")
        self.assertEqual((report["late"]["abandoned_stays"], report["late"]["fallbacks"]), (1, 0))
        self.assertEqual(report["never"]["stays"], 1)

    def test_fused_stages_keep_what_they_hand_on(self) -> None:
        self.build(PROGRAMS / "run" / "blur_pipeline.c", "-O0")
        kernel = self.checked("120", AECUTE_FABRIC="8x8")["blur_pipeline"]
        self.assertEqual(kernel["bytes_out"], 4 * 120 * 160)
        self.assertLessEqual(kernel["bytes_in"], 1.1 * 4 * 120 * 160)

    def test_the_explanation_names_what_stays(self) -> None:
        explanation = self.execute(GEN, "--explain", "--target=fabric", PROGRAMS / "run" / "fdtd.c").stdout
        self.assertEqual(explanation.count("the control from line 16 runs on the PEs"), 4)
        self.assertNotIn("runs on the host", explanation)

    def test_the_explanation_says_why_a_loop_does_not_stay(self) -> None:
        for name, reason in (("seidel", "stage 1 has tiles that depend on each other"),
                             ("lu", "depend on the loop's counter"), ("dijkstra", "depend on data")):
            with self.subTest(name):
                explanation = self.execute(GEN, "--explain", "--target=fabric", PROGRAMS / "run" / f"{name}.c").stdout
                self.assertRegex(explanation, f"the loop at line [0-9]+ runs on the host, since .*{reason}")

    def test_a_stage_without_a_plan_streams_and_is_no_fallback(self) -> None:
        self.build(self.write("chase.c", CHASE), *SANITIZED)
        kernel = self.checked(AECUTE_FALLBACK="error")["chase"]
        self.assertEqual((kernel["streamed_tiles"], kernel["pes"]), (1, 1))
