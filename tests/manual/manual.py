"""Reads the code blocks of the manual, and follows a page as a reader would.

A block is written to a file if the text before it ends in "`NAME`:". A diff block changes the last such file. The commands
of an sh block must succeed, or fail if their last comment ends in "fails". A text block after that gives lines of their output, in which
"..." stands for anything. Console blocks are not run.
"""
import gzip
import os
import re
from dataclasses import dataclass
from pathlib import Path

from support import BUILD, ToolTest

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Block:
    language: str
    text: str
    file: str | None


def blocks_of(page: Path) -> list[Block]:
    pattern = r"(?:`([^`\n]+)`:\n\n)?^```(\w*)\n(.*?)^```$"
    return [Block(match[2], match[3], match[1] if match[2] in ("c", "make", "cmake") else None)
            for match in re.finditer(pattern, page.read_text(encoding="utf-8"), re.M | re.S)]


def patched(text: str, diff: str) -> str:
    def side(left_out: str) -> str:
        return "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != left_out)
    assert text.count(side("+")) == 1, diff
    return text.replace(side("+"), side("-"))


def tutorial_program() -> str:
    """blur.c, as the tutorial leaves it."""
    blocks = blocks_of(ROOT / "docs/tutorial.md")
    text = next(block.text for block in blocks if block.file == "blur.c")
    for block in blocks:
        if block.language == "diff":
            text = patched(text, block.text)
    return text


class ManualTest(ToolTest):
    def install(self, build: Path = BUILD) -> Path:
        """The installation is moved at once, and nothing may mind."""
        self.execute("cmake", "--install", build, "--prefix", "first place")
        return (self.folder / "first place").rename(self.folder / "moved")

    def shell(self, script: str, prefix: Path, status: int = 0) -> str:
        return self.execute("bash", "-euo", "pipefail", "-c", "exec 2>&1\n" + script, status=status,
                            PATH=f"{prefix}/bin:{os.environ['PATH']}", PKG_CONFIG_PATH=f"{prefix}/lib/pkgconfig").stdout

    def provide_inputs(self) -> None:
        (self.folder / "build").symlink_to(BUILD)
        for name in "blur.c", "program.c":
            self.write(name, tutorial_program())
        self.write("reference.fa", ">reference\nACGTTGCAAGGCTTACGATC\n")
        (self.folder / "reads.fq.gz").write_bytes(gzip.compress(b"@read\nTTGCAGGCTT\n+\nIIIIIIIIII\n"))
        (self.folder / "photo.jpg").symlink_to(ROOT / "docs/pictures/original.jpg")

    def assert_shows(self, output: str, expected: str) -> None:
        for line in expected.splitlines():
            pattern = ".*".join(re.escape(part) for part in " ".join(line.split()).split("..."))
            self.assertRegex(re.sub(r"[ \t]+", " ", output), f"(?m)^ ?{pattern}$")

    def follow(self, page: Path, prefix: Path) -> None:
        file, output = "", None
        for block in blocks_of(page):
            if block.file:
                file = self.write(block.file, block.text)
            elif block.language == "diff":
                self.write(file, patched(self.read(file), block.text))
            elif block.language == "text" and output is not None:
                self.assert_shows(output, block.text)
            output = self.run_block(block.text, prefix) if block.language == "sh" else None

    def run_block(self, text: str, prefix: Path) -> str | None:
        # Those of the checkout run the tests themselves, and others need a machine that we lack.
        if re.search(r"^(sudo|spu-gcc|ninja|tests/|\./run (bench|test|demo))", text, re.M):
            return None
        script = re.sub(r"(?m)^\./run build$", "", text)
        return self.shell(script, prefix, status=int(bool(re.search(r"#.* fails\n\Z", script))))
