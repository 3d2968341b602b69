"""The essentials of --explain."""
import re

from explaining import PROGRAMS, ExplainTest, kernel

VECTORS = "int n, const float *in, const int *to, float *out"
INTERNALS = re.compile(r"floor_divide|\bae_|\bs\d+'|\w_(at|from|to|stored|index)\b|922337|\[\]|->\s*[{\[]|\(null\)")


class Explanations(ExplainTest):
    def assert_says(self, program: str, *lines: str) -> None:
        explanation = self.explain(PROGRAMS / "run" / program)
        for line in lines:
            self.assertIn(line, explanation)

    def of_loop(self, body: str) -> str:
        text = kernel(VECTORS, f"{{ float sum = 0; for (int i = 1; i < n; i++) {{ {body} }} out[0] = sum; }}")
        return "\n".join(self.explain(self.write("f.c", text)))

    def test_metadata_tiles_and_movement(self) -> None:
        self.assert_says("convolve_rgb.c", "I y from k while y < h - k", "R empty", "P y in tiles of tile_h",
                         "in[AE_AROUND(y, k)][AE_AROUND(x, k)]", "Mw out[y][x]",
                         "proved AE_READS covers the reads of 'c', 'in'",
                         "in[y_first - k .. y_last + k][x_first - k .. x_last + k]: halo along y and x",
                         "moves out out[y_first .. y_last][x_first .. x_last]",
                         "checked a fallback if 'out' overlaps other memory in use")

    def test_checked_and_promised(self) -> None:
        self.assert_says("bit_reverse.c", "AE_WRITES(out[reverse(i, bits)])", "R empty, as declared",
                         "checked AE_WRITES covers the writes to 'out', as the program runs",
                         "promised AE_INDEPENDENT holds, though data decides the use of 'out'")

    def test_precedence(self) -> None:
        self.assert_says("smith_waterman.c", "R (i, j) after (i - 1, j - 1), (i - 1, j), (i, j - 1)")

    def test_members_and_strides(self) -> None:
        self.assert_says("n_body.c", "Mw bodies[i].velocity", "in, out bodies[i_first .. i_last].velocity")
        self.assert_says("red_black.c", "Mw u[y * w + x]")
        self.assert_says("viterbi.c", "moves in model->move[0 .. 20][0 .. 20]")
        self.assert_says("dct_blocks.c", "Mw coefficients[AE_SPAN(top, top + 7) * w + left + AE_SPAN(0, 7)]")

    def test_reads_that_wrap_leave_the_loops_parallel(self) -> None:
        explanation = self.explain(PROGRAMS / "edge" / "unsigned_border.c")
        self.assertIn("loops y (line 12): parallel", explanation)
        self.assertIn("x (line 13): parallel", explanation)

    def test_own_writes_are_not_reads(self) -> None:
        self.assertIn("Mr in[i]\nMw out[i]", self.of_loop("out[i] = in[i]; out[i] *= out[i];"))
        self.assertIn("\nout[i]\nMw out[i]", self.of_loop("if (in[i] > 0) out[i] = 1; out[i] *= 2;"))

    def test_why_a_loop_is_in_order(self) -> None:
        explanation = self.of_loop("out[i] = out[i - 1];")
        self.assertIn("in order, since an iteration may read (line 6) an element of 'out' that an earlier", explanation)
        self.assertIn("\nvectors ", explanation)

    def test_hints_only_where_they_help(self) -> None:
        self.assertIn("AE_REDUCE(sum)", self.of_loop("sum += in[i];"))
        for body in ["sum = sum * 0.5f + in[i];", "out[i] = sum += in[i];", "sum += in[i]; out[i] = out[i - 1];"]:
            self.assertNotIn("AE_REDUCE", self.of_loop(body))
        self.assertIn("AE_INDEPENDENT", self.of_loop("out[to[i]] = in[i];"))
        self.assertNotIn("AE_INDEPENDENT", self.of_loop("out[to[i]] += in[i];"))

    def test_a_guard_on_data_is_no_promise_unless_it_matters(self) -> None:
        self.assertIn("proved AE_INDEPENDENT", self.of_loop("AE_INDEPENDENT(); if (in[i] > 0) out[i] += 1;"))
        self.assertIn("promised AE_INDEPENDENT", self.of_loop("AE_INDEPENDENT(); if (in[i] > 0) out[i] = out[i - 1];"))

    def test_nothing_internal_shows(self) -> None:
        for name in ["fdtd", "fft", "k_means", "n_body", "red_black", "sobel", "spmv_csr", "viterbi"]:
            for line in self.explain(PROGRAMS / "run" / f"{name}.c")[1:]:
                self.assertNotRegex(line, INTERNALS)
                self.assertLess(len(line), 200, line)
