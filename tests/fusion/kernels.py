"""Seeded random programs for fusion, time tiling and products. All arithmetic is unsigned and depends on its order."""
from random import Random

ARRAYS = ["a", "b", "c", "d", "e"]
MARGIN = 3

PRELUDE = """#include <aecute.h>
#include "support.h"
static inline int clamp(int v, int low, int high) { return v < low ? low : v > high ? high : v; }
"""


class Kernel:
    """Its arrays are n by n, and its name is also that of its function."""

    def __init__(self, seed: int) -> None:
        self.dice = Random(seed)
        self.name = f"kernel_{seed}"
        self.flat = self.dice.random() < 0.5
        self.scratch: list[str] = []
        self.body = self.dice.choice([self.pipeline, self.pipeline, self.time_loop, self.time_loop, self.product])()

    def at(self, array: str, row: str, column: str) -> str:
        return f"{array}[({row}) * n + {column}]" if self.flat else f"{array}[{row}][{column}]"

    def near(self, counter: str, room: int) -> str:
        """A subscript that is in range for a loop that keeps `room` from both ends."""
        if self.dice.random() < 0.15:
            return f"clamp({counter} + {self.dice.randint(-2, 2)}, 0, n - 1)"
        return f"{counter} + {self.dice.randint(-room, room)}"

    def sweep(self, target: str, sources: list[str], border: int, room: int) -> str:
        loads = [self.at(source, self.near("y", room), self.near("x", room))
                 for source in sources for _ in range(self.dice.randint(1, 2))]
        if self.dice.random() < 0.2:
            loads = [self.at(source, "y", "x") for source in sources]
        value = " + ".join(f"{self.dice.randrange(3, 99, 2)}u * {load}" for load in loads)
        store = f"{self.at(target, 'y', 'x')} {self.dice.choice(['=', '=', '=', '=', '+='])} {value};"
        if self.dice.random() < 0.1:
            store = f"if ({loads[0]} % 3) {store}"
        loops = [f"for (int {counter} = {border}; {counter} < n - {border}; {counter}++)" for counter in "yx"]
        return " ".join([*(reversed(loops) if self.dice.random() < 0.15 else loops), store])

    def others(self, target: str, among: list[str]) -> list[str]:
        choices = [array for array in among if array != target] or [array for array in ARRAYS if array != target]
        return self.dice.sample(choices, min(len(choices), self.dice.randint(1, 2)))

    def pipeline(self) -> str:
        stages, known, border = [], ["a"], 0
        for _ in range(self.dice.randint(2, 5)):
            room = self.dice.randint(0, 1)
            border += room if self.dice.random() < 0.7 else 0
            target = self.dice.choice(ARRAYS[1:])
            stages.append(self.sweep(target, self.others(target, known[-2:]), max(border, room), room))
            if self.flat and self.dice.random() < 0.2:
                stages[-1] = f"for (int i = 0; i < n * n; i++) {target}[i] = 5u * {known[-1]}[i] + i;"
            known.append(target)
        self.scratch = [array for array in ARRAYS[1:] if array != known[-1] and self.dice.random() < 0.7]
        body = "\n        ".join(stages)
        loop = "for (int t = 0; t < 2; t++) " if self.dice.random() < 0.2 else ""
        return f"{loop}{{\n        {body}\n    }}"

    def between_sweeps(self) -> str:
        target, source = self.dice.choice(ARRAYS[:3]), self.dice.choice(ARRAYS[:3])
        to, start = self.dice.choice([("0", "1"), ("n - 1", "n - 2"), ("0", "n - 2"), ("n / 2", "t")])
        return self.dice.choice([
            f"for (int x = 0; x < n; x++) {self.at(target, to, 'x')} = {self.at(source, start, 'x')} + t;",
            f"for (int y = 0; y < n; y++) {self.at(target, 'y', to)} = {self.at(source, 'y', start)} + t;",
            f"for (int i = 0; i < n * n; i++) {target}[i] += {source}[i];" if self.flat else "",
            f"if (t % 4 == 3) {self.at(target, to, start)} += {self.at(source, start, to)};"])

    def time_loop(self) -> str:
        parts = []
        for _ in range(self.dice.randint(1, 3)):
            target, room = self.dice.choice(ARRAYS[:3]), self.dice.randint(0, MARGIN)
            parts.append(self.sweep(target, self.others(target, ARRAYS[:3]), room, room))
            if self.dice.random() < 0.4:
                parts.append(self.between_sweeps())
        if self.dice.random() < 0.6:
            parts.append("void *old = a; a = b; b = " + self.dice.choice(["old;", "c; c = old;"]))
        return "for (int t = 0; t < 6; t++) {\n        " + "\n        ".join(parts) + "\n    }"

    def product(self) -> str:
        columns = self.dice.choice(["int j = 0; j < n", "int j = 2; j < n - 1", "int j = 0; j <= i",
                                    "int j = i + 1; j < n"])
        loops = {"i": "for (int i = 0; i < n; i++)", "j": f"for ({columns}; j++)", "k": "for (int k = 1; k < n; k++)"}
        order = self.dice.choice(["ijk", "ikj", "kij"] + ([] if " i" in columns else ["jik", "jki", "kji"]))
        left, right, result = (self.at(array, *self.dice.sample(pair, 2))
                               for array, pair in zip("abc", ["ik", "kj", "ij"]))
        term = self.dice.choice([f"{left} * {right}", f"({left} + 3u) * ({right} ^ k)",
                                 f"({left} > {right} ? {left} : i)"])
        return " ".join(loops[counter] for counter in order) + f" {result} = {result} * 3u + {term};"

    def definition(self) -> str:
        parameters = ", ".join(f"unsigned *{array}" if self.flat else f"unsigned (*{array})[n]" for array in ARRAYS)
        scratch = f"AE_SCRATCH({', '.join(self.scratch)})" if self.scratch else ""
        unused = ", ".join(f"(void){array}" for array in ARRAYS)
        return (f"static void {self.name}(int n, {parameters})\n{{\n    {unused};\n"
                f"    AE_KERNEL({self.name}) {scratch}\n    {self.body}\n}}\n")

    def calls(self) -> str:
        """Once with separate arrays, and once with two names for the same memory, perhaps a row apart."""
        text = ""
        for size, sharers in (self.dice.choice([8, 21, 70]), 0), (19, 2):
            shared = self.dice.sample(ARRAYS, sharers)
            text += "    {\n" + "".join(f"        unsigned *{array} = random_ints({size * (size + 1)}, 1 << 20);\n"
                                       for array in ARRAYS)
            if shared:
                text += f"        {shared[1]} = {shared[0]} + {self.dice.choice([0, 0, size])};\n"
            text += f"        {self.name}({size}, {', '.join(f'(void *){array}' for array in ARRAYS)});\n"
            unspecified = set(self.scratch) | (set(shared) if set(shared) & set(self.scratch) else set())
            text += "".join(f'        print_hash("{self.name} {array}", {array}, {4 * size * size});\n'
                            for array in ARRAYS if array not in unspecified) + "    }\n"
        return text


def program(kernels: list[Kernel]) -> str:
    return (PRELUDE + "\n".join(kernel.definition() for kernel in kernels) + "\nint main(void)\n{\n" +
            "".join(kernel.calls() for kernel in kernels) + "}\n")
