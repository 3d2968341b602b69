"""The manual's commands run, its code compiles, its links lead somewhere, and the manual pages are complete."""
import re
from pathlib import Path

from manual import ROOT, ManualTest, blocks_of
from support import BUILD, CC

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("examples/*/README.md"))]
ABOUT_THE_CHECKOUT = {"testing.md", "benchmarks.md"}


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Pages(ManualTest):
    def test_commands(self) -> None:
        prefix, home = self.install(), self.folder
        for number, page in enumerate(PAGES):
            if page.name in ABOUT_THE_CHECKOUT:
                continue
            with self.subTest(page=str(page.relative_to(ROOT))):
                self.folder = home / str(number)
                self.folder.mkdir()
                self.provide_inputs()
                self.follow(page, prefix)

    def test_kernels_are_accepted(self) -> None:
        around = "#include <aecute.h>\nvoid f(int h, int w, int k, float in[h][w], float c[][2 * k + 1], float out[h][w]) {\n%s}\n"
        sources = [around % blocks_of(ROOT / "README.md")[0].text, blocks_of(ROOT / "docs/language.md")[0].text]
        for source in sources:
            self.assertIn("AE_KERNEL", source)
            self.execute(CC, "-fsyntax-only", self.write("kernel.c", source))

    def test_links(self) -> None:
        for page in PAGES:
            prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))

    def test_the_index_lists_every_page(self) -> None:
        index = (ROOT / "docs/README.md").read_text(encoding="utf-8")
        self.assertEqual([page.name for page in ROOT.glob("docs/*.md") if f"({page.name})" not in index], ["README.md"])

    def test_manual_pages_have_every_option(self) -> None:
        for tool in "aecute-cc", "aecute-gen", "aecute-compare":
            page = (ROOT / f"docs/man/{tool}.1").read_text(encoding="utf-8").replace("\\-", "-")
            for option in re.findall(r"--[a-z-]+", self.execute(BUILD / "bin" / tool, "--help").stdout):
                self.assertIn(option, page)
