"""The Make and CMake projects of docs/install.md, against each way of getting Aecute. AECUTE_TEST_ALL=1 adds the slow ones."""
import os
import shutil
import unittest
from pathlib import Path

from manual import ROOT, ManualTest, blocks_of, tutorial_program
from support import BUILD, GEN

TARGETS = ["cpu", "fabric", "cell", "opencl"]
BLOCKS = blocks_of(ROOT / "docs/install.md")
PROJECT = next(block.text for block in BLOCKS if block.file == "CMakeLists.txt")
slow = unittest.skipUnless(os.environ.get("AECUTE_TEST_ALL") == "1", "AECUTE_TEST_ALL is not 1")


class Projects(ManualTest):
    patience = 1200

    def setUp(self) -> None:
        super().setUp()
        self.expected = self.plain_output(self.write("blur.c", tutorial_program()))

    def assert_blurs(self, program: str, target: str) -> None:
        self.assertEqual(self.execute(program, AECUTE_FALLBACK="error", AECUTE_REPORT="report.json").stdout, self.expected)
        self.assertEqual(self.last_report()["blur"]["target"], target)

    def check_make(self, prefix: Path) -> None:
        self.write("Makefile", next(block.text for block in BLOCKS if block.file == "Makefile"))
        for target in TARGETS:
            self.shell(f"make -B TARGET={target}", prefix)
            self.assert_blurs("./blur", target)

    def check_cmake(self, project: str, *options: str) -> None:
        self.write("CMakeLists.txt", project)
        self.execute("cmake", "-B", "out", *options)
        self.execute("cmake", "--build", "out", "-j", "2")
        for target in TARGETS:
            self.assert_blurs(f"out/blur-{target}", target)

    def check_installation(self, prefix: Path) -> None:
        self.check_make(prefix)
        self.check_cmake(PROJECT, f"-DCMAKE_PREFIX_PATH={prefix}")

    def pack(self, kind: str, suffix: str) -> Path:
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", kind, "-B", self.folder / "packages")
        package, = (self.folder / "packages").glob(f"*{suffix}")
        return package

    def test_moved_installation(self) -> None:
        self.check_installation(self.install())

    @slow
    def test_deb(self) -> None:
        package = self.pack("DEB", ".deb")
        self.assertIn("libclang1-", self.execute("dpkg-deb", "--field", package, "Depends").stdout)
        self.execute("dpkg-deb", "--extract", package, "root")
        self.check_installation(self.folder / "root/usr")

    @slow
    def test_tarball(self) -> None:
        shutil.unpack_archive(self.pack("TGZ", ".tar.gz"), self.folder / "unpacked")
        self.check_installation(*(self.folder / "unpacked").iterdir())

    @slow
    def test_fetch_content(self) -> None:
        fetch = next(block.text for block in BLOCKS if "FetchContent_Declare" in block.text)
        commit = self.execute("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
        project = PROJECT.replace("find_package(Aecute 0.2 REQUIRED)\n", fetch.replace("GIT_TAG main", f"GIT_TAG {commit}"))
        self.check_cmake(project, f"-DAECUTE_URL={ROOT.as_uri()}")
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", self.read("out/CMakeCache.txt"))
        self.check_make(self.folder / "out/_deps/aecute-build")

    def test_runtime_alone_and_without_opencl(self) -> None:
        hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("OpenCL", "LibClang", "PkgConfig")]
        self.execute("cmake", "-S", ROOT, "-B", "runtime", "-G", "Ninja", "-DAECUTE_TOOLS=OFF", "-DCMAKE_BUILD_TYPE=Debug", *hidden)
        self.execute("cmake", "--build", "runtime")
        prefix = self.install(self.folder / "runtime")
        self.assertFalse((prefix / "bin").exists() or (prefix / "lib/libaecute_opencl.a").exists())
        for target in "cpu", "fabric", "cell":
            self.execute(GEN, f"--target={target}", "--keep-includes", "blur.c", "-o", f"{target}.c")
            self.shell(f"cc {target}.c $(pkg-config --cflags --libs aecute-{target}) -o blur", prefix)
            self.assert_blurs("./blur", target)

        # With the commands beside it, this is a whole Aecute that lacks OpenCL.
        shutil.copytree(BUILD / "bin", prefix / "bin")
        self.assert_one_error("built without its runtime", prefix / "bin/aecute-cc", "--target=opencl", "blur.c")
        self.assertIn("opencl: skipped: Aecute was built without its runtime",
                      self.execute(prefix / "bin/aecute-compare", "--targets=fabric,opencl", "blur.c", "--", "20").stdout)

    def test_a_changed_header_reaches_the_generated_code(self) -> None:
        self.folder /= "a folder"
        self.write("CMakeLists.txt", """
            cmake_minimum_required(VERSION 3.25)
            project(User LANGUAGES C)
            find_package(Aecute REQUIRED)
            foreach(target plain fabric)
              add_executable(on-${target})
              set_target_properties(on-${target} PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
              target_include_directories(on-${target} PRIVATE settings)
              target_compile_definitions(on-${target} PRIVATE TERM=100)
              aecute_add_sources(on-${target} TARGET ${target} source/scale.c source/count.h)
            endforeach()""")
        self.write("source/count.h", "#define COUNT 11\n")
        self.write("source/scale.c", """
            #include "count.h"
            #include <aecute.h>
            #include <factor.h>
            #include <stdio.h>
            int main(void)
            {
                static long a[COUNT];
                AE_KERNEL(scale)
                for (int i = 0; i < COUNT; i++)
                    a[i] = i * FACTOR + TERM + __STDC_VERSION__ * __STRICT_ANSI__;
                printf("%ld", a[COUNT - 1]);
            }""")
        self.execute("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.install()}")
        for factor in 2, 3:
            self.write("settings/factor.h", f"#define FACTOR {factor}\n")
            self.execute("cmake", "--build", "out")
            for target in "plain", "fabric":
                self.assertEqual(self.execute(f"out/on-{target}").stdout, str(10 * factor + 100 + 199901))
        self.assertIn("no work to do", self.execute("cmake", "--build", "out").stdout)
