"""The source tree's own rules: includes point one way, and a type's name means one thing."""

import re
import unittest
from collections import defaultdict

from tests.support import ROOT

# For each folder, what it may include besides itself. The longest match counts.
ALLOWED = {
    "cli": ["rules", "analyzer", "verifier", "common"],
    "rules": [
        "analyzer/facts",
        "analyzer/trial",
        "analyzer/host/hazards.h",
        "analyzer/proposals.h",
        "analyzer/source.h",
        "common",
    ],
    "analyzer": ["common"],
    "analyzer/ir": ["common"],
    "analyzer/parse": ["analyzer/ir", "common"],
    "analyzer/lower": ["analyzer/parse", "analyzer/ir", "common"],
    "analyzer/expand": ["analyzer/lower/lower.h", "analyzer/ir", "common"],
    "analyzer/facts": ["analyzer/expand", "analyzer/ir", "common"],
    "analyzer/scenarios": ["analyzer/facts", "analyzer/ir", "common"],
    "analyzer/host": ["analyzer/facts", "analyzer/expand", "analyzer/ir", "common"],
    "analyzer/trial": ["analyzer/scenarios", "analyzer/facts", "analyzer/ir", "common"],
    "verifier": ["common"],
    "verifier/build": ["verifier/watch", "verifier/judge", "common"],
    "verifier/watch": ["common"],
    "verifier/judge": ["verifier/watch", "common"],
    "verifier/host": ["verifier/watch", "common"],
    "verifier/gpu": [
        "verifier/build",
        "verifier/host",
        "verifier/watch",
        "verifier/judge",
        "common",
    ],
    "verifier/sim": [
        "verifier/build",
        "verifier/host",
        "verifier/watch",
        "verifier/judge",
        "common",
    ],
    "common": [],
    "common/base": [],
}


def sources():
    for top in ("cli", "rules", "analyzer", "verifier", "common"):
        for path in (ROOT / top).rglob("*.[ch]"):
            if "bundled" not in path.parts:
                yield str(path.relative_to(ROOT)), path.read_text()


def lies_in(path, folder):
    return path == folder or path.startswith(folder + "/")


class Layout(unittest.TestCase):
    def test_includes_point_one_way(self):
        wrong = []
        for path, text in sources():
            own = max((folder for folder in ALLOWED if lies_in(path, folder)), key=len)
            for header in re.findall(r'^#include "(.*/.*)"', text, re.MULTILINE):
                if not any(lies_in(header, folder) for folder in [own, *ALLOWED[own]]):
                    wrong.append(f"{path} includes {header}")
        self.assertEqual(wrong, [])

    def test_only_parsing_and_lowering_see_libclang(self):
        users = [path for path, text in sources() if re.search(r"clang-c/|\bclang_\w+\(", text)]
        self.assertTrue(users)
        self.assertEqual([p for p in users if not re.match("analyzer/(parse|lower)/", p)], [])

    def test_no_two_headers_give_one_name_to_different_types(self):
        places = defaultdict(set)
        for path, text in sources():
            if path.endswith(".h"):
                for name in re.findall(r"^(?:\}|typedef (?!struct \w+ \w+;).*) (\w+);", text, re.M):
                    places[name].add(path)
        self.assertEqual({name: paths for name, paths in places.items() if len(paths) > 1}, {})
