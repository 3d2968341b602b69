"""Random pipelines, time loops and products against their plain build.

FUSION_SEEDS=FIRST:COUNT and FUSION_TARGETS=cpu,cell choose other kernels and targets than ctest's."""
import os
from pathlib import Path

from kernels import Kernel, program
from support import BUILD, CC, ToolTest

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
KERNELS_IN_A_FILE = 20
TILES = ["0x0", "1x1", "3x7", "5x33"]


class RandomKernels(ToolTest):
    def compare(self, kernels: list[Kernel], target: str) -> None:
        (self.folder / "kernels.c").write_text(program(kernels))
        self.execute("gcc", f"-I{BUILD / 'include'}", f"-I{PROGRAMS}", "kernels.c", "-o", "plain")
        self.execute(CC, f"--target={target}", "-DAECUTE_ISA_BASELINE", f"-I{PROGRAMS}", "kernels.c", "-o", "generated")
        expected = self.execute("./plain").stdout.splitlines()
        for tile in TILES if target == "cpu" else ["0x0", "5x9"]:
            settings = ["AECUTE_TILE=" + ",".join(f"{kernel.name}:{tile}" for kernel in kernels), "OMP_NUM_THREADS=2",
                        "AECUTE_FALLBACK=quiet", "AECUTE_TIME_TILING=always", "AECUTE_THREADS=all", "AECUTE_FABRIC=3x3"]
            found = self.execute("env", *settings, "./generated").stdout.splitlines()
            self.assertEqual(len(found), len(expected))
            wrong = {line.split()[0] for line, right in zip(found, expected) if line != right}
            self.assertFalse(wrong, f"on {target} with tiles of {tile}:\n" +
                             "".join(kernel.definition() for kernel in kernels if kernel.name in wrong))

    def test_results_are_those_of_the_plain_build(self) -> None:
        first, count = map(int, os.environ.get("FUSION_SEEDS", "0:40").split(":"))
        for target in os.environ.get("FUSION_TARGETS", "cpu,cell").split(","):
            for start in range(first, first + count, KERNELS_IN_A_FILE):
                with self.subTest(target=target, seed=start):
                    self.compare([Kernel(seed) for seed in range(start, start + KERNELS_IN_A_FILE)], target)
