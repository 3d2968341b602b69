"""The hand-written fabric programs, held to the figures of the vendor's tutorial."""
import json
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from test_convolve import EXAMPLES


def run(lesson: str, *arguments: str, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([EXAMPLES / f"{lesson}-fabric", *arguments], capture_output=True, text=True, check=False,
                          env=variables)


def local_scores(query: str, reference: str) -> list[list[int]]:
    rows = [[0] * (len(reference) + 1)]
    for base in query:
        above, row = rows[-1], [0]
        for j, other in enumerate(reference):
            row.append(max(0, above[j] + (2 if base == other != "N" else -1), above[j + 1] - 1, row[j] - 1))
        rows.append(row)
    return [row[1:] for row in rows[1:]]


class Lesson4Test(unittest.TestCase):
    def test_both_receivers_hold_the_squares(self) -> None:
        done = run("lesson4")
        self.assertEqual(done.returncode, 0)
        self.assertIn("PE 2 received 4: 25 4 1 16\nPE 3 received 4: 25 4 1 16\n6 hops", done.stdout)

    def test_an_odd_count_ends_in_a_half_wavelet(self) -> None:
        self.assertIn("PE 3 received 3: 25 4 1\n6 hops", run("lesson4", "3").stdout)

    def test_the_slowest_receiver_stops_the_multicast(self) -> None:
        done = run("lesson4", "100", "2")
        self.assertEqual(done.returncode, 1)
        self.assertIn("PE 2 received 38: " + " ".join(str((3 * i - 5)**2) for i in range(38)) + "\n", done.stdout)
        self.assertIn("PE (2, 0) 'collect' waits to receive on socket 'in' (color 'squares'), in a multicast that is "
                      "held up by PE (3, 0) 'collect', which has finished", done.stderr)

    def test_a_bad_count_is_named(self) -> None:
        done = run("lesson4", "many")
        self.assertEqual(done.returncode, 2)
        self.assertIn("'many' is not a count", done.stderr)


class Lesson8Test(unittest.TestCase):
    def align(self, query: str, reference: str) -> str:
        done = run("lesson8", query, reference)
        self.assertEqual(done.returncode, 0)
        matrix = [[int(score) for score in line.split()] for line in done.stdout.splitlines()[:-2]]
        self.assertEqual(matrix, local_scores(query.upper(), reference))
        return done.stdout

    def test_best_scores_and_last_cycles(self) -> None:
        for rows, columns, best, cycle in ((16, 32, "32 at H[15][15]", 2024), (40, 8, "16 at H[7][7]", 1964)):
            output = self.align("ACGT" * (rows // 4), "ACGT" * (columns // 4))
            self.assertIn(f"best score {best}", output)
            self.assertAlmostEqual(int(output.split()[-1]), cycle, delta=cycle / 10)

    def test_thirteen_matches_around_a_mismatch(self) -> None:
        self.assertIn("best score 25 at H[13][15]", self.align("gtacgtccgtacgtnn", "ACGT" * 8))

    def test_random_sequences(self) -> None:
        chance = random.Random(8)
        for rows, columns in ((1, 1), (1, 50), (50, 1), (60, 748)):
            self.align("".join(chance.choices("ACGTN", k=rows)), "".join(chance.choices("ACGTN", k=columns)))

    def test_without_a_right_moat_the_last_pe_finishes_twelve_rows(self) -> None:
        done = run("lesson8", "--no-right-moat")
        self.assertEqual(done.returncode, 1)
        self.assertIn("the last PE finished 12 of 16 rows", done.stdout)
        self.assertIn("PE (32, 0) 'column' waits to send on socket 'row' (color 'row') to PE (33, 0), where no program",
                      done.stderr)

    def test_the_trace_shows_the_wavefront(self) -> None:
        trace = Path(self.enterContext(tempfile.TemporaryDirectory())) / "trace.json"
        self.assertEqual(run("lesson8", AECUTE_TRACE=str(trace)).returncode, 0)
        events = json.loads(trace.read_text())
        first_waits: dict[int, float] = {}
        for event in events:
            if event["name"] == "receive on row":
                first_waits.setdefault(event["tid"], event["dur"])
        lengths = [first_waits[track] for track in sorted(first_waits)]
        self.assertEqual(len(lengths), 32)
        self.assertEqual(lengths, sorted(set(lengths)))
        self.assertLessEqual({"work", "load query", "read scores"}, {event["name"] for event in events})

    def test_bad_sequences_are_named(self) -> None:
        for query, text in (("ACXT", "base 3"), ("", "1 to 748"), ("A" * 749, "1 to 748")):
            done = run("lesson8", query, "ACGT")
            self.assertEqual(done.returncode, 2)
            self.assertIn(text, done.stderr)


if __name__ == "__main__":
    unittest.main()
