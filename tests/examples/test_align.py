"""The alignment example, run as a user runs it."""
import gzip
import random
import re
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

from test_convolve import EXAMPLES

TARGETS = [target for target in ("cpu", "fabric", "cell", "opencl") if (EXAMPLES / f"align-{target}").exists()]
Gain = Callable[[str, str], int]
MATRIX = "# a comment\n   A  C  G  T  X\nA  2 -3 -1 -3 0\nC -3  3 -3 -1 0\nG -2 -3  4 -3 0\nT -3 -1 -3  5 0\nX 0 0 0 0 -1\n"


def default_gain(a: str, b: str) -> int:
    return 2 if a == b else -1


def matrix_gain(a: str, b: str) -> int:
    heading, *rows = (line.split() for line in MATRIX.splitlines()[1:])
    row, column = (heading.index(letter if letter in heading else "X") for letter in (a, b))
    return int(rows[row][column + 1])


def best_cell(query: str, ref: str, gain: Gain, first: int, further: int) -> list[int]:
    """Tries every length of gap, so it shares no idea with Gotoh's recurrence."""
    h = [[0] * (len(ref) + 1) for _ in range(len(query) + 1)]
    best = [0, -1, -1]
    for i, a in enumerate(query, 1):
        for j, b in enumerate(ref, 1):
            gaps = [h[i - k][j] - first - (k - 1) * further for k in range(1, i)]
            gaps += [h[i][j - k] - first - (k - 1) * further for k in range(1, j)]
            h[i][j] = max([0, h[i - 1][j - 1] + gain(a, b), *gaps])
            if h[i][j] > best[0]:
                best = [h[i][j], i - 1, j - 1]
    return best


def cigar_score(query: str, ref: str, fields: list[str], gain: Gain, first: int, further: int) -> int:
    i, j, score = int(fields[3]) + 1, int(fields[4]) + 1, 0
    for digits, step in reversed(re.findall(r"(\d+)([MID])", fields[5])):
        length = int(digits)
        i, j = i - length * (step != "D"), j - length * (step != "I")
        assert i >= 0 and j >= 0
        score += sum(map(gain, query[i:i + length], ref[j:j + length])) if step == "M" else further - first - length * further
    return score


class AlignTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.random = random.Random(6)

    def file(self, content: str | bytes) -> Path:
        path = self.folder / f"file{len(list(self.folder.iterdir()))}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def fasta(self, *sequences: str) -> Path:
        return self.file("".join(f">s{number} a remark\n{letters}\n" for number, letters in enumerate(sequences)))

    def dna(self, length: int) -> str:
        return "".join(self.random.choices("ACGT", k=length))

    def mutated(self, letters: str) -> str:
        return "".join(self.dna(self.random.randrange(4)) if self.random.random() < 0.1 else base for base in letters)

    def align(self, target: str, *arguments: str | Path) -> list[list[str]]:
        done = subprocess.run([EXAMPLES / f"align-{target}", *arguments], check=True, stdout=subprocess.PIPE, text=True,
                              env={"AECUTE_FALLBACK": "error", "PATH": "/usr/bin:/bin"})
        return [line.split("\t") for line in done.stdout.splitlines()]

    def test_scores_ends_and_cigars_are_right_on_every_target(self) -> None:
        ref = self.dna(40)
        queries = ["", "A", "ACAC", self.mutated(ref[5:35]), ref[:12] + "N" + ref[20:]]
        refs = ["", "A", "ACACACAC", ref]
        schemes: list[tuple[list[str | Path], Gain, int, int]] = [
            ([], default_gain, 1, 1), (["--gap-open=3"], default_gain, 3, 1),
            (["--gap-open=4", "--gap-extend=0", "--matrix", self.file(MATRIX)], matrix_gain, 4, 0)]
        for options, gain, first, further in schemes:
            for some in (queries, queries[:3], queries[3:]):  # as a batch, and pair by pair
                arguments: list[str | Path] = [self.fasta(*some), self.fasta(*refs), "--traceback", *options]
                lines = self.align("plain", *arguments)
                self.check_lines(lines, some, refs, gain, first, further)
                for target in TARGETS:
                    with self.subTest(target=target, options=options, queries=len(some)):
                        self.assertEqual(self.align(target, *arguments), lines)

    def check_lines(self, lines: list[list[str]], queries: list[str], refs: list[str], gain: Gain, first: int,
                    further: int) -> None:
        self.assertEqual([fields[:2] for fields in lines],
                         [[f"s{q}", f"s{r}"] for q in range(len(queries)) for r in range(len(refs))])
        for fields in lines:
            query, ref = queries[int(fields[0][1:])], refs[int(fields[1][1:])]
            self.assertEqual([int(field) for field in fields[2:5]], best_cell(query, ref, gain, first, further))
            self.assertEqual(cigar_score(query, ref, fields, gain, first, further), int(fields[2]))

    def test_scores_that_outgrow_16_bits_and_ties_are_exact(self) -> None:
        ref = self.dna(450)
        files = self.fasta(self.mutated(ref)), self.fasta(ref + "N" * 70 + ref)
        for options in (["--match=20"], ["--match=120", "--mismatch=-90", "--gap-open=150", "--gap-extend=40"]):
            expected = self.align("plain", *files, *options)
            self.assertLess(int(expected[0][4]), len(ref))
            for target in TARGETS:
                with self.subTest(target=target, options=options):
                    self.assertEqual(self.align(target, *files, *options), expected)
        self.assertGreater(int(expected[0][2]), 1 << 15)

    def test_a_traceback_crosses_blocks_of_rows(self) -> None:
        ref = self.dna(9000)
        query = self.mutated(ref)
        (fields,) = self.align("cpu", self.fasta(query), self.fasta(ref), "--gap-open=3", "--traceback")
        self.assertGreater(int(fields[2]), len(ref))
        self.assertEqual(cigar_score(query, ref, fields, default_gain, 3, 1), int(fields[2]))

    def test_paired_takes_the_records_in_step(self) -> None:
        self.assertEqual(self.align("cpu", self.fasta("AC", "GGG"), self.fasta("TAC", "GG"), "--paired"),
                         [["s0", "s0", "4", "1", "2"], ["s1", "s1", "4", "1", "1"]])

    def test_without_files_it_aligns_samples(self) -> None:
        (fields,) = self.align("cpu")
        self.assertGreater(int(fields[2]), 400)

    def test_the_form_of_a_file_changes_nothing(self) -> None:
        ref = self.fasta("TTACGTACGGTT")
        forms: list[str | bytes] = [
            ">q\nACGTACGG\n", ">q\nacgt\n\nACGG", "\ufeff\r\n>q remark\r\nACGT \r\n\r\nACGG\r\n", "> q\nACGTACGG\n",
            ">q\rACGT\rACGG\r", "@q\nACGTACGG\n+\n@>+IIIII\n\n", "@q\r\nACGTACGG\r\n+q\r\nIIIIIIII\r\n",
            gzip.compress(b">q\nACGT\n") + gzip.compress(b"ACGG\n")]
        for form in forms:
            self.assertEqual(self.align("cpu", self.file(form), ref), [["q", "s0", "16", "7", "9"]], form)
        for matrix in (MATRIX, "\ufeff" + MATRIX.lower().replace("\n", "\r\n\r\n"), MATRIX.replace("\n", "\r")):
            self.assertEqual(self.align("cpu", self.fasta("ACGT"), ref, "--matrix", self.file(matrix))[0][2], "14", matrix)

    def test_bad_input_is_named(self) -> None:
        good = self.fasta("ACGU")
        files: list[tuple[str | bytes, str]] = [
            ("", "holds no FASTA"), ("name,score\na > b\n", "neither FASTA nor FASTQ"), (b"\x89PNG\r\n>", "neither"),
            (">q\nAC-T\n", "'-' at position 3"), (b">q\nAC\0\n", "0x00"), ("@q\nACGT\n+\nII\n", "one quality for each"),
            ("@q\nAC\n+\nII\n@r\nACG", "one quality for each"), ("@q\nAC\n+\nII\nACGT\n", "what follows record 1"),
            ("@q\nAC\n+\nII\n@r\n", "one quality for each"),
            (gzip.compress(b">q\n" + self.dna(999).encode())[:-20], "cut short")]
        matrices = [("  A C\nA 1 2\nC 1\n", ":3: the row of C has 1 scores"), ("  A\nA x\n", "'x' is not a whole number"),
                    ("  A C\nA 1 2\n", "C has a column but no row"), ("  A\nA 1\n", "has C at position 2")]
        cases: list[tuple[list[str | Path], int, str]] = [
            ([good, self.folder / "none"], 1, "cannot open"), ([good, self.folder], 1, "cannot read"),
            ([good, self.fasta("A", "C"), "--paired"], 1, "as many queries"), ([good], 2, "two files"),
            ([self.fasta("A" * 3000)] * 2 + ["--match=1000000"], 1, "use smaller scores"),
            (["--gap-open=-3"], 2, "it is a cost"), (["--gap-extend=2"], 2, "less than --gap-extend"),
            (["--match=2.5"], 2, "whole number"), (["--match=1", "--matrix=x"], 2, "one or the other")]
        cases += [([self.file(content), good], 1, text) for content, text in files]
        cases += [([good, good, "--matrix", self.file(content)], 1, text) for content, text in matrices]
        for arguments, status, text in cases:
            done = subprocess.run([EXAMPLES / "align-cpu", *arguments], capture_output=True, text=True, check=False)
            self.assertEqual((done.returncode, done.stdout), (status, ""), text)
            self.assertIn(text, done.stderr)


if __name__ == "__main__":
    unittest.main()
