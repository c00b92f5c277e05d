"""cudalint lsp."""

import json
import re
import shutil
import subprocess
import unittest

from tests.support import POLL, ROOT, TOOL, InFolder


class Editor(InFolder):
    @unittest.skipUnless(shutil.which("nvim"), "needs Neovim")
    def test_in_neovim(self):
        self.write("a.cu", POLL.replace("while (!*flag) {}", ""))
        self.environment["CUDALINT"] = str(TOOL)
        shutil.copy(ROOT / "tests/editor.lua", self.folder)
        self.succeed("nvim", "--headless", "--clean", "-n", "+luafile editor.lua", "+qa!")
        seen = json.loads(self.read("seen.json"))
        mark = seen["diagnostic"]
        self.assertEqual((mark["code"], mark["lnum"], mark["col"]), ("plain-poll", 1, 13))
        self.assertEqual(seen["line"], "/* \xe9\U0001f600 */ while (!*(volatile int *)flag) {}")
        self.assertTrue(seen["cleared"])

    def test_headers_unsaved_files_and_bad_messages(self):
        self.write("wait.cuh", POLL)
        document = {"uri": (self.folder / "new file.cu").as_uri(), "text": '#include "wait.cuh"\n'}
        about = {"params": {"textDocument": document}}
        messages = [
            "{",
            {"id": 1, "method": "textDocument/hover"},
            {"method": "textDocument/didOpen", **about},
            {"id": 2, "method": "textDocument/codeAction", **about},
            {"method": "textDocument/didClose", **about},
            {"id": 3, "method": "textDocument/codeAction", **about},
            {"id": 4, "method": "shutdown"},
            {"method": "exit"},
        ]
        bodies = [m if isinstance(m, str) else json.dumps(m) for m in messages]
        run = subprocess.run(
            [TOOL, "lsp", "--no-toolkit"],
            input="".join(f"Content-Length: {len(b)}\r\n\r\n{b}" for b in bodies).encode(),
            capture_output=True,
            timeout=300,
            check=True,
        )
        answers = [json.loads(a) for a in re.split(rb"Content-Length: \d+\r\n\r\n", run.stdout)[1:]]
        self.assertEqual([a["error"]["code"] for a in answers[:2]], [-32700, -32601])
        published = [a["params"] for a in answers if "params" in a]
        counts = [len(p["diagnostics"]) for p in published if p["uri"].endswith("/wait.cuh")]
        self.assertEqual(counts, [1, 0])
