"""The heat example, run as a user runs it."""
import ctypes
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_convolve import EXAMPLES, STB

TARGETS = [target for target in ("cpu", "fabric", "cell", "opencl") if (EXAMPLES / f"heat-{target}").exists()]


class HeatTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "plate.png"

    def diffuse(self, target: str, *options: str) -> tuple[str, bytes]:
        variables = {"AECUTE_FALLBACK": "error", "AECUTE_REPORT": str(self.folder / "report.json")}
        done = subprocess.run([EXAMPLES / f"heat-{target}", self.out, *options], check=True, capture_output=True,
                              text=True, env=os.environ | variables)
        return done.stdout, self.out.read_bytes()

    def test_every_target_agrees_with_the_plain_build(self) -> None:
        self.assertLessEqual({"cpu", "fabric", "cell"}, set(TARGETS))
        for options, verdict in ((["--size=3"], "settled"), (["--size=37", "--tolerance=0.02"], "settled"),
                                 (["--size=150", "--max-steps=7"], "not settled after 7 steps")):
            expected = self.diffuse("plain", *options)
            self.assertTrue(expected[0].startswith(verdict), expected[0])
            for target in TARGETS:
                with self.subTest(options=options, target=target):
                    self.assertEqual(self.diffuse(target, *options), expected)

    def test_the_steady_state_is_that_of_the_heat_equation(self) -> None:
        # The heater misses the one inner point, which comes to the mean of the four edges.
        said, _ = self.diffuse("cpu", "--size=3", "--tolerance=0")
        self.assertAlmostEqual(float(said.split()[-2]), 25, places=4)
        self.diffuse("cpu", "--size=64")
        sizes = [ctypes.byref(ctypes.c_int()) for _ in range(3)]
        pixels = STB.stbi_load(bytes(self.out), *sizes, 1)
        edge, between, heater, corner = (pixels[8 * (y * 512 + x)] for x, y in ((0, 40), (26, 40), (43, 40), (62, 1)))
        self.assertGreater(min(edge, heater), between)
        self.assertGreater(between, corner)

    def test_the_host_traffic_of_the_fabric_does_not_grow_with_the_steps(self) -> None:
        traffic = []
        for steps in (10, 100):
            self.diffuse("fabric", "--size=64", f"--max-steps={steps}")
            report = json.loads((self.folder / "report.json").read_text())["kernels"][0]
            self.assertGreater(report["pes"], 1)
            traffic.append((report["bytes_in"], report["bytes_out"], report["host_cycles"]))
        self.assertEqual(traffic[0], traffic[1])

    def test_bad_options_are_named(self) -> None:
        for option, text in (("--size=2", "from 3 to 8192"), ("--tolerance=nan", "'nan'"), ("--max-steps=x", "'x'")):
            done = subprocess.run([EXAMPLES / "heat-cpu", self.out, option], capture_output=True, text=True, check=False)
            self.assertEqual(done.returncode, 2)
            self.assertIn(text, done.stderr)
            self.assertFalse(self.out.exists())


if __name__ == "__main__":
    unittest.main()
