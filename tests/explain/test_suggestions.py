"""What --suggest writes, where, and what it holds back."""
from collections.abc import Callable

from explaining import ExplainTest, kernel
from support import BUILD, COMPILERS, GEN, SCALE, STRICT

ANNOTATED_SCALE = """#include <aecute.h>
void scale(int n, const int *in, int *out)
{
    AE_KERNEL(scale)
    for (int i = 0; i < n; i++) {
        AE_SPACE(i);
        AE_INDEPENDENT();
        AE_READS(in[i]);
        AE_WRITES(out[i]);
        out[i] = 3 * in[i];
    }
}
"""

VECTORS = "int n, const int *in, int *out"
TOOLS = [(), ("git", "apply", "-p0", "--whitespace=nowarn")]


class Suggestions(ExplainTest):
    def patched(self, text: str, *command: str, name: str = "f.c") -> str:
        self.apply_suggestions(self.write(name, text), *command)
        return (self.folder / name).read_bytes().decode()

    def checked(self, text: str) -> str:
        """Patched, after which it compiles, passes the proofs and lacks nothing."""
        result = self.patched(text)
        for compiler in COMPILERS:
            self.execute(compiler, "-fsyntax-only", *STRICT, f"-I{BUILD / 'include'}", "f.c")
        self.assertFalse(self.apply_suggestions("f.c"))
        return result

    def test_text_conventions_are_followed(self) -> None:
        variants: dict[str, Callable[[str], str]] = {
            "clean": str, "CRLF": lambda text: text.replace("\n", "\r\n"), "BOM": lambda text: "\ufeff" + text,
            "tabs": lambda text: text.replace("    ", "\t"), "narrow": lambda text: text.replace("    ", "  "),
            "no final newline": str.rstrip}
        for name, variant in variants.items():
            for tool in TOOLS:
                with self.subTest(name, tool=tool):
                    self.assertEqual(self.patched(variant(SCALE), *tool), variant(ANNOTATED_SCALE))

    def test_awkward_paths(self) -> None:
        for name in ["a b/c d.c", "quo\"te's.c", "größe.c", "back\\slash\t.c", "./dot/f.c"]:
            for tool in TOOLS:
                with self.subTest(name, tool=tool):
                    self.assertEqual(self.patched(SCALE, *tool, name=name), ANNOTATED_SCALE)

    def test_bodies_of_every_layout(self) -> None:
        head = "for (int i = 0; i < n; i++)"
        for body in [" out[i] = in[i];", " { out[i] = in[i]; }", "\n    {\n        out[i] = in[i];\n    }",
                     " // {\n        out[i] = in[i]; // }", " /* a\n b */ out[i] = in[i]; /* c\n d */",
                     " { /* top */\n        out[i] = in[i];\n    }", "\n        COPY(i);", "\n        STATEMENT",
                     " \\\n        out[i] = in[i];", " <% out[i] = in[i]; %>",
                     "\n        if (in[i])\n            out[i] = 1;\n        else\n            out[i] = 2;"]:
            with self.subTest(body):
                macros = "#define COPY(i) out[i] = in[i]\n#define STATEMENT out[i] = in[i];"
                self.assertIn("AE_WRITES(out[i]);", self.checked(kernel(VECTORS, head + body, macros)))

    def test_loops_on_one_line_at_the_end_of_the_file(self) -> None:
        text = kernel(VECTORS, "{ for (int i = 0; i < n; i++) out[i] = 0; "
                               "for (int j = 1; j < n; j++) out[j] += in[j]; }")
        result = self.patched(text.replace("\n}\n", "}"))
        self.assertFalse(self.apply_suggestions("f.c"))
        self.assertIn("AE_SPACE(i);", result)
        self.assertIn("AE_READS(out[j], in[j]);", result)

    def test_loops_that_cannot_be_edited_are_left(self) -> None:
        helper = "static void clear(int n, int *a) { for (int i = 0; i < n; i++) a[i] = 0; }"
        for text in [kernel("int n, int *a", "clear(n, a);", helper),
                     kernel("int n, int *a", "CLEAR(a);", "#define CLEAR(a) for (int i = 0; i < n; i++) a[i] = 0"),
                     kernel("int n, int *a",
                            "for (int i = 0; i < n; i++)\n#if 1\na[i] = 0;\n#else\na[i] = 1;\n#endif")]:
            done = self.execute(GEN, "--suggest", self.write("f.c", text))
            self.assertEqual(done.stdout, "")
            self.assertIn("no annotation to add", done.stderr)

    def test_a_space_gets_only_what_it_lacks(self) -> None:
        result = self.checked(kernel(VECTORS, """for (int i = 1; i < n; i++) {
        AE_SPACE(i);
        AE_READS(in[AE_ALL]);
        out[i] = out[i - 1] + in[i];
    }"""))
        self.assertIn("""AE_SPACE(i);
        AE_READS(in[AE_ALL]);
        AE_AFTER(i - 1);
        AE_READS(out[i - 1]);
        AE_WRITES(out[i]);
        out[i] =""", result)

    def test_names_that_are_not_in_scope(self) -> None:
        result = self.checked(kernel(VECTORS, """{
    const int table = 3;
    for (int i = 0; i < n; i++) {
        const int next = i + 1, *row = in + 2 * i;
        out[next] = row[1] + look_up(i) + table;
    }}""", "int table[9];\nstatic int look_up(int k) { return table[k]; }"))
        self.assertIn("AE_READS(in[2 * i + 1]);\n        AE_WRITES(out[i + 1]);", result)

    def test_a_shadowed_name_is_not_used(self) -> None:
        result = self.checked(kernel(VECTORS + ", int k", """{
        const int *shifted = in + k;
        for (int k = 0; k < n; k++)
            out[k] = shifted[k];
    }"""))
        self.assertIn("AE_INDEPENDENT();", result)
        self.assertNotIn("k + k", result)

    def test_a_name_that_a_macro_has_taken_is_not_used(self) -> None:
        result = self.checked(kernel(VECTORS, """{
        const int *shifted = in + 1;
#define in no such thing
        for (int i = 0; i < n; i++)
            out[i] = shifted[i];
    }"""))
        self.assertIn("AE_WRITES(out[i]);", result)
        self.assertNotIn("AE_READS", result)

    def test_nothing_is_promised(self) -> None:
        for statement in ["out[in[i]] = i;", "out[in[i]]++;"]:
            result = self.checked(kernel(VECTORS, f"for (int i = 0; i < n; i++) {statement}"))
            self.assertIn("AE_WRITES(out[in[i]]);", result)
            self.assertNotIn("AE_INDEPENDENT", result)

    def test_operators_keep_their_parentheses(self) -> None:
        result = self.checked(kernel(VECTORS, "for (int i = 0; i < n; i++) out[i] = in[(i + 1) & 7];"))
        self.assertIn("AE_READS(in[(i + 1) & 7]);", result)

    def test_refusals_and_clashes_give_no_patch(self) -> None:
        false = kernel(VECTORS, "for (int i = 0; i < n; i++) { AE_READS(in[i]); out[i] = in[i + 1]; }")
        self.assertEqual(self.execute(GEN, "--suggest", self.write("f.c", false), status=1).stdout, "")
        self.assert_one_error("standard output", GEN, "--suggest", "--explain", self.write("f.c", SCALE))
