"""aecute-compare's page, as headless Chromium builds it."""
import json
import re
import tempfile
from html.parser import HTMLParser
from pathlib import Path

from support import CC, COMPARE, STRICT, ToolTest

PROGRAMS = Path(__file__).resolve().parents[1] / "programs/run"
ODD = """</script><script>document.title = "changed"</script> <!-- '$(touch ran)' `touch ran` &lt; \\"""


class Document(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.shapes: dict[str, int] = {}
        self.text = self.figure = ""
        self.attributes: list[str] = []
        self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes += [f"{name}={value}" for name, value in attrs]
        if tag == "figure":
            self.figure = str(dict(attrs)["class"]).split()[-1]
        elif tag in ("rect", "circle", "polygon"):
            self.shapes[self.figure] = self.shapes.get(self.figure, 0) + 1

    def handle_data(self, data: str) -> None:
        if self.tags[-1:] not in (["script"], ["style"]):
            self.text += data


class Page(ToolTest):
    def open_page(self) -> Document:
        with tempfile.TemporaryDirectory() as profile:
            done = self.execute("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                                "--enable-logging=stderr", f"--user-data-dir={profile}", "--dump-dom",
                                (self.folder / "page.html").as_uri(), status=0, stdin="", TMPDIR=profile, HOME=profile)
        self.assertNotIn(":CONSOLE", done.stderr)
        document = Document(done.stdout)
        self.assertEqual([text for text in document.attributes if re.match(r"src=|href=[^#]|.*(NaN|undefined)", text)], [])
        self.assertNotRegex(document.text, r"\bNaN\b|\[object")
        return document

    def test_every_picture_is_drawn(self) -> None:
        self.execute(COMPARE, "--targets=cpu,fabric,cell", "--html=page.html", "-O0", PROGRAMS / "smith_waterman.c", "--", "200")
        document = self.open_page()
        for figure in "space", "precedence", "region", "wavefront", "timeline", "routes", "heat":
            self.assertGreater(document.shapes.get(figure, 0), 3, figure)
        for text in "(i, j) comes after (i - 1, j - 1)", "DMA against work on cell", "modelled cycles", "ae_launch_begin":
            self.assertIn(text, document.text)
        self.assertNotIn("ae_survey", document.text)

    def test_a_fused_stage_is_drawn(self) -> None:
        self.execute(COMPARE, "--targets=cell", "--html=page.html", "-O0", PROGRAMS / "blur_pipeline.c")
        document = self.open_page()
        self.assertIn("fused or rearranged", document.text)
        self.assertRegex(document.text, r"put, [\d.]+ .s")

    def test_a_loop_that_stays_on_the_fabric_is_drawn(self) -> None:
        self.write("steps.c", """#include <aecute.h>
            float a[34][66], b[34][66];
            int main(void)
            {
                AE_KERNEL(steps)
                for (int t = 0; t < 20; t++) {
                    for (int y = 1; y < 33; y++)
                        for (int x = 1; x < 65; x++)
                            b[y][x] = a[y - 1][x] + a[y][x + 1] + 1;
                    for (int y = 1; y < 33; y++)
                        for (int x = 1; x < 65; x++)
                            a[y][x] = b[y + 1][x] - b[y][x - 1];
                }
            }""")
        self.execute(COMPARE, "--targets=fabric", "--html=page.html", "-O0", "steps.c", AECUTE_FABRIC="4x4")
        document = self.open_page()
        self.assertGreater(document.shapes.get("resident", 0), 0)
        self.assertRegex(document.text, r"loop 2: 64.*has tiles of \d+\s×\s\d+\.")
        self.assertNotIn("No stage", document.text)

    def test_a_stage_that_runs_unplanned_is_surveyed(self) -> None:
        self.execute(CC, "--target=cell", "-DAECUTE_SURVEY", "-fsyntax-only", *STRICT, PROGRAMS / "equalize.c")

    def test_odd_names_and_text_stay_text(self) -> None:
        name = ODD.replace("/", "") + ".c"
        self.write(name, f"""#include <aecute.h>
            #include <stdio.h>
            int main(int argc, char **argv)
            {{
                static int café[40][40];
                AE_KERNEL(größe) /* {ODD} \udcff */
                for (int y = 0; y < 40; y++)
                    for (int x = 0; x <= y; x++)
                        café[y][x] = "</script>\\"$(touch ran)"[x % 8];
                return printf("%s %d", argv[1], café[9][1]) < 0;
            }}""")
        self.execute(COMPARE, "--targets=fabric,cell,opencl", "--html=page.html", "--json=r.json", name, "--", ODD)
        result = json.loads(self.read("r.json"))
        self.assertEqual((result["compiler_arguments"], result["program_arguments"]), ([name], [ODD]))
        self.assertEqual({(kernel["name"], kernel["file"]) for target in result["targets"] for kernel in target["kernels"]},
                         {("größe", name)})
        document = self.open_page()
        self.assertEqual((document.tags.count("script"), document.tags.count("title") > 0), (2, True))
        for text in "Æcute comparison", f"/* {ODD} \ufffd */", f"{name}:6", "café":
            self.assertIn(text, document.text)
        self.assertEqual(self.files(), {name, "page.html", "r.json"})
