"""Verdicts as people read them: in the terminal, and as a page in headless Chromium."""

import html
import re
import shutil
import unittest

from tests.support import LOCK, POLL, SPIN, InFolder, needs_nvcc

needs_chromium = unittest.skipUnless(shutil.which("chromium"), "needs Chromium")
HOSTILE = """<img src=x onerror="document.title='run'">&amp;<script>.cu"""


class Page(InFolder):
    def rendered(self, *words):
        """The document as the browser has understood it."""
        self.write("page.html", self.run_tool(*words, "--format=html").stdout)
        return self.succeed(
            *["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--dump-dom"],
            "--disable-background-networking",
            f"--user-data-dir={self.folder}/profile",
            (self.folder / "page.html").as_uri(),
        )

    @needs_chromium
    def test_names_and_source_stay_text(self):
        source = POLL.replace("{}", "{} // </code><script>alert(1)</script> caf\xe9")
        page = self.rendered("--no-toolkit", self.write(HOSTILE, source.encode("latin-1")))
        self.assertNotRegex(page, r"<(script|img|link|iframe)|url\(|@import")
        self.assertIn("<title>cudalint</title>", page)
        self.assertIn(HOSTILE + ":2", html.unescape(page))
        self.assertRegex(page, r'line flagged"><span>2</span><code>  while .*&lt;script&gt;')

    @needs_chromium
    def test_unchecked_lines_are_marked(self):
        source = """__device__ void far(int *);
        __global__ void k(int *out) { __shared__ int cells[64];
        far(cells);
        out[threadIdx.x] = cells[0]; }"""
        page = self.rendered("--no-toolkit", self.write("a.cu", source))
        self.assertEqual(re.findall(r'line unchecked"><span>(\d+)', page), ["3"])

    @needs_chromium
    @needs_nvcc
    def test_a_race_has_two_threads_and_a_hang_its_waiters(self):
        page = self.rendered("verify", "--backend=sim", self.write("a.cu", LOCK))
        parts = re.findall(r'class="(account \w+|participant|edge)"', page)
        self.assertEqual(parts, ["account race", "participant", "edge", "participant"])
        self.assertRegex(page, r'(?s)class="sync">.*atomicExch')
        page = self.rendered("verify", "--backend=sim", self.write("a.cu", SPIN))
        self.assertRegex(page, r'(?s)account hang.*class="focus">.*atomicCAS')

    @needs_nvcc
    def test_a_verdict_in_the_terminal(self):
        text = self.run_tool("verify", "--backend=sim", self.write("a.cu", LOCK)).stdout
        lines = text[text.index("verdict: confirmed (race)") :].splitlines()
        self.assertEqual(sum("*sum += 1;" in line for line in lines), 2, text)
        self.assertEqual(sum("a.cu:4:" in line and "note:" in line for line in lines), 2, text)
        self.assertRegex(text, r"\n *replay: cudalint verify .*a.cu\n")

    @needs_nvcc
    def test_the_accesses_are_shown_in_the_header_that_makes_them(self):
        self.write("add.cuh", LOCK.replace("__global__", "__device__"))
        self.write("a.cu", '#include "add.cuh"\n__global__ void k(int *p) { add(p, p + 1); }\n')
        text = self.run_tool("verify", "--backend=sim", "a.cu").stdout
        self.assertEqual(len(re.findall(r"add.cuh:4:\d+: note: thread", text)), 2, text)
