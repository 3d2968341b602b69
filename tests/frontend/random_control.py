#!/usr/bin/env python3
"""Write kernels of random control flow, and compare what aecute-cc makes of them with the plain build.

Every statement stirs a hash, so a wrong path shows. Jumps and loops that might not end burn fuel.
"""
import argparse
import os
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

DECLARATIONS = "int i = 0, fuel = 40, t[16], *p = t; unsigned u = 0; unsigned char c = 0; unsigned long z = 0;"
RESULT = "h + i * 3u + u * 5 + c * 7 + (unsigned)z * 11 + (unsigned)(p - t)"
VALUES = {"i": "i", "u": "u", "c": "c", "z": "z", "p": "p - t"}
CONDITIONS = ["(h = h * 5u + 1u) >> 9 & 1", "h >> 5 & 3", "h % 3 == 0", "h & 64 && (h += 7u) & 8",
              "h & 32 || (h ^= 9u, h & 128)", "i < 3", "u > 1"]
CASES = ["case 0:", "case 1:", "case 2: case 3:", "default:", "case 5 ... 6:"]
OTHER_LOOPS = ["while (fuel-- > 0 && ({test})) {body}", "do {body} while (fuel-- > 0 && ({test}));",
               "do {body} while (0);", "for (;;) {{ if (fuel-- <= 0) break; {body} }}"]
POINTER_LOOPS = ["for (p = t; p < t + {n}{more}; p++) {body}", "for (p = t + {n}; p != t{more}; --p) {body}",
                 "for (p = t + 1; t + 6 > p{more}; h++, p += 2) {body}"]
INTEGER_LOOPS = [
    "for ({x} = 0; {x} < {n}{more}; {x}++) {body}",
    "for ({x} = 0; {x} < {n}{more}; {x}++, h += {x}) {body}",
    "for ({x} = 0; h % 13 && {n} > {x}{more}; h += {x}, {x}++) {body}",
    "for ({x} = {n}; {x}{more}; {x} = {x} - 1) {body}",
    "for ({x} = {n}; {x}-- > 0{more};) {body}",
    "for ({x} = 1, h++; {x} + 2 <= {n} + 2{more}; {x} += 2, h ^= 5) {body}",
    "{x} %= 3; {x} += 3; for (; {x} - 1 != 0{more}; --{x}) {body}",
    "{x} = {n}; while ({x}--{more}) {body}",
    "{x} = 0; while ({x}++ < {n}{more}) {body}",
    "{x} = 0; while (++{x} <= {n}{more}) {body}",
    "{x} = 0; while ({x} < {n} && fuel-- > 0) {{ {body} {x}++; h++; }}",
]


@dataclass(frozen=True)
class Context:
    depth: int
    jumps: tuple[str, ...]
    free_counters: str


