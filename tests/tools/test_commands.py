"""The command lines of aecute-gen and aecute-cc."""
import json

from support import CC, COMPARE, COMPILERS, GEN, MAIN, SCALE, STRICT, ToolTest

REFUSED = SCALE.replace("3 * in[i]", "opaque(i)").replace("void scale", "int opaque(int);\nvoid scale")


class Generator(ToolTest):
    def test_help_and_version(self) -> None:
        for tool in GEN, CC, COMPARE:
            self.assertIn("--target", self.execute(tool, "--help").stdout)
            self.assertRegex(self.execute(tool, "--version").stdout, rf"^{tool.name} \d+\.\d+\.\d+\n")
        self.assertIn("clang version", self.execute(CC, "--cc=clang-19", "--version").stdout)

    def test_a_mistake_gets_one_message_and_harms_nothing(self) -> None:
        self.write("scale.c", SCALE)
        self.write("out.c", "precious")
        (self.folder / "link.c").symlink_to("scale.c")
        mistakes = {
            "cannot read 'absent.c'": ["absent.c", "-o", "out.c"],
            "cannot read '.'": [".", "-o", "out.c"],
            "--colour": ["--colour", "scale.c", "-o", "out.c"],
            "unknown target 'gpu'": ["--target=gpu", "scale.c", "-o", "out.c"],
            "strict, contract or fast": ["--fp=loose", "scale.c", "-o", "out.c"],
            "no source file": ["-o", "out.c"],
            "no output file": ["scale.c"],
            "one source file at a time": ["scale.c", "link.c", "-o", "out.c"],
            "'./scale.c' is the source file itself": ["scale.c", "-o", "./scale.c"],
            "'link.c' is the source file itself": ["scale.c", "-o", "link.c"],
            "cannot write 'absent/out.c'": ["scale.c", "-o", "absent/out.c"],
            "cannot write '.'": ["scale.c", "-o", "."],
        }
        for text, arguments in mistakes.items():
            with self.subTest(text):
                self.assert_one_error(text, GEN, *arguments)
        self.assertEqual((self.read("out.c"), self.read("scale.c")), ("precious", SCALE))
        self.assertEqual(self.files(), {"scale.c", "out.c", "link.c"})

    def test_flags_from_a_compilation_database(self) -> None:
        self.write("src/scale.c", '#include <factor.h>\n' + SCALE.replace("3 *", "(FACTOR + TERM + EXTRA) *"))
        self.write("some headers/factor.h", "#define FACTOR 1000\n")
        self.write("out/more.txt", "-DEXTRA=30")
        entry = {"directory": str(self.folder / "out"), "file": "../src/scale.c"}
        other = {"directory": "/", "file": "scale.c", "command": "cc -DTERM=1"}
        commands: list[dict[str, object]] = [
            {"command": "ccache gcc '-I../some headers' -DTERM=200 @more.txt -MD -MF x.d -o x.o -c ../src/scale.c"},
            {"arguments": ["aecute-cc", "--target=cell", "-isystem", "../some headers", "-D", "TERM=200", "@more.txt"]}]
        for command, path in zip(commands, ["out", "out/compile_commands.json"]):
            self.write("out/compile_commands.json", "\ufeff" + json.dumps([other, entry | command], indent=1).replace("\n", "\r\n"))
            self.assertIn("1230", self.execute(GEN, "-p", path, "src/scale.c", "-o", "-").stdout)
        self.assertIn("1234", self.execute(GEN, "-p", "out", "src/scale.c", "-o", "-", "--", "-DEXTRA=34").stdout)
        self.assert_one_error("has no entry for 'other.c'", GEN, "-p", "out", self.write("other.c", SCALE), "-o", "-")
        self.assert_one_error("is not JSON: line 1", GEN, "-p", "other.c", "other.c", "-o", "-")
        self.assert_one_error("src/compile_commands.json", GEN, "-p", "src", "other.c", "-o", "-")

    def test_make_follows_the_depfile(self) -> None:
        header = self.write("odd $(name) #1.h", "#define FACTOR 1000\n")
        self.write("scale.c", f'#include "{header}"\n' + SCALE.replace("3 *", "FACTOR *"))
        self.write("Makefile", f"out.c:\n\t'{GEN}' scale.c -o out.c --depfile out.d\n-include out.d\n")
        self.execute("make")
        self.execute("make", "-q")
        self.execute("touch", "-d", "tomorrow", header)
        self.execute("make", "-q", status=1)
        self.assert_one_error("a file that the source includes", GEN, "scale.c", "-o", "out.c", "--depfile", header)
        self.assert_one_error("a file of their own", GEN, "scale.c", "-o", "-", "--depfile", "out.d")

    def test_a_refusal_leaves_the_output(self) -> None:
        self.write("out.c", "precious")
        for text in REFUSED, SCALE.replace(";", "", 1):
            errors = self.execute(GEN, self.write("bad.c", text), "-o", "out.c", status=1).stderr
            self.assertRegex(errors, r"^bad\.c:\d+:\d+: error: ")
        self.assertEqual(self.read("out.c"), "precious")

    def test_a_file_that_is_not_text_gets_one_message(self) -> None:
        self.assert_one_error("must be text", GEN, CC, "-o", "out.c")
        self.execute(GEN, self.write("null.c", "/* \0 */\n" + SCALE), "-o", "out.c")

    def test_giving_up_is_the_last_message(self) -> None:
        errors = self.execute(GEN, self.write("bad.c", "absent a;\n" * 30), "-o", "out.c", status=1).stderr
        self.assertIn("too many errors", errors.splitlines()[-1])

    def test_output_is_reproducible_and_follows_links(self) -> None:
        self.write("real.c", "old")
        (self.folder / "out.c").symlink_to("real.c")
        self.execute(GEN, self.write("scale.c", SCALE), "-o", "out.c")
        self.assertEqual(self.read("real.c"), self.execute(GEN, "scale.c", "-o", "-").stdout)


