"""cudalint lsp."""

import json
import re
import shutil
import subprocess
import unittest

from tests.support import POLL, ROOT, TOOL, InFolder


def talk(*messages):
    texts = [m if isinstance(m, str) else json.dumps(m) for m in messages]
    bodies = [text.encode(errors="surrogateescape") for text in texts]
    run = subprocess.run(
        [TOOL, "lsp", "--no-toolkit"],
        input=b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies),
        capture_output=True,
        timeout=300,
        check=True,
    )
    return [json.loads(a) for a in re.split(rb"Content-Length: \d+\r\n\r\n", run.stdout)[1:]]


def marks(uri, text, ensure_ascii=True):
    """Where each diagnostic starts, by URI."""
    about = {"params": {"textDocument": {"uri": uri, "text": text}}}
    answers = talk(
        json.dumps({"method": "textDocument/didOpen", **about}, ensure_ascii=ensure_ascii),
        {"id": 1, "method": "textDocument/codeAction", "params": {"textDocument": {"uri": uri}}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    )
    return {
        p["uri"]: [(d.get("code"), *d["range"]["start"].values()) for d in p["diagnostics"]]
        for p in (a["params"] for a in answers if "params" in a)
    }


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
        answers = talk(*messages)
        self.assertEqual([a["error"]["code"] for a in answers[:2]], [-32700, -32601])
        published = [a["params"] for a in answers if "params" in a]
        counts = [len(p["diagnostics"]) for p in published if p["uri"].endswith("/wait.cuh")]
        self.assertEqual(counts, [1, 0])

    def test_odd_characters_keep_their_width(self):
        uri = (self.folder / "a.cu").as_uri()
        line = "__global__ void k(int *f) { while (!*f); }"
        for head in ("\ufeff/**/", "/*\0*/", "/*\ud83d*/", "/*\ude00*/"):
            self.assertEqual(marks(uri, head + line), {uri: [("plain-poll", 0, 33)]})
        self.assertEqual(marks(uri, "/*\udce9*/" + line, False), {uri: [("plain-poll", 0, 33)]})
        self.assertEqual(marks(uri, "/*\\u0000*/" + line), {uri: [("plain-poll", 0, 38)]})

    def test_the_forms_of_a_uri(self):
        for scheme in ("file:", "file://", "file://localhost"):
            uri = f"{scheme}{self.folder}/a.cu"
            self.assertEqual(marks(uri, POLL), {uri: [("plain-poll", 1, 2)]})

    def test_a_folder_is_not_walked(self):
        self.write("a.cu", POLL)
        self.assertEqual(marks(self.folder.as_uri(), ""), {self.folder.as_uri(): [(None, 0, 0)]})