class Writer:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.labels = [f"label{number}" for number in range(chance.choice([0, 0, 1, 2, 4]))]
        self.unplaced = list(self.labels)

    def stir(self, value: str = "") -> str:
        value = value or self.chance.choice([str(self.chance.randint(1, 99)), *VALUES.values()])
        return f"h = h * 31u + (unsigned)({value});"

    def block(self, context: Context, *jumps: str) -> str:
        inner = replace(context, depth=context.depth - 1, jumps=context.jumps + jumps)
        return "{\n" + "\n".join(self.statement(inner) for _ in range(self.chance.randint(1, 3))) + "\n}"

    def branch(self, then: str) -> str:
        return f"if ({self.chance.choice(CONDITIONS)}) {{ {then} }}"

    def jump(self, context: Context) -> str:
        jump = self.chance.choice(context.jumps or (";",))
        return self.chance.choice([jump, *3 * [self.branch(jump), self.branch(self.stir() + jump)]])

    def choice(self, context: Context) -> str:
        return self.branch(self.block(context)) + self.chance.choice(["", f" else {self.block(context)}"])

    def switch(self, context: Context) -> str:
        arms = [case + self.block(context, "break;") + self.chance.choice(["break;", ""])
                for case in self.chance.sample(CASES, self.chance.randint(1, 4))]
        return "switch (h % 7) {" + "\n".join(self.branch(arm) if self.chance.random() < 0.1 else arm
                                              for arm in arms) + "}"

    def loop(self, context: Context) -> str:
        if not context.free_counters or self.chance.random() < 0.2:
            return self.chance.choice(OTHER_LOOPS).format(test=self.chance.choice(CONDITIONS),
                                                          body=self.block(context, "break;", "continue;"))
        counter = self.chance.choice(context.free_counters)
        inner = replace(context, free_counters=context.free_counters.replace(counter, ""))
        body = "{" + self.stir(VALUES[counter]) + self.block(inner, "break;", "continue;") + "}"
        # A goto may enter a loop with its counter anywhere.
        more = " && fuel-- > 0" if self.labels else self.chance.choice(["", "", "", " && h % 11"])
        forms = POINTER_LOOPS[:1 if self.labels else None] if counter == "p" else INTEGER_LOOPS
        return self.chance.choice(forms).format(x=counter, n=self.chance.choice(["n", "3", "(n + 1)", "0"]), more=more,
                                                body=body)

    def statement(self, context: Context) -> str:
        label = self.unplaced.pop() + ": ;" if self.unplaced and self.chance.random() < 0.2 else ""
        if context.depth == 0 or self.chance.random() < 0.15:
            return label + self.stir()
        kinds = [self.jump, self.jump, self.choice, self.switch, self.loop, self.loop]
        return label + self.chance.choice(kinds)(context)

    def function(self, name: str) -> str:
        in_helper = self.chance.random() < 0.5
        jumps = [f"if (fuel-- > 0) goto {label};" for label in self.labels] + ["return h + 3;"] * in_helper
        body = self.block(Context(5, tuple(jumps), "".join(VALUES)))
        body += "".join(f"{label}: ;" for label in self.labels if f"{label}:" not in body)
        head = f"static unsigned {name}(unsigned h, int n)"
        if not in_helper:
            return f"{head} {{ {DECLARATIONS}\nAE_KERNEL({name}) {{ {body} }}\nreturn {RESULT}; }}"
        return (f"static unsigned {name}_helper(unsigned h, int n) {{ {DECLARATIONS}\n{body}\nreturn {RESULT}; }}\n"
                f"{head} {{ AE_KERNEL({name}) h = {name}_helper(h, n); return h; }}")


def write_program(seed: int, kernels: int) -> str:
    chance = random.Random(seed)
    names = [f"kernel{number}" for number in range(kernels)]
    calls = [f'printf("{name} %u\\n", {name}(h * 2654435761u, h % 5));' for name in names]
    return "\n".join(["#include <aecute.h>", "#include <stdio.h>", *(Writer(chance).function(name) for name in names),
                      "int main(void) { for (unsigned h = 0; h < 40; h++) {", *calls, "} }", ""])


def output_of(compiler: list[str], source: Path) -> list[str]:
    program = source.with_suffix("")
    subprocess.run([*compiler, "-w", source, "-o", program], check=True, timeout=120)
    return subprocess.run([program], check=True, timeout=60, stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"AECUTE_FALLBACK": "error"}).stdout.splitlines()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--seeds", type=int, nargs=2, default=[0, 3], metavar=("FIRST", "END"))
    parser.add_argument("--kernels", type=int, default=30, help="for each seed")
    parser.add_argument("--print", action="store_true", help="print the first seed's program, and stop")
    options = parser.parse_args()
    for seed in range(*options.seeds):
        program = write_program(seed, options.kernels)
        if options.print:
            print(program)
            break
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "control.c")
            source.write_text(program)
            expected = output_of(["cc", f"-I{options.build / 'include'}"], source)
            found = output_of([str(options.build / "bin" / "aecute-cc"), "--target=cpu"], source)
        wrong = {line.split()[0] for line, other in zip(expected, found, strict=True) if line != other}
        if wrong:
            print(f"seed {seed}: {', '.join(sorted(wrong))} differ from the plain build")
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
