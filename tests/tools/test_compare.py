"""aecute-compare's verdicts, and what its many runs leave behind."""
import json
import signal
import subprocess
from typing import Any

from support import COMPARE, MAIN, SCALE, ToolTest

FRAME = """#include <aecute.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
int in[999], out[999], place[999];
int main(int argc, char **argv)
{
    for (int i = 0; i < 999; i++)
        in[i] = i, place[i] = i %% 7;
    %s
    return 0;
}
"""
DOUBLE = "AE_KERNEL(twice) for (int i = 0; i < 999; i++) out[i] = 2 * in[i];"
# Stands for a fault outside the stages, which only the output can show.
IS_GENERATED = "\n#ifdef AECUTE_TIMED_H\n0\n#else\n1\n#endif\n"


class Compare(ToolTest):
    def compare(self, body: str, *arguments: str, status: int = 0, stdin: str = "", targets: str = "fabric") -> dict[str, Any]:
        done = self.execute(COMPARE, "--json", f"--targets={targets}", "-O0", self.write("p.c", FRAME % body), *arguments,
                            status=status, stdin=stdin)
        result = json.loads(done.stdout)
        self.assertEqual(result["agrees"], status == 0)
        return {target["name"]: target for target in result["targets"]}

    def test_one_table_keeps_times_and_cycles_apart(self) -> None:
        done = self.execute(COMPARE, self.write("scale.c", SCALE), self.write("main.c", MAIN), "-pthread", "--json", "r.json",
                            "--targets", "CPU, fabric,cell")
        self.assertRegex(done.stdout, r"\nscale +plain +reference +[\d.]+ [num]?s +1\.00x +- +- +-\n")
        self.assertRegex(done.stdout, r"\nscale +cpu +exact +[\d.]+ [num]?s +[\d.]+x +- +- +0\n")
        fabric, cell = (target["kernels"][0] for target in json.loads(self.read("r.json"))["targets"][2:])
        cycles, moved = fabric["report"]["cycles"], fabric["report"]["bytes_in"] + fabric["report"]["bytes_out"]
        self.assertRegex(done.stdout, rf"\nscale +fabric +exact +- +- +{cycles:,} +{moved:,} +0\n")
        self.assertIn("[11/11] running cell", done.stderr)
        self.assertEqual((cell["seconds"], cell["speedup"], cell["cycles"] > 0), (None, None, True))
        self.assertEqual(self.files(), {"scale.c", "main.c", "r.json"})

    def test_tiny_launches_are_counted(self) -> None:
        body = "for (int n = 0; n < 9; n++) { AE_KERNEL(few) for (int i = 0; i < n * 4 % 9; i++) out[i] += in[i]; }"
        report = self.compare(body, targets="cpu")["cpu"]["kernels"][0]["report"]
        self.assertEqual([report[field] for field in ("launches", "tiles", "space", "tile", "threads")], [9, 8, [8], [8], 1])

    def test_a_false_promise_is_caught_though_nothing_is_printed(self) -> None:
        body = "AE_KERNEL(scatter) for (int i = 0; i < 999; i++) { AE_INDEPENDENT(); out[place[i]] = out[place[i]] / 2 + i; }"
        cpu = self.compare(body, status=1, targets="cpu")["cpu"]
        self.assertEqual((cpu["status"], cpu["kernels"][0]["agreement"]), ("differs", "differs"))
        self.assertRegex(cpu["notes"][0], r"kernel 'scatter' differs .* out\[\d\] is")

    def test_output_and_status_must_agree(self) -> None:
        notes = {f'printf("a\\n%d\\n", {IS_GENERATED});': "line 2 of the output is '1', but the plain build's is '0'",
                 f"if ({IS_GENERATED}) abort();": "the program ended with a signal: Aborted, but its plain build with exit status 0",
                 f'fputc({IS_GENERATED}, fopen(argv[1], "w"));': "the file 'result' is not as the plain build wrote it"}
        for statement, note in notes.items():
            self.assertEqual(self.compare(DOUBLE + statement, "--", "result", status=1)["fabric"]["notes"][0], note)
        self.assertEqual(self.read("result"), "\0")

    def test_timings_and_allowed_rounding_are_no_difference(self) -> None:
        timed = f'clock_t start = clock(); {DOUBLE} printf("%ld\\n", (clock() - start) * 100 / CLOCKS_PER_SEC + 5 * {IS_GENERATED});'
        self.assertIn("vary between its own runs", self.compare(timed)["plain"]["notes"][0])
        summed = """float sum = 0; AE_KERNEL(sum) for (int i = 0; i < 999; i++) { AE_REDUCE(sum); sum += 1.f / (in[i] + 1); }
                    printf("%a\\n", sum);"""
        self.assertEqual(self.compare(summed, targets="cpu")["cpu"]["kernels"][0]["agreement"], "rounded")

    def test_every_run_gets_the_same_input_and_one_has_effect(self) -> None:
        self.write("log", "old ")
        body = DOUBLE + 'FILE *log = fopen(argv[1] + 6, "a"); for (int c; (c = getchar()) != EOF;) fputc(c, log);'
        result = self.compare(body, "--", "--log=log", stdin="new")
        self.assertEqual((self.read("log"), result["plain"]["notes"]), ("old new", []))

    def test_fallbacks_are_counted_and_explained(self) -> None:
        body = "int *to = argc ? in + 1 : out; AE_KERNEL(shift) for (int i = 0; i < 998; i++) to[i] = in[i] + 2;"
        fabric = self.compare(body)["fabric"]
        self.assertEqual(fabric["kernels"][0]["fallbacks"], 1)
        self.assertIn("overlaps", fabric["notes"][0])

    def test_a_missing_device_is_skipped(self) -> None:
        source = self.write("p.c", FRAME % DOUBLE)
        (self.folder / "none").mkdir()
        self.assertIn("\nopencl: skipped: ",
                      self.execute(COMPARE, "--targets=opencl,fabric", source, OCL_ICD_VENDORS="none/").stdout)
        self.assertIn("nothing was compared",
                      self.execute(COMPARE, "--targets=opencl", source, status=2, OCL_ICD_VENDORS="none/").stderr)

    def test_mistakes(self) -> None:
        self.write("p.c", FRAME % DOUBLE)
        self.write("data", "precious")
        mistakes: dict[str, list[str]] = {
                    "no C source file": [], "cannot read 'absent.c'": ["absent.c"],
                    "unknown target 'gpu'": ["--targets=cpu,gpu", "p.c"], "strict, contract or fast": ["--fp=x", "p.c"],
                    "not that of C source": ["--html", "p.c"], "cannot write 'absent/p.html'": ["--html=absent/p.html", "p.c"],
                    "cannot write '.'": ["--html=.", "p.c"], "a file of their own": ["--html=r", "--json=./r", "p.c"],
                    "no file '512'; the program's own arguments go after --": ["p.c", "512"],
                    "among the program's arguments": ["--json=./data", "p.c", "--", "data"],
                    "does not build for the target plain": ["--targets=cpu", self.write("bad.c", "int main(")],
                    "launched no kernel": ["--targets=cpu", self.write("idle.c", FRAME % "")]}
        for text, arguments in mistakes.items():
            with self.subTest(text):
                self.assertIn(text, self.execute(COMPARE, *arguments, status=2).stderr.splitlines()[-1])
        self.assertEqual((self.read("data"), self.read("p.c")), ("precious", FRAME % DOUBLE))

    def test_an_interruption_leaves_the_first_result_and_no_temporary(self) -> None:
        body = DOUBLE + f'fclose(fopen(argv[1], "w")); if ({IS_GENERATED}) sleep(60); fputs("done", fopen(argv[1], "w"));'
        with subprocess.Popen([COMPARE, "--targets=fabric", self.write("p.c", FRAME % body), "--", "result"], cwd=self.folder,
                              env={"PATH": "/usr/bin:/bin", "TMPDIR": str(self.temporaries)}, stdin=subprocess.PIPE,
                              stderr=subprocess.PIPE, text=True) as child:
            assert child.stderr
            self.assertTrue(any("verifying fabric" in line for line in child.stderr))
            child.terminate()
            self.assertEqual(child.wait(30), -signal.SIGTERM)
        self.assertEqual(self.read("result"), "done")
