"""The error for a false annotation shows an iteration that breaks it, and a remedy that passes."""
import re

from explaining import ExplainTest, kernel
from support import GEN

VECTORS = "int n, int k, const float *in, float *out"
ROW = "for (int i = 2; i < n; i++)"
GRID = "for (int y = 1; y < n; y++) for (int x = 1; x < n; x++)"
TYPES = "typedef struct { float r, g, b; } Pixel;\nstatic float at(const float *a, int j) { return a[j + 1]; }"

# Parameters, loops, the false annotation, the body, and its right form.
REGIONS = [
    (VECTORS, ROW, "AE_READS(in[i])", "out[i] = in[i - 1] + in[i];", "AE_READS(in[AE_SPAN(i - 1, i)])"),
    (VECTORS, ROW, "AE_READS(in[i])", "out[i] = at(in, i);", "AE_READS(in[i + 1])"),
    (VECTORS, ROW, "AE_READS(in[i])", "for (int u = -k; u <= k; u++) out[i] += in[i + u];",
     "AE_READS(in[AE_AROUND(i, k)])"),
    (VECTORS, ROW, "AE_WRITES(out[i])", "int twice = 2 * i; out[twice] = 0;", "AE_WRITES(out[2 * i])"),
    (VECTORS, "for (int i = n - 1; i >= 0; i--)", "AE_READS(in[i])", "for (int j = i; j < n; j++) out[i] += in[j];",
     "AE_READS(in[AE_SPAN(i, n - 1)])"),
    (VECTORS, "for (int i = k % 2; i < n; i += 2)", "AE_READS(in[i])", "out[i] = in[i + 1];", "AE_READS(in[i + 1])"),
    ("int n, const Pixel *in, Pixel *out", ROW, "AE_READS(in[i].r)", "out[i] = in[i];", "AE_READS(in[i])"),
    ("int n, float **in, float *out", ROW, "AE_READS(in[i][0])", "out[i] = in[i - 1][1];", "AE_READS(in[i - 1][1])"),
]

PRECEDENCE = [
    (ROW, "AE_INDEPENDENT();", "out[i] = out[i - 1] + out[i - 2];"),
    (ROW, "AE_INDEPENDENT();", "out[i] = out[i - 1] + out[i / 2];"),
    (ROW, "AE_AFTER(i - 2);", "out[i] = out[i - 1];"),
    (ROW, "AE_INDEPENDENT();", "out[i] = sum; sum = in[i];"),
    ("for (int i = n; i > 0; i -= 2)", "AE_INDEPENDENT();", "out[i] = out[i + 2];"),
    (GRID, "AE_SPACE(y, x); AE_INDEPENDENT();", "out[y * n + x] = out[(y - 1) * n + x] + out[y * n + x - 1];"),
]


class Remedies(ExplainTest):
    def refusal(self, text: str) -> str:
        errors = self.execute(GEN, "--explain", self.write("f.c", text), status=1).stderr
        self.assertRegex(errors, r"error: .*iteration [iy] = -?\d")
        return errors

    def test_regions(self) -> None:
        for parameters, loops, false, body, right in REGIONS:
            with self.subTest(body):
                text = kernel(parameters, f"{loops} {{ {false}; {body} }}", TYPES)
                self.assertIn(f", {right} would be right", self.refusal(text))
                self.assertIn("proved", " ".join(self.explain(self.write("f.c", text.replace(false, right)))))

    def test_precedence(self) -> None:
        for loops, claim, body in PRECEDENCE:
            with self.subTest(body):
                text = kernel(VECTORS + ", float sum", f"{loops} {{ {claim} {body} }}")
                errors = self.refusal(text)
                self.assertNotIn("AE_REDUCE", errors)
                remedy = re.findall(r"note: .*(replace AE_INDEPENDENT by |add |remove AE_INDEPENDENT)(AE_.*;)?", errors)
                fixed = claim.replace("AE_INDEPENDENT();", "") + remedy[0][1]
                self.explain(self.write("f.c", text.replace(claim, fixed)))

    def test_sums(self) -> None:
        text = kernel("int n, const Pixel *in, Pixel *out", f"""{{
        Pixel sum = {{0, 0, 0}};
        {ROW} {{ AE_INDEPENDENT(); sum.r += in[i].r; sum.g += in[i].g; }}
        *out = sum;
    }}""", TYPES)
        self.assertIn("add AE_REDUCE(sum.r, sum.g);", self.refusal(text))
        fixed = text.replace("AE_INDEPENDENT();", "AE_INDEPENDENT(); AE_REDUCE(sum.r, sum.g);")
        self.assertIn("loops i (line 9): parallel", self.explain(self.write("f.c", fixed)))
