"""The event aligner, run as a user runs it."""
import os
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path

EXAMPLES = Path(os.environ["BUILD_FOLDER"]) / "examples"
FILES = ("model.tsv", "reads.tsv", "reads.fasta", "events.tsv")


def run(target: str, *arguments: str | Path, **settings: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([EXAMPLES / f"abea-{target}", *arguments], capture_output=True, text=True, check=False,
                          env=os.environ | {"AECUTE_FALLBACK": "error"} | settings)


class AbeaTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())) / "reads"
        self.assertEqual(run("plain", self.folder, "--write-sample").returncode, 0)

    def edit(self, name: str, change: Callable[[str], str]) -> None:
        path = self.folder / name
        path.write_text(change(path.read_text()), encoding="utf-8")

    def write_reads(self, *reads: tuple[str, list[float]]) -> None:
        table, fasta, events = "read\tid\tn_bases\tn_events\tscale\tshift\n", "", "read\tmean\n"
        for number, (bases, means) in enumerate(reads):
            table += f"{number}\tr{number}\t{len(bases)}\t{len(means)}\t1\t0\n"
            fasta += f">r{number} a description\n{bases}\n"
            events += "".join(f"{number}\t{mean}\n" for mean in means)
        for name, text in zip(FILES[1:], (table, fasta, events)):
            (self.folder / name).write_text(text)

    def clear_read(self, kmers: int) -> tuple[str, list[float]]:
        """Bases and their levels, each far from the one before."""
        rows = [line.split("\t") for line in (self.folder / "model.tsv").read_text().splitlines()[1:]]
        model = {row[0]: float(row[1]) for row in rows}
        bases, levels = "GATTAC", [model["GATTAC"]]
        while len(levels) < kmers:
            choices = sorted("ACGT", key=lambda base: abs(model[bases[-5:] + base] - levels[-1]))
            bases += choices[-1]
            levels.append(model[bases[-6:]])
        return bases, levels

    def test_every_target_prints_the_table_of_the_plain_build(self) -> None:
        runs: list[tuple[str, dict[str, str]]] = [("cpu", {"AECUTE_CPU": "baseline"})]
        runs += [(target, {}) for target in ("cpu", "cell", "fabric")]
        runs += [("opencl", {"AECUTE_OPENCL_SHAPE": shape}) for shape in ("vector", "group", "single")]
        expected = run("plain").stdout
        self.assertGreater(expected.count("\n"), 5000)
        for target, settings in runs:
            if (EXAMPLES / f"abea-{target}").exists():
                with self.subTest(target=target, settings=settings):
                    done = run(target, **settings)
                    self.assertEqual((done.returncode, done.stdout), (0, expected), done.stderr)

    def test_the_size_of_a_batch_changes_nothing(self) -> None:
        for size in ("0.001", "0.5"):
            self.assertEqual(run("cpu", self.folder, "--summary", "--batch", size).stdout, run("plain", "--summary").stdout)

    def test_it_finds_the_path_that_made_the_events(self) -> None:
        bases, levels = self.clear_read(295)
        kmers = [k for k in range(295) for _ in range(1 + (k % 3 == 0) + 6 * (100 < k < 130))]
        self.write_reads((bases, [levels[k] for k in kmers]))
        rows = "".join(f"0\t{event}\t{kmer}\n" for event, kmer in enumerate(kmers))
        self.assertEqual(run("cpu", self.folder).stdout, "read\tevent\tkmer\n" + rows)

    def test_reads_that_fail_are_reported_and_the_others_go_on(self) -> None:
        bases, levels = self.clear_read(95)
        self.write_reads(("ACGT", [90]), (bases, []), (bases, [90] * 1500), (bases, [400] * 100),
                         (bases, levels[:1] + levels[-1:]), (bases[:6], levels[:1]))
        done = run("cpu", self.folder)
        self.assertEqual((done.returncode, done.stdout), (0, "read\tevent\tkmer\n5\t0\t0\n"))
        for number, cause in enumerate(("4 bases", "no events", "15 or more", "mean emission", "")):
            self.assertRegex(done.stderr, f"read {number} is left out: .*{cause}")

    def test_files_as_people_save_them(self) -> None:
        self.edit("reads.fasta", lambda text: text.replace("GATT", "GA\nTT"))
        self.edit("events.tsv", lambda text: "\n".join("\t".join(row.split("\t")[::-1]) for row in text.split("\n")))
        for name in FILES:
            self.edit(name, lambda text: "\ufeff" + text.lower().replace("\n", " \r\n\r\n").rstrip())
        self.assertEqual(run("cpu", self.folder).stdout, run("plain").stdout)

    def test_bad_files_are_named_with_the_line(self) -> None:
        cases: list[tuple[str, Callable[[str], str], str]] = [
            ("events.tsv", lambda text: text.replace("\n0\t", "\n0\n0\t", 1), "events.tsv:2: the row has no 'mean'"),
            ("events.tsv", lambda text: text.replace("\n0\t", "\n0\tx", 1), "events.tsv:2: 'mean' is 'x"),
            ("events.tsv", lambda text: text.replace("\n0\t", "\n0\t9\n0\t", 1), "events.tsv:2: read 0 has .*tsv:2 says"),
            ("events.tsv", lambda text: text + "8\t90\n", r"events.tsv:\d+: another read .*reads.tsv ends at line 9"),
            ("reads.fasta", lambda text: text.replace("\n", "\nA", 1), "fasta:1: read 0 has 41 bases .*tsv:2 says 40"),
            ("reads.fasta", lambda text: text.replace("-1\n", "-10\n"), "fasta:3: found '>synthetic-10' in place of"),
            ("reads.fasta", lambda text: text[:text.rindex(">")], "fasta:14: the file ends before '>synthetic-7'"),
            ("reads.tsv", lambda text: text.replace("\t40\t", "\t-40\t"), "reads.tsv:2: 'n_bases' is '-40'"),
            ("reads.tsv", lambda text: text.replace("\t", ","), "reads.tsv:1: the header has no column 'read'"),
            ("model.tsv", lambda text: text.replace("AAAAAC", "AAAAAA"), "model.tsv:3: AAAAAA has a row already"),
            ("model.tsv", lambda text: text[:text.index("TTTTTT")], "model.tsv:4096: the file ends after 4095"),
        ]
        for name, change, message in cases:
            with self.subTest(message=message):
                good = (self.folder / name).read_text()
                self.edit(name, change)
                done = run("cpu", self.folder)
                (self.folder / name).write_text(good)
                self.assertEqual((done.returncode, done.stdout), (1, ""))
                self.assertRegex(done.stderr, message)
        (self.folder / "events.tsv").unlink()
        self.assertIn("events.tsv: No such file", run("cpu", self.folder).stderr)


if __name__ == "__main__":
    unittest.main()
