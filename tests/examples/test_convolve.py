"""The convolve example, run as a user runs it, on pictures and kernel files that are made here."""
import ctypes
import ctypes.util
import os
import random
import resource
import signal
import struct
import subprocess
import tempfile
import unittest
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(os.environ["BUILD_FOLDER"]) / "examples"
STB = ctypes.CDLL(ctypes.util.find_library("stb"))
STB.stbi_load.restype = ctypes.POINTER(ctypes.c_ubyte)
LOPSIDED = "1 2 0\n0 3 0\n0 -1 5\n"


@dataclass(frozen=True)
class Picture:
    height: int
    width: int
    channels: int
    samples: list[int]

    def at(self, y: int, x: int, channel: int) -> int:
        y, x = min(max(y, 0), self.height - 1), min(max(x, 0), self.width - 1)
        return self.samples[(y * self.width + x) * self.channels + channel]


def noise(height: int, width: int, channels: int, levels: int = 256) -> Picture:
    return Picture(height, width, channels, random.Random(1).choices(range(levels), k=height * width * channels))


def png(picture: Picture, depth: int = 8) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pitch = picture.width * picture.channels
    rows = b"".join(b"\0" + b"".join(s.to_bytes(depth // 8, "big") for s in picture.samples[y * pitch:(y + 1) * pitch])
                    for y in range(picture.height))
    colour_type = {1: 0, 2: 4, 3: 2, 4: 6}[picture.channels]
    header = struct.pack(">IIBBBBB", picture.width, picture.height, depth, colour_type, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def decode(path: Path) -> Picture:
    width, height, channels = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    samples = STB.stbi_load(bytes(path), ctypes.byref(width), ctypes.byref(height), ctypes.byref(channels), 0)
    picture = Picture(height.value, width.value, channels.value, samples[:height.value * width.value * channels.value])
    STB.stbi_image_free(samples)
    return picture


class ConvolveTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.out = self.folder / "out.png"
        self.picture = self.write("in.png", png(noise(9, 11, 3)))

    def write(self, name: str, content: bytes | str) -> Path:
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def jpeg(self) -> Path:
        path, picture = self.folder / "in.jpg", noise(40, 50, 3)
        STB.stbi_write_jpg(bytes(path), picture.width, picture.height, 3, bytes(picture.samples), 90)
        return path

    def execute(self, target: str, *arguments: str | Path,
                prepare: Callable[[], None] | None = None) -> subprocess.CompletedProcess[bytes]:
        return subprocess.run([EXAMPLES / f"convolve-{target}", *arguments], capture_output=True, check=False,
                              env=os.environ | {"AECUTE_FALLBACK": "error"}, preexec_fn=prepare)

    def convolve(self, source: Path, kernel: str | Path, target: str = "cpu") -> bytes:
        done = self.execute(target, source, self.out, "--kernel", kernel)
        self.assertEqual((done.returncode, done.stderr), (0, b""))
        return self.out.read_bytes()

    def assert_refused(self, message: str, *arguments: str | Path, prepare: Callable[[], None] | None = None) -> None:
        self.out.write_bytes(b"earlier work")
        files = set(self.folder.iterdir())
        done = self.execute("cpu", *arguments, prepare=prepare)
        self.assertIn(done.returncode, (1, 2))
        self.assertIn(message, done.stderr.decode())
        self.assertEqual(done.stderr.count(b"\n"), 1)
        self.assertEqual(self.out.read_bytes(), b"earlier work")
        self.assertEqual(set(self.folder.iterdir()), files)

    def test_every_target_writes_the_bytes_of_the_plain_build(self) -> None:
        unlisted = self.write("nine.txt", "\n".join(" ".join(str(u * v % 7) for v in range(9)) for u in range(9)))
        sources = [self.write("grey.png", png(noise(37, 83, 1))), self.write("dot.png", png(noise(1, 1, 3))), self.jpeg()]
        kernels: list[str | Path] = ["identity", "emboss", "blur", "gaussian", unlisted]
        for source in sources:
            for kernel in kernels:
                expected = self.convolve(source, kernel, "plain")
                for target in ("cpu", "fabric", "cell"):
                    with self.subTest(source=source.name, kernel=kernel, target=target):
                        self.assertEqual(self.convolve(source, kernel, target), expected)

    def test_weights_lie_as_written_with_repeated_edges_and_alpha_kept(self) -> None:
        weights = [[int(word) for word in line.split()] for line in LOPSIDED.splitlines()]
        kernel = self.write("k.txt", LOPSIDED + "divisor 8\noffset -20\n")  # Eighths are exact in float.

        def expected(source: Picture, y: int, x: int, channel: int) -> int:
            if source.channels in (2, 4) and channel == source.channels - 1:
                return source.at(y, x, channel)
            total = sum(weights[u][v] * source.at(y + u - 1, x + v - 1, channel) for u in range(3) for v in range(3))
            return min(max((total + 4) // 8 - 20, 0), 255)

        for channels in (1, 2, 3, 4):
            source = noise(6, 7, channels)
            self.convolve(self.write("in.png", png(source)), kernel)
            samples = [expected(source, y, x, c) for y in range(6) for x in range(7) for c in range(channels)]
            self.assertEqual(decode(self.out), Picture(6, 7, channels, samples))

    def test_sixteen_bits_are_rounded_only_at_the_end(self) -> None:
        faint = noise(5, 5, 1, levels=256)
        self.convolve(self.write("in.png", png(faint, depth=16)), self.write("k.txt", "257\ndivisor 1"))
        self.assertEqual(decode(self.out), faint)

    def test_named_kernels_on_a_flat_picture(self) -> None:
        flat = self.write("flat.png", png(Picture(4, 4, 1, [90] * 16)))
        levels = {"blur": 90, "Gaussian": 90, "SHARPEN": 90, "emboss": 90, "identity": 90, "edge": 0, "sobel": 128}
        for name, level in levels.items():
            self.convolve(flat, name)
            self.assertEqual(decode(self.out).samples, [level] * 16, name)

    def test_kernel_files_as_people_save_them(self) -> None:
        expected = self.convolve(self.picture, self.write("k.txt", LOPSIDED))
        for text in (LOPSIDED.replace("\n", "\r\n"), LOPSIDED.replace("\n", "\r"), "\ufeff" + LOPSIDED, LOPSIDED.rstrip(),
                     "# title\n\n" + LOPSIDED.replace("\n", "  # row\n \n"), LOPSIDED.replace(" ", ", "),
                     LOPSIDED.replace(" ", ";"), LOPSIDED.replace(" ", "\t"), "DIVISOR 1e1\n" + LOPSIDED):
            self.assertEqual(self.convolve(self.picture, self.write("k.txt", text)), expected, text)

    def test_broken_kernels(self) -> None:
        cases: list[tuple[str | bytes, str]] = [
            ("", "k.txt: the file holds no weights"),
            ("1 2 1\r\n\r\n1 x 1\r\n", "k.txt:3: 'x' is not a number"),
            ("nan", "k.txt:1: 'nan' is not a number"),
            ("1e99", "k.txt:1: 1e99 is too large"),
            ("1 2 1\n1 2\n", "k.txt:2: this row has 2 weights, but the first has 3"),
            ("1 2\n1 2\n", "k.txt:1: this row has 2 weights"),
            ("1 2 1\n1 2 1\n", "k.txt:2: the file ends after 2 of 3 rows"),
            ("1\n1\n", "k.txt:2: one row too many"),
            ("1 " * 65, "k.txt:1: a row may have at most 63 weights"),
            ("1\ndivisor 0\n", "k.txt:2: cannot divide by 0"),
            ("1\noffset\n", "k.txt:2: 'offset' takes one number"),
            ("1\noffset 1\noffset 2", "k.txt:3: 'offset' is given twice"),
            (LOPSIDED.encode("utf-16"), "must be text in ASCII or UTF-8"),
        ]
        for text, message in cases:
            with self.subTest(message):
                self.assert_refused(message, self.picture, self.out, "--kernel", self.write("k.txt", text))
        self.assert_refused("blurr: no such file, and not one of the kernels blur,", self.picture, self.out,
                            "--kernel", "blurr")

    def test_broken_images(self) -> None:
        self.assert_refused("missing.png: No such file", self.folder / "missing.png", self.out)
        self.assert_refused("Is a directory", self.folder, self.out)
        for content in (b"", b"just some text"):
            self.assert_refused("bad: not a PNG or JPEG file", self.write("bad", content), self.out)
        for whole in (self.picture.read_bytes(), self.jpeg().read_bytes()):
            self.assert_refused("bad: the image is damaged", self.write("bad", whole[:len(whole) // 2]), self.out)
        self.assert_refused("more than the limit", self.write("bad", png(Picture(20000, 20000, 1, []))), self.out)

    def test_broken_command_lines(self) -> None:
        self.assert_refused("--radius", self.picture, self.out, "--radius", "3")
        self.assert_refused("--kernel", self.picture, self.out, "--kernel")
        self.assert_refused("expected two files", self.out)
        self.assert_refused("cannot write", self.picture, self.folder / "missing" / "out.png")

    def test_a_write_that_fails_halfway_leaves_the_old_file(self) -> None:
        def limit_file_size() -> None:
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048))

        self.assert_refused("cannot write", self.jpeg(), self.out, prepare=limit_file_size)

    def test_links_modes_and_pipes_survive(self) -> None:
        private = self.write("private.png", b"")
        private.chmod(0o600)
        self.out.symlink_to(private)
        written = self.convolve(self.picture, "gaussian")
        self.assertTrue(self.out.is_symlink())
        self.assertEqual(private.stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.execute("cpu", self.picture, "/dev/stdout").stdout, written)


if __name__ == "__main__":
    unittest.main()
