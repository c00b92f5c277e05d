"""The cache never changes a result."""

import os
import re
import subprocess
import time

from tests.support import POLL, TOOL, InFolder

SOURCE = "#include <flag.h>\n" + POLL.replace("int", "Flag")
PLAIN, VOLATILE = "typedef          int Flag;\n", "typedef volatile int Flag;\n"


class Cache(InFolder):
    WORDS = ("--no-toolkit", "--print-times", "-isystem", "first", "-isystem", "second", "a.cu")

    def setUp(self):
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.write("a.cu", SOURCE)
        self.write("second/flag.h", PLAIN)

    def entries(self):
        return list((self.folder / "cache/cudalint").iterdir())

    def lint(self, *words):
        """The exit status, and whether the cache gave it."""
        run = self.run_tool(*self.WORDS, *words)
        self.assertEqual(run.stdout, self.run_tool("--no-cache", *self.WORDS, *words).stdout)
        return run.returncode, re.search(r"(\d) from the cache", run.stderr)[1] == "1"

    def fill(self, status=1):
        # A system header that was written in this very second is not trusted.
        time.sleep(1.1)
        self.assertEqual([self.lint(), self.lint()], [(status, False), (status, True)])

    def test_an_edit_and_other_flags(self):
        self.fill()
        self.assertEqual(self.lint("-Dflag=x"), (1, False))
        self.write("a.cu", SOURCE.replace("Flag", "volatile Flag"))
        self.assertEqual(self.lint(), (0, False))

    def test_a_system_header_changes_and_keeps_its_size_and_time(self):
        self.fill()
        before = (self.folder / "second/flag.h").stat()
        self.write("second/flag.h", VOLATILE)
        os.utime(self.folder / "second/flag.h", ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assertEqual(self.lint(), (0, False))

    def test_a_header_appears_earlier_on_the_path(self):
        self.fill()
        self.write("first/flag.h", VOLATILE)
        self.assertEqual(self.lint(), (0, False))

    def test_a_header_that_was_missing_or_asked_about_appears(self):
        self.write("second/flag.h", f"#if __has_include(<x/y.h>)\n{VOLATILE}#else\n{PLAIN}#endif\n")
        self.write("a.cu", f'{SOURCE}#include "late.h"\n')
        self.fill()
        self.write("late.h", "")
        self.assertEqual(self.lint(), (1, False))
        self.write("first/x/y.h", "")
        self.assertEqual(self.lint(), (0, False))

    def test_every_way_to_shadow_a_header(self):
        late = "#ifndef SAFE\n#define SAFE\n#endif\n"
        ways = {
            "sub/cfg.h": {
                "": '#include "second/cfg.h"\n#include "sub/x.h"',
                "sub/x.h": '#include "cfg.h"',
            },
            "second/lib/cfg.h": {
                "": "#include <lib/top.h>",
                "second/lib/top.h": '#include "cfg.h"',
            },
            "deep/cfg.h": {"": '#define H "deep/cfg.h"\n#include H', "second/deep/cfg.h": ""},
            "asked.h": {
                "": '#define G "asked.h"\n#define H G\n#if __has_include(H)\n#include H\n#endif'
            },
            "made.h": {
                "": "#define S(x) #x\n#if __has_include(S(made.h))\n#define SAFE volatile\n#endif"
            },
            "early/path.h": {"": "#include <path.h>", "late/path.h": ""},
        }
        self.environment["CPATH"] = f"{self.folder}/early:{self.folder}/late"
        self.write("second/cfg.h", "#pragma once\n")
        for shadow, files in ways.items():
            with self.subTest(shadow):
                for name, text in files.items():
                    self.write(
                        name or "a.cu",
                        text + "\n" + ("" if name else late + POLL.replace("int", "SAFE int")),
                    )
                self.fill()
                self.write(shadow, "#define SAFE volatile\n")
                self.assertEqual(self.lint(), (0, False))

    def test_a_definition_before_an_include_counts(self):
        self.write("second/flag.h", f"#ifdef SAFE\n{VOLATILE}#else\n{PLAIN}#endif\n")
        self.write("a.cu", "#ifndef SAFE\n#define SAFE\n#include <flag.h>\n#endif\n" + SOURCE[18:])
        self.fill(0)

    def test_files_share_a_precompiled_header(self):
        self.write("b.h", "#ifndef B_H\n#define B_H\n#include <flag.h>\nint b();\n#endif\n")
        self.write("b.cu", '// b\n#include "b.h"\n' + SOURCE[18:])
        self.fill()
        self.assertEqual(self.lint("b.cu")[0], 1)
        self.assertEqual([entry.suffix for entry in self.entries()].count(".pch"), 1)

    def test_the_counter_repeats_no_number_of_a_precompiled_header(self):
        macros = "#define NAME(n) struct S##n {};\n#define UNIQUE(n) NAME(n)\n"
        self.write("second/flag.h", PLAIN + macros + "UNIQUE(__COUNTER__)\n")
        time.sleep(1.1)
        for blanks in range(3):
            self.write("a.cu", SOURCE + "UNIQUE(__COUNTER__)" + "\n" * blanks)
            self.assertNotIn("redefinition", self.run_tool(*self.WORDS).stderr)

    def test_damaged_entries(self):
        self.fill()
        for suffix in (".pch", ""):
            for entry in self.entries():
                if entry.suffix == suffix:
                    entry.write_bytes(entry.read_bytes()[: entry.stat().st_size // 2])
            self.write("a.cu", self.read("a.cu") + b"\n")
            self.assertEqual(self.lint(), (1, False))

    def test_a_damaged_precompiled_header_is_made_again(self):
        self.fill()
        (header,) = [entry for entry in self.entries() if entry.suffix == ".pch"]
        with header.open("r+b") as file:
            file.seek(header.stat().st_size // 10)
            file.write(b"damage" * 700)
        self.write("a.cu", self.read("a.cu") + b"\n")
        self.assertEqual([self.lint(), self.lint()], [(1, False), (1, True)])
        headers = [entry.read_bytes() for entry in self.entries() if entry.suffix == ".pch"]
        self.assertIn(False, [b"damage" * 2 in each for each in headers])

    def test_concurrent_runs_and_kills(self):
        def begin():
            words = [TOOL, *self.WORDS]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            return subprocess.Popen(words, cwd=self.folder, env=self.environment, **quiet)

        time.sleep(1.1)
        for delay in (0.05, 0.1, 0.15, 0.2):
            with begin() as run:
                time.sleep(delay)
                run.kill()
        self.assertEqual([run.wait() for run in [begin() for _ in range(4)]], [1] * 4)
        self.assertEqual(self.lint(), (1, True))

    def test_the_size_cap(self):
        self.environment["CUDALINT_CACHE_MIB"] = "0.1"
        self.fill()
        self.assertLess(sum(entry.stat().st_size for entry in self.entries()), 2**20 / 10)

    def test_a_cache_that_cannot_be_made(self):
        self.write("cache", "")
        self.assertEqual(self.lint(), (1, False))
