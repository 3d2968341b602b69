"""The fractal example, run as a user runs it."""
import ctypes
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_convolve import EXAMPLES, STB


class FractalTest(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory())) / "flake.png"

    def draw(self, target: str, *options: str) -> bytes:
        subprocess.run([EXAMPLES / f"fractal-{target}", self.out, *options], check=True,
                       env={"AECUTE_FALLBACK": "error"})
        return self.out.read_bytes()

    def test_every_target_writes_the_bytes_of_the_plain_build(self) -> None:
        for options in (["--levels=0"], ["--levels=5"], ["--pattern=Minkowski", "--levels=3"], ["--pattern=cesaro"]):
            expected = self.draw("plain", "--size=200", *options)
            for target in ("cpu", "fabric", "cell"):
                with self.subTest(options=options, target=target):
                    self.assertEqual(self.draw(target, "--size=200", *options), expected)

    def test_the_first_level_is_a_star_of_six_points(self) -> None:
        self.draw("cell", "--size=250", "--levels=1")
        sizes = [ctypes.byref(ctypes.c_int()) for _ in range(3)]
        pixels = STB.stbi_load(bytes(self.out), *sizes, 1)
        for x, y in ((125, 25), (125, 224), (38, 75), (211, 75), (38, 175), (211, 175)):
            self.assertTrue(any(pixels[(y + u) * 250 + x + v] for u in range(-2, 3) for v in range(-2, 3)), (x, y))
        self.assertEqual(pixels[125 * 250 + 125], 0)

    def test_bad_options_are_named(self) -> None:
        for option, text in (("--levels=13", "from 0 to 12"), ("--size=0", "--size is '0'"), ("--pattern=x", "'x'")):
            done = subprocess.run([EXAMPLES / "fractal-cell", self.out, option], capture_output=True, text=True,
                                  check=False)
            self.assertEqual(done.returncode, 2)
            self.assertIn(text, done.stderr)
            self.assertFalse(self.out.exists())


if __name__ == "__main__":
    unittest.main()
