"""Makes the tallies and the mutants of docs/accuracy.md from a folder of sources.

A labels file has a line for each finding or mutant that was read: the name printed here, a tab,
and `true` or `false` for a finding, or `harmless` for a mutant that adds no bug. More columns are
ignored.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Report = dict[str, Any]


def statement(call: bytes) -> bytes:
    """Matches a whole statement that starts a line, even within a macro that checks its status."""
    return rb"^\s*(\w+\s*\(\s*)?(" + call + rb")\s*(<[^;]*>)?\s*\([^;]*\)\s*;"


# For each family of mutants, its patterns and what replaces them.
EDITS: dict[str, list[tuple[bytes, bytes]]] = {
    "barriers": [
        (statement(rb"(\w+::)?sync|\w+\.sync|__sync(threads|warp)|__threadfence\w*"), b";")
    ],
    "streams": [
        (statement(rb"cuda(StreamWaitEvent|(Stream|Event)Synchronize)"), b";"),
        (rb"(<<<.*),\s*[\w.>\[\]-]*[sS]tream[\w\[\]]*\s*>>>", rb"\1>>>"),
        (rb"(cudaMem(cpy|set)Async\(.*),\s*[\w.>\[\]-]*[sS]tream[\w\[\]]*\s*\)", rb"\1)"),
    ],
    "pipelines": [
        (statement(rb"[\w:.>-]*(wait|commit|fence)\w*"), b";"),
        (rb"(wait\w*<)\s*(\d)\s*>", rb"\1\2 + 1>"),
        (rb"(\bwait\w*\s*\([^;,]*,\s*)([^;,]+)\);", rb"\1(\2) ^ 1);"),
    ],
}


@dataclass(frozen=True, order=True)
class Mutant:
    file: str
    line: int
    edit: tuple[bytes, bytes]
    unit: str  # The source whose compilation reaches it.


def lint(options: argparse.Namespace, folder: Path, sources: list[str]) -> Report:
    command = [options.tool, "--quiet", "--format=json", *sources, *options.words]
    report: Report = json.loads(
        subprocess.run(command, cwd=folder, capture_output=True, check=False).stdout
    )
    return report


def alarms_in(report: Report) -> list[Report]:
    return [finding for finding in report["findings"] if finding["severity"] != "note"]


def places_of(report: Report) -> set[tuple[str, int]]:
    return {
        (Path(at["file"]).name, at["line"])
        for alarm in alarms_in(report)
        for at in [alarm, *alarm["notes"]]
    }


def print_tally(report: Report, labels: dict[str, str]) -> None:
    verdicts: Counter[str] = Counter()
    for alarm in alarms_in(report):
        name = f"{alarm['file']}:{alarm['line']}:{alarm['rule']}"
        verdicts[labels.get(name, "unread")] += 1
        print(name, labels.get(name, "unread"), alarm["message"], sep="\t")
    gaps: dict[tuple[str, int], set[str]] = {}
    for file in report["files"]:
        for kernel in file["kernels"]:
            kinds = gaps.setdefault((kernel["file"], kernel["end_line"]), set())
            kinds.update(gap["kind"] for gap in kernel["coverage"]["gaps"])
    print("files:", dict(Counter(file["status"] for file in report["files"])))
    print(f"kernels: {sum(not kinds for kinds in gaps.values())} of {len(gaps)} checked")
    print(
        "kernels by gap:",
        dict(Counter(kind for kinds in gaps.values() for kind in kinds).most_common(10)),
    )
    print("warnings and errors:", dict(verdicts))


def find_mutants(options: argparse.Namespace, report: Report) -> list[Mutant]:
    folder: Path = options.folder
    units: dict[str, str] = dict.fromkeys(options.headers, options.sources[0])
    for file in report["files"]:
        units.setdefault(file["file"], file["file"])
        for kernel in file["kernels"]:
            if (folder / kernel["file"]).resolve().is_relative_to(folder):
                units.setdefault(kernel["file"], file["file"])
    return sorted(
        Mutant(file, number, edit, unit)
        for file, unit in units.items()
        for number, line in enumerate((folder / file).read_bytes().split(b"\n"), 1)
        for edit in EDITS[options.family]
        if re.search(edit[0], line) and not line.lstrip().startswith(b"//")
    )


def is_caught(options: argparse.Namespace, mutant: Mutant, before: Report) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "sources")
        shutil.copytree(
            options.folder,
            folder,
            copy_function=lambda real, link: Path(link).symlink_to(real),
            ignore=shutil.ignore_patterns(".git"),
            ignore_dangling_symlinks=True,
        )
        lines = (folder / mutant.file).read_bytes().split(b"\n")
        (folder / mutant.file).unlink()
        lines[mutant.line - 1] = re.sub(*mutant.edit, lines[mutant.line - 1], count=1)
        (folder / mutant.file).write_bytes(b"\n".join(lines))
        return bool(places_of(lint(options, folder, [mutant.unit])) - places_of(before))


def print_mutants(options: argparse.Namespace, report: Report, labels: dict[str, str]) -> None:
    mutants = find_mutants(options, report)
    drawn = sorted(random.Random(options.seed).sample(mutants, min(options.mutants, len(mutants))))
    outcomes: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for mutant, caught in zip(
            drawn, pool.map(lambda mutant: is_caught(options, mutant, report), drawn), strict=True
        ):
            name = f"{mutant.file}:{mutant.line}"
            outcome = "caught" if caught else labels.get(name, "missed")
            outcomes[outcome] += 1
            change = "removed" if mutant.edit[1] == b";" else "changed"
            print(name, outcome, change, mutant.unit, sep="\t", flush=True)
    print(f"mutants, of {len(mutants)} possible:", dict(outcomes))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Words after -- go to cudalint, run in the folder."
    )
    parser.add_argument("tool", type=lambda path: Path(path).resolve())
    parser.add_argument("folder", type=lambda path: Path(path).resolve())
    parser.add_argument(
        "--sources", nargs="+", default=["."], help="files or folders within the folder"
    )
    parser.add_argument(
        "--headers", nargs="+", default=[], help="of the first source, to be changed too"
    )
    parser.add_argument("--labels", type=Path)
    parser.add_argument("--mutants", type=int, default=0, help="how many to draw")
    parser.add_argument("--family", choices=EDITS, default="barriers", help="of the mutants")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2)
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:own], argparse.Namespace(words=sys.argv[own + 1 :]))
    rows = (
        [line.split("\t") for line in options.labels.read_text().splitlines()]
        if options.labels
        else []
    )
    labels = {row[0]: row[1] for row in rows if len(row) > 1}
    report = lint(options, options.folder, options.sources)
    print_tally(report, labels)
    if options.mutants:
        print_mutants(options, report, labels)


if __name__ == "__main__":
    main()
