"""Generated programs on the Cell's model: what they move, what they are charged, and where they run."""
import json
from pathlib import Path
from typing import Any

from support import CC, COMPILERS, GEN, MAIN, SCALE, STRICT, ToolTest

ROOT = Path(__file__).resolve().parents[2]
PROGRAMS = ROOT / "tests" / "programs" / "run"
INCLUDE = CC.parents[1] / "include"
Report = dict[str, dict[str, Any]]

CONVOLVE = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **arguments)
{
    int h = atoi(arguments[1]), w = atoi(arguments[2]), k = atoi(arguments[count - 1]);
    float *in = calloc(h * w + 1, 4), *out = calloc(h * w + 3, 4), c[225];
    for (int i = 0; i < h * w; i++)
        in[i + 1] = c[i % 225] = (float)(i % 251) / 7;
    AE_KERNEL(convolve) AE_SPECIALIZE(k, 1, 7)
    for (int y = k; y < h - k; y++)
        for (int x = k; x < w - k; x++) {
            float sum = 0;
            for (int u = -k; u <= k; u++)
                for (int v = -k; v <= k; v++)
                    sum += c[(k + u) * 15 + k + v] * (in + 1)[(y + u) * w + x + v];
            (out + 3)[y * w + x] = sum;
        }
    double sum = 0;
    for (int i = 0; i < h * w + 3; i++)
        sum += (double)out[i] * (i % 1009);
    printf("%a\\n", sum);
}
"""

# The cycles of each further iteration, counted from the source and the table in docs/cell.md. Each depends on the one
# before, so it is scalar, and its loop adds a step and a comparison.
COUNTS = {
    "s = s * t + 1": 2 + 2,
    "s = t / s": 8 + 2,
    "s = sinf(s)": 40 + 2,
    "u = u / 3 * u + 7": 40 + 5 + 1 + 2,
    "e = e * e - 1": 7 + 7 + 2,
    "{ for (int j = 0; j < m; j++) s = s * t + 1; s = -s; }": 3 * (2 + 2) + 18 + 1 + 2,
}

COUNTED = """#include <aecute.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
int main(int count, char **arguments)
{
    int n = atoi(arguments[count - 1]), m = count + 1;
    float s = 0.5f, t = 0.25f;
    double e = 0.5;
    unsigned u = 5;
%s
    printf("%%f %%f %%u\\n", s, e, u);
}
"""

UNPLANNED = """#include <aecute.h>
#include <stdio.h>
typedef struct node { struct node *next; long value; } node;
int main(void)
{
    static node nodes[1000];
    static int sums[9];
    for (int i = 1; i < 1000; i++)
        nodes[i * 7 % 1000] = (node){&nodes[(i - 1) * 7 % 1000], i};
    node *at = &nodes[993];
    long total = 0;
    AE_KERNEL(walk)
    while (at->next) {
        total += at->value;
        at->value = total;
        at = at->next;
    }
    int n = 100000 + (int)(total % 2);
    AE_KERNEL(large_local)
    for (int i = 0; i < 9; i++) {
        int seen[n];
        for (int j = 0; j < n; j += 97)
            seen[j] = i ^ j;
        for (int j = 0; j < n; j += 97)
            sums[i] += seen[(n - 1) / 97 * 97 - j] % (j + 1);
    }
    printf("%ld %ld %d %d %d\\n", total, nodes[7].value, (int)(at - nodes), sums[0], sums[8]);
}
"""

ACROSS_4_GIB = """#define _DEFAULT_SOURCE
#include <aecute.h>
#include <stdio.h>
#include <sys/mman.h>
int main(void)
{
    char *wanted = (char *)(7ULL << 32) - (1 << 16);
    char *bytes = mmap(wanted, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes != wanted)
        return 1;
    AE_KERNEL(across)
    for (int i = 3; i < 130001; i++)
        bytes[i] += (char)(i % 101 + 1);
    unsigned hash = 0;
    for (int i = 0; i < 1 << 17; i++)
        hash = 31 * hash + (unsigned)bytes[i];
    printf("%u\\n", hash);
}
"""


def gigabytes_a_second(kernel: dict[str, Any]) -> float:
    return float((kernel["bytes_in"] + kernel["bytes_out"]) / kernel["cycles"] * 3.2)


class CellTest(ToolTest):
    def build(self, *sources: str | Path) -> None:
        self.execute(CC, "--target=cell", "-O1", *sources, "-lm", "-o", "program")
        self.execute("gcc", "-O1", "-ffp-contract=off", f"-I{INCLUDE}", *sources, "-lm", "-o", "plain")

    def checked(self, *arguments: str, **environment: str) -> Report:
        """The report of a run that prints what the plain build does."""
        actual = self.execute("./program", *arguments, status=0, AECUTE_REPORT="report.json", AECUTE_FALLBACK="error",
                              **environment)
        self.assertEqual(actual.stdout, self.execute("./plain", *arguments).stdout)
        return self.last_report()

    def test_a_convolution_on_odd_pitches_moves_each_pixel_once_and_hides_it(self) -> None:
        self.build(self.write("convolve.c", CONVOLVE))
        light = self.checked("1021", "4093", "1")["convolve"]
        self.assertEqual((light["spes"], light["cached_regions"]), (8, 0))
        self.assertEqual(light["bytes_out"] // 1024, 4 * 1019 * 4091 // 1024)
        self.assertLess(light["bytes_in"], 1.1 * 4 * 1021 * 4093)
        self.assertTrue(0.9 * 22 < gigabytes_a_second(light) <= 22, light)

        heavy = self.checked("526", "515", "7")["convolve"]
        arithmetic = 512 * 501 * 225 * 2 / 4
        self.assertTrue(arithmetic < heavy["work_cycles"] < 1.6 * arithmetic, heavy)
        self.assertLess(heavy["stall_cycles"], 0.05 * 8 * heavy["cycles"])
        alone = self.checked("526", "515", "7", AECUTE_SPES="1")["convolve"]
        self.assertGreater(alone["cycles"], 7.5 * heavy["cycles"])

    def test_time_is_the_same_whatever_the_seed_and_the_trace_shows_it(self) -> None:
        self.build(PROGRAMS / "smith_waterman.c")
        first, = self.checked("400", AECUTE_TRACE="trace.json").values()
        second, = self.checked("400", AECUTE_CELL_SEED="12345", AECUTE_TRACE="trace.json").values()
        self.assertEqual(first | {"seconds": 0}, second | {"seconds": 0})
        self.assertEqual(first["spes"], 8)
        events = json.loads(self.read("trace.json"))
        self.assertEqual({event["pid"] for event in events if event["name"] == "signal"}, set(range(1, 9)))
        stalled = sum(event["dur"] for event in events if event["name"] == "stall") * 3200
        self.assertAlmostEqual(stalled / first["stall_cycles"], 1, delta=0.05)
        self.assertLessEqual({"work", "get", "put"}, {event["name"] for event in events})

    def test_a_recurrence_passes_its_edges_between_local_stores_and_scales(self) -> None:
        self.build(PROGRAMS / "gotoh_rows.c")
        ring, alone = (self.checked("16000", AECUTE_SPES=spes)["gotoh_rows"] for spes in "81")
        self.assertGreater(ring["bytes_passed"], 5 * ring["bytes_out"])
        self.assertGreater(alone["cycles"], 7 * ring["cycles"])

    def test_streams_move_each_byte_about_once_and_hide_it(self) -> None:
        self.build(PROGRAMS.parent / "cell" / "edge" / "streams.c")
        report = self.checked()
        for name, least in {"long_rows": 2 * 4 * 9 * 70001, "merge": 2 * 4 * 150001}.items():
            self.assertLess(report[name]["bytes_in"], 1.05 * least, name)
        for name in ("there_and_back", "long_rows", "merge", "ragged_structs", "steered"):
            self.assertLess(report[name]["stall_cycles"], 0.05 * report[name]["work_cycles"], name)
        for name in ("ragged_structs", "steered"):
            self.assertEqual(report[name]["cached_regions"], 0)
            self.assertGreater(report[name]["work_cycles"], 7 * report[name]["cycles"], f"{name} is not balanced")

    def test_a_band_that_its_scores_steer_is_streamed_however_it_is_written(self) -> None:
        for name in ("adaptive_band", "events_rotating"):
            self.build(PROGRAMS / f"{name}.c")
            kernel, = self.checked("20000").values()
            self.assertLess(kernel["bytes_in"], 0.15 * kernel["bytes_out"], name)  # The inputs are up to 0.1.
            self.assertLess(kernel["stall_cycles"], 0.01 * kernel["work_cycles"], name)

    def test_intermediates_of_a_pipeline_stay_in_the_local_store(self) -> None:
        self.build(PROGRAMS / "harris.c")
        harris, image = self.checked("1000")["harris"], 4 * 1000 * 2009
        self.assertLessEqual(harris["bytes_out"], image)
        self.assertLess(harris["bytes_in"], 1.15 * image)

    def test_the_ppe_waits_only_for_what_it_uses(self) -> None:
        self.build(PROGRAMS.parent / "cell" / "edge" / "queued.c")
        orders = {name: kernel["orders"] for name, kernel in self.checked().items()}
        self.assertEqual(orders, {"unwatched": 4, "watched": 10, "refilled": 10, "own_buffer": 10})

    def test_the_cache_alone_is_slower(self) -> None:
        self.build(PROGRAMS / "matvec.c")
        planned, cached = self.checked("512")["matvec"], self.checked("512", AECUTE_CELL_CACHE_ONLY="1")["matvec"]
        self.assertEqual((planned["cached_regions"], cached["cached_regions"]), (0, 3))
        self.assertGreater(cached["cycles"], 2 * planned["cycles"])

    def test_work_agrees_with_an_independent_count(self) -> None:
        kernels = "\n".join(f"    AE_KERNEL(k{number}) for (int i = 0; i < n; i++) {{ {statement}; }}"
                            for number, statement in enumerate(COUNTS))
        self.build(self.write("counted.c", COUNTED % kernels))
        fewer, more = self.checked("100"), self.checked("200")
        for number, (statement, cycles) in enumerate(COUNTS.items()):
            with self.subTest(statement):
                self.assertEqual(more[f"k{number}"]["work_cycles"] - fewer[f"k{number}"]["work_cycles"], 100 * cycles)

    def test_pointer_walks_and_large_local_arrays_run_on_spes(self) -> None:
        self.build(self.write("unplanned.c", UNPLANNED))
        report = self.checked(AECUTE_VERIFY="1")
        self.assertGreater(report["walk"]["bytes_out"], 999 * 8)
        self.assertEqual(report["large_local"]["spes"], 8)

    def test_a_nest_that_is_blocked_by_hand_gets_tiles_of_whole_blocks(self) -> None:
        self.build(PROGRAMS / "transpose.c")
        self.assertGreater(gigabytes_a_second(self.checked("700")["transpose"]), 5)

    def test_lists_split_at_4_gib(self) -> None:
        self.build(self.write("across.c", ACROSS_4_GIB))
        self.assertEqual(self.checked(AECUTE_SPES="1")["across"]["cached_regions"], 0)

    def test_two_files_take_turns_and_bad_settings_are_named(self) -> None:
        main = MAIN.replace("    scale(3, in, out);", "    scale(3, in, out), again(3, out, in), scale(3, in, out);")
        self.build(self.write("scale.c", SCALE), self.write("other/scale.c", SCALE.replace("scale", "again")),
                   self.write("main.c", "void again(int n, const int *in, int *out);\n" + main))
        report = self.checked()
        self.assertEqual((report["scale"]["launches"], report["again"]["launches"]), (2, 1))
        for variable, value in (("AECUTE_SPES", "9"), ("AECUTE_CELL_SEED", "x"), ("AECUTE_CELL_CACHE_ONLY", "yes")):
            self.assert_one_error(f"{variable} is '{value}'", "./program", **{variable: value})
        self.assert_one_error("cannot write AECUTE_TRACE", "./program", AECUTE_TRACE="no/such/folder")

    def needs(self, *sources: str | Path, compiler: str = "gcc", flags: list[str] = STRICT) -> set[str]:
        """The symbols that these sources leave undefined when they are built as for hardware."""
        self.execute(compiler, *flags, "-DAECUTE_CELL_SDK", f"-I{INCLUDE}",
                     f"-I{INCLUDE}/aecute/cell", "-r", *sources, "-o", "part.o")
        return set(self.execute("nm", "--undefined-only", "--just-symbols", "part.o").stdout.split())

    def test_the_two_programs_build_apart_and_without_the_model(self) -> None:
        self.execute(GEN, "--target=cell", self.write("in.c", UNPLANNED), "-o", "out.c")
        for compiler in COMPILERS:
            self.assertIn("ae_out_spe", self.needs("out.c", compiler=compiler))
            spe_needs = self.needs("-Dmain=spu_main", "out_spe.c", compiler=compiler)
            self.assertIn("ae_spe_serve", spe_needs)
        for name in self.files():
            if name.endswith("_stage1_spe.c"):
                self.assertNotRegex(self.read(name).replace("long long", ""), r"\blong\b|\*ae_at;")
        left = self.needs("-Dmain=spu_main", "out_spe.c", *(ROOT / "runtime" / "cell" / "spe").glob("*.c"),
                          flags=[])
        ours = {name for name in left if name.startswith("ae_")}
        self.assertEqual({name for name in ours if not name.startswith(("ae_mfc", "ae_channel"))}, set())
