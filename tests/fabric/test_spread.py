"""Large problems use many PEs. A selection of the corpus is tried, or with AECUTE_TEST_ALL=1 all of it."""
import math
import os
import re

from fabric_support import PROGRAMS, FabricCase

SELECTION = ["bit_reverse", "convolve_rgb", "heat_3d", "lattice_boltzmann", "life", "red_black", "spmv_csr"]
# Tiles of a wavefront are large, since each wave is a trip to the host; and a gather from all over an array streams.
FEWER = {"dither", "nussinov", "seidel", "ellpack"}
HOST_CHANNELS = 16  # So many PEs can stream.
LARGE = 4000  # Iterations of the heaviest band.
MOST_DOUBLINGS = 7
MOST_WORK = 20_000_000  # Modelled cycles of all PEs, beyond which the size is not doubled again.


class SpreadTest(FabricCase):
    def check(self, name: str, size: int) -> int:
        """Returns how many kernels became large."""
        self.build(PROGRAMS / "run" / f"{name}.c", "-O0", "-pthread")
        for _ in range(MOST_DOUBLINGS):
            size *= 2
            kernels = self.checked(str(size), AECUTE_FABRIC="16x16").values()
            large = [kernel for kernel in kernels if math.prod(kernel.get("space", [])) >= LARGE]
            if len(large) == len(kernels) or sum(kernel["work_cycles"] for kernel in kernels) > MOST_WORK:
                break
        for kernel in large:
            self.assertGreater(kernel["pes"], 1 if kernel["name"] in FEWER else HOST_CHANNELS,
                               f"{kernel['name']} at size {size}")
        return len(large)

    def test_large_problems_use_many_pes(self) -> None:
        everything = os.environ.get("AECUTE_TEST_ALL") == "1"
        for path in sorted((PROGRAMS / "run").glob("*.c")):
            text = path.read_text(encoding="utf-8")
            default = re.search(r"size_argument\(argc, argv, (\d+)\)", text)
            if default and "/* not on fabric */" not in text and (everything or path.stem in SELECTION):
                with self.subTest(path.stem):
                    self.assertTrue(self.check(path.stem, int(default[1])) or path.stem not in SELECTION)
