"""cudalint lsp."""

import json
import shutil
import subprocess
import unittest

from tests.support import POLL, ROOT, TOOL, InFolder


def talk(*messages):
    """Waits for the answer to each request, as an editor does."""
    answers = []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([TOOL, "lsp", "--no-toolkit"], **pipes) as server:
        for message in messages:
            text = message if isinstance(message, str) else json.dumps(message)
            body = text.encode(errors="surrogateescape")
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            server.stdin.flush()
            awaited = isinstance(message, dict) and message.get("id")
            while awaited and not any(answer.get("id") == awaited for answer in answers):
                length = int(server.stdout.readline().split()[1])
                answers.append(json.loads(server.stdout.read(length + 2)))
    assert server.returncode == 0
    return answers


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

    def test_a_small_file_does_not_wait_and_outdated_work_is_dropped(self):
        large, small = ({"uri": (self.folder / name).as_uri()} for name in ("large.cu", "small.cu"))
        text = "".join(POLL.replace("wait", f"wait{n}") for n in range(20000))

        def about(method, document, text=None):
            document = {**document, "text": text}
            return {"method": f"textDocument/{method}", "params": {"textDocument": document}}

        answers = talk(
            about("didOpen", large, text),
            about("didOpen", small, POLL),
            {"id": 1, **about("codeAction", small)},
            about("didSave", large, POLL + POLL.replace("wait", "other")),
            {"id": 2, **about("codeAction", large)},
            {"id": 3, "method": "shutdown"},
            {"method": "exit"},
        )
        published = [a["params"] for a in answers if "params" in a]
        seen = [(p["uri"], len(p["diagnostics"])) for p in published if p["diagnostics"]]
        self.assertEqual(list(dict.fromkeys(seen)), [(small["uri"], 1), (large["uri"], 2)])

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