class Compiler(ToolTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("source/scale.c", SCALE)
        self.write("main.c", MAIN)

    def test_objects_and_libraries(self) -> None:
        for compiler in COMPILERS:
            self.execute(CC, *STRICT, "-c", "source/scale.c", "main.c", AECUTE_CC=compiler)
            self.execute("ar", "rcs", "libscale.a", "scale.o")
            self.execute(CC, f"--cc={compiler}", *STRICT, "main.o", "-L", ".", "-l", "scale")
            self.assertEqual(self.execute("./a.out").stdout, "9\n")
            self.assertEqual(self.report("./a.out")["scale"]["launches"], 1)

    def test_cmake_takes_it_for_its_compiler(self) -> None:
        self.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.25)\nproject(P C)\nadd_library(scale scale.c)\n"
                                     "add_executable(program main.c)\ntarget_link_libraries(program scale)\n")
        self.write("scale.c", SCALE)
        self.write("main.c", MAIN)
        self.execute("cmake", "-B", "out", "-G", "Ninja", CC=f"{CC} --target=fabric")
        self.execute("cmake", "--build", "out")
        self.assertEqual(self.report("out/program")["scale"]["target"], "fabric")
        self.assertIn("no work to do", self.execute("cmake", "--build", "out").stdout)

    def test_a_project_in_c90_with_rules_of_style(self) -> None:
        self.write("old.c", """#include <aecute.h>
            static void scale(int n, const float *in, float *out)
            {
                int i;
                AE_KERNEL(scale)
                for (i = 0; i < n; i++)
                    out[i] = 3 * in[i];
            }
            int main(void)
            {
                float in[3] = {1, 2, 3}, out[3];
                scale(3, in, out);
                return (int)out[2];
            }""")
        style = ["-Wdeclaration-after-statement", "-Wcast-qual", "-Wconversion", "-Wdouble-promotion", "-Werror"]
        for compiler, standard, target in [("gcc", "-ansi", "cpu"), ("clang-19", "-std=gnu89", "cpu"), ("gcc", "-std=c90", "fabric"),
                                           ("gcc", "-std=c89", "cell"), ("gcc", "-std=c11", "opencl")]:
            with self.subTest(compiler=compiler, target=target):
                self.execute(CC, f"--cc={compiler}", f"--target={target}", standard, *style, "-c", "old.c")
                if target == "cpu":
                    self.execute(CC, "old.o", "-o", "old")
                    self.execute("./old", status=9)

    def test_shared_library(self) -> None:
        self.execute(CC, "-shared", "-fPIC", "source/scale.c", "-o", "libscale.so")
        self.execute("gcc", "main.c", "./libscale.so")
        self.assertIn("scale", self.report("./a.out"))

    def test_ways_of_linking(self) -> None:
        for flags in ["-static"], ["-O2", "-flto"]:
            self.execute(CC, "--cc=gcc", *flags, "source/scale.c", "main.c")
            self.assertEqual(self.execute("./a.out", AECUTE_THREADS="all").stdout, "9\n")

    def test_files_with_one_name_and_one_kernel_name(self) -> None:
        self.write("other/scale.c", SCALE.replace("void scale", "void other"))
        self.execute(CC, "--cc=clang-19", *STRICT, "source/scale.c", "other/scale.c", "main.c", "-lm", "-Wl,-O1")
        self.assertEqual(self.execute("./a.out").stdout, "9\n")

    def test_languages_and_files_of_arguments(self) -> None:
        self.write("scale.txt", SCALE)
        self.write("arguments", "-x c scale.txt\r\n-x none main.c -o 'my program'\r\n")
        self.execute(CC, "@arguments")
        self.assertIn("scale", self.report("./my program"))

    def test_a_kernel_behind_a_macro(self) -> None:
        self.write("offload.h", "#include <aecute.h>\n#define OFFLOAD(name) AE_KERNEL(name)\n")
        self.write("hidden.c", SCALE.replace("<aecute.h>", '"offload.h"').replace("AE_KERNEL", "OFFLOAD"))
        self.execute(CC, "hidden.c", "main.c")
        self.assertIn("scale", self.report("./a.out"))

    def test_a_file_without_kernels_is_only_the_compilers(self) -> None:
        self.write("nested.c", "int main(void) { int zero(void) { return 0; } return zero(); }\n")
        self.execute(CC, "--cc=gcc", "nested.c")
        self.execute("./a.out")

    def test_early_stops(self) -> None:
        self.assertIn("ae_launch_begin", self.execute(CC, "-E", "source/scale.c").stdout)
        self.execute(CC, "-S", "source/scale.c")
        self.assertIn("ae_launch_begin", self.read("scale.s"))
        self.assertTrue(self.execute(CC, "-MM", "source/scale.c").stdout.startswith("scale.o: source/scale.c"))

    def test_dependencies_name_the_source(self) -> None:
        self.write("source/extra.h", "")
        self.write("source/scale.c", '#include "extra.h"\n' + SCALE)
        for compiler in COMPILERS:
            for name, target, *flags in [["scale.d", "scale.o"], ["source/x.d", "source/x.o", "-o", "source/x.o"],
                                         ["deps", "goal", "-MF", "deps", "-MT", "goal"]]:
                self.execute(CC, f"--cc={compiler}", "-Werror", "-MMD", "-c", "source/scale.c", *flags)
                self.assertRegex(self.read(name), rf"(?s)^{target}: source/scale\.c .*source/extra\.h")
                (self.folder / name).unlink()

    def test_a_failed_link_leaves_the_old_program(self) -> None:
        self.execute(CC, "source/scale.c", "main.c")
        built = (self.folder / "a.out").stat().st_mtime_ns
        for mistake in ["main.c"], ["source/scale.c", "main.c", "-labsent", "-oa.out"], ["absent.o"]:
            self.execute(CC, *mistake, status=1)
            self.assertEqual((self.folder / "a.out").stat().st_mtime_ns, built)
        self.assertEqual(self.execute("./a.out").stdout, "9\n")
        self.execute(CC, "source/scale.c", "main.c")
        self.assertEqual(self.files(), {"source", "main.c", "a.out"})

    def test_mistakes(self) -> None:
        self.assert_one_error("cannot find the compiler 'absent-cc'", CC, "--cc=absent-cc", "main.c")
        self.assert_one_error("cannot be its own compiler", CC, "main.c", AECUTE_CC=str(CC))
        self.assert_one_error("unknown target 'gpu'", CC, "--target=gpu", "main.c")
        self.assert_one_error("'-o' needs a value", CC, "main.c", "-o")
        self.assert_one_error("is the source file itself", CC, "main.c", "source/scale.c", "-o", "source/scale.c")
        self.assert_one_error("several sources", CC, "-c", "main.c", "source/scale.c", "-o", "both.o")
        self.assertIn("absent.c", self.execute(CC, "absent.c", status=1).stderr)
        self.assertIn("bad.c:7:", self.execute(CC, self.write("bad.c", REFUSED), "main.c", status=1).stderr)
        self.assertEqual(self.files(), {"source", "main.c", "bad.c"})
        self.assertEqual(self.read("source/scale.c"), SCALE)
