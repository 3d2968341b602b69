"""A user's own CMake project against an installation: it builds, runs on each target and rebuilds when it should."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROJECT = """
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES C)
find_package(Aecute REQUIRED)
foreach(target plain cpu fabric cell)
  add_executable(on-${target})
  target_include_directories(on-${target} PRIVATE settings)
  target_compile_definitions(on-${target} PRIVATE TERM=100)
  aecute_target_kernels(on-${target} TARGET ${target} SOURCES source/scale.c)
endforeach()
"""

SOURCE = """
#include "count.h"
#include <aecute.h>
#include <factor.h>
#include <stdio.h>

int main(void)
{
    static int a[COUNT];
    AE_KERNEL(scale)
    for (int i = 0; i < COUNT; i++)
        a[i] = i * FACTOR + TERM;
    printf("%d", a[COUNT - 1]);
    return 0;
}
"""


class PackageTest(unittest.TestCase):
    def execute(self, *command: str | Path) -> str:
        done = subprocess.run(command, capture_output=True, text=True, check=False,
                              env=os.environ | {"AECUTE_FALLBACK": "error"})
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_a_changed_header_reaches_the_generated_code(self) -> None:
        with tempfile.TemporaryDirectory(prefix="aecute user ") as name:
            folder = Path(name)
            files = {"CMakeLists.txt": PROJECT, "source/scale.c": SOURCE, "source/count.h": "#define COUNT 11\n",
                     "settings/factor.h": ""}
            for path, text in files.items():
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_text(text)
            build, prefix = folder / "build", folder / "prefix"
            self.execute("cmake", "--install", os.environ["BUILD_FOLDER"], "--prefix", prefix)
            self.execute("cmake", "-S", folder, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
            for factor in (2, 3):
                (folder / "settings/factor.h").write_text(f"#define FACTOR {factor}\n")
                self.execute("cmake", "--build", build)
                for target in ("plain", "cpu", "fabric", "cell"):
                    self.assertEqual(self.execute(build / f"on-{target}"), str(10 * factor + 100))
            self.assertIn("no work to do", self.execute("cmake", "--build", build))


if __name__ == "__main__":
    unittest.main()
