#!/usr/bin/env python3
"""Measures what watching for races costs, beside the native program and racecheck. Needs a GPU."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import shutil
import signal
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().with_suffix(".cu")
PROGRAMS = ("lock", "bucket_locks", "reduction", "scan", "hash_table", "stencil", "tiled_product")
WITHOUT_SHARED_MEMORY = ("bucket_locks", "hash_table")
RACECHECK_SECONDS = 8
RUN_SECONDS = 12
PLANTINGS = 10

Json = dict[str, Any]


@dataclass
class Run:
    status: int | None  # None if it was stopped at its limit.
    seconds: float
    stdout: str
    stderr: str

    def milliseconds(self, label: str = "milliseconds") -> float | None:
        """The first time printed: the verifier may run the program again, with delays."""
        match = re.search(rf"^{label} ([\d.]+)$", f"{self.stdout}\n{self.stderr}", re.MULTILINE)
        return float(match[1]) if match else None

    def report(self) -> Json:
        try:
            return dict(json.loads(self.stdout))
        except ValueError:
            return {"findings": [], "run": {}}


def timed(command: list[str], limit: float) -> Run:
    start = time.monotonic()
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdout=pipe, stderr=pipe, text=True, errors="replace", start_new_session=True
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=limit)
            return Run(process.returncode, time.monotonic() - start, stdout, stderr)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            # The pipes close with the last descendant, so none is left to slow the next run.
            return Run(None, limit, *process.communicate())
        except KeyboardInterrupt:
            os.killpg(process.pid, signal.SIGKILL)
            raise


def span(lines: list[str], first: int, last: int) -> Json:
    column = len(lines[first - 1]) - len(lines[first - 1].lstrip()) + 1
    end = {"end_line": last, "end_column": len(lines[last - 1]) + 1}
    return {"file": str(SOURCE), "line": first, "column": column, **end}


def findings_for(name: str, is_forced: bool) -> Json:
    """What the analyzer would write, if it found fault with the kernel's marked lines."""
    lines = SOURCE.read_text().splitlines()
    first = next(n for n, line in enumerate(lines, 1) if f"__global__ void {name}(" in line)
    last = lines.index("}", first) + 1
    sites = [
        {
            **span(lines, number, number),
            "role": role,
            "name": "data" if role == "access" else "lock",
        }
        for number in range(first, last)
        for role in re.findall(
            r"\b(access|acquire|release)\b", lines[number - 1].partition("//")[2]
        )
    ]
    line = next(site["line"] for site in sites if site["role"] == "access")
    finding = {**span(lines, line, line), "rule": "lock-fence", "severity": "warning"}
    finding |= {"message": "forced by the benchmark", "kernels": [name], "sites": sites}
    kernel = {**span(lines, first, last), "name": name, "spelling": name, "parameters": []}
    file = {"file": str(SOURCE), "has_main": True, "kernels": [kernel]}
    return {"version": 1, "findings": [finding] if is_forced else [], "files": [file]}


def checks_cell(run: Run, problems: list[str]) -> str:
    if not problems:
        return ""
    text = f"{'; '.join(problems)}; stderr: {run.stderr[-400:]}"
    return " ".join(text.replace("|", "\\|").split())


def check_exit(label: str, run: Run) -> str:
    return checks_cell(run, [] if run.status == 0 else [f"{label}: exit status {run.status}"])


def check_watched(run: Run, expected: list[str]) -> str:
    """What is wrong with a run of the verifier, whose verdicts should be `expected`."""
    report = run.report()
    counts, problems = report.get("run", {}), []
    if counts.get("exit_code") != 0:
        problems.append(f"exit_code {counts.get('exit_code')}, verifier's status {run.status}")
    if not counts.get("events") or counts.get("kernels_watched") != counts.get("kernels_launched"):
        problems.append(f"not watched throughout: {counts}")
    findings = report["findings"]
    if [finding["verdict"]["status"] for finding in findings] != expected:
        verdicts = [f"line {f['line']}: {f['verdict']}" for f in findings[:3]]
        problems += verdicts or ["no verdict"]
    return checks_cell(run, problems)


def print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def print_heading(*cells: str) -> None:
    print_row(*cells)
    print(f"|{'---|' * len(cells)}", flush=True)


def figure(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


def mean_cell(ratios: list[float], rows: int) -> str:
    if not ratios:
        return "-"
    part = f" ({len(ratios)} of {rows})" if len(ratios) < rows else ""
    return f"{statistics.geometric_mean(ratios):.2f}{part}"


@dataclass
class Bench:
    programs: Path
    verifier: str
    racecheck: str | None
    folder: Path

    def watch(self, name: str, command: list[str], is_forced: bool) -> Run:
        findings = Path(tempfile.mkdtemp(dir=self.folder), "findings.json")
        findings.write_text(json.dumps(findings_for(name, is_forced)))
        words = [self.verifier, "--findings", str(findings), "--backend", "gpu", "--format", "json"]
        words += ["--timeout", str(RUN_SECONDS), *([] if is_forced else ["--all"])]
        return timed([*words, "--run", shlex.join(command)], 3 * RUN_SECONDS)

    def print_kernel_times(self, names: list[str]) -> dict[str, Run]:
        """Returns the native runs."""
        print_heading(
            "program", "native, ms", "watched, ms", "ratio", "first launch, ms", "events", "checks"
        )
        natives, ratios = {}, []
        for name in names:
            command = [str(self.programs / name)]
            native = natives[name] = timed(command, RUN_SECONDS)
            forced = self.watch(name, command, is_forced=True)
            own, watched = native.milliseconds(), forced.milliseconds()
            ratio = watched / own if own and watched else None
            ratios += [ratio] if ratio else []
            print_row(
                f"`{name}`",
                figure(own, ".3f"),
                figure(watched, ".3f"),
                figure(ratio, ".2f"),
                figure(forced.milliseconds("first launch"), ".0f"),
                figure(forced.report().get("run", {}).get("events"), ","),
                check_exit("native", native) or check_watched(forced, ["not-reproduced"]) or "pass",
            )
        print_row("geometric mean", "", "", mean_cell(ratios, len(names)), "", "", "")
        return natives

    def print_chances(self, names: list[str]) -> None:
        def is_found(name: str, is_forced: bool, seed: int) -> bool:
            run = self.watch(name, [str(self.programs / f"{name}-planted"), str(seed)], is_forced)
            return any(f["verdict"]["status"] == "confirmed" for f in run.report()["findings"])

        print_heading("program", f"found of {PLANTINGS}, on flagged lines", "with `--all`")
        with ThreadPoolExecutor(PLANTINGS // 2) as pool:
            for name in names:
                runs = [
                    [pool.submit(is_found, name, is_forced, seed + 1) for seed in range(PLANTINGS)]
                    for is_forced in (True, False)
                ]
                print_row(f"`{name}`", *(str(sum(run.result() for run in row)) for row in runs))

    def racecheck_cells(self, name: str) -> tuple[str, str]:
        """Its seconds, and what went wrong."""
        if not self.racecheck or name in WITHOUT_SHARED_MEMORY:
            return "-", ""
        command = [self.racecheck, "--tool", "racecheck", "--error-exitcode", "3"]
        run = timed([*command, str(self.programs / name)], RACECHECK_SECONDS)
        if run.status is None:
            return f"> {RACECHECK_SECONDS}", ""
        run.stderr += run.stdout  # It reports on stdout.
        return f"{run.seconds:.2f}", check_exit("racecheck", run)

    def print_process_times(self, names: list[str], natives: dict[str, Run]) -> None:
        print_heading(
            "program", "native, s", "`--all`, s", "ratio", "racecheck, s", "events", "checks"
        )
        ratios = []
        for name in names:
            native = natives[name]
            watched = self.watch(name, [str(self.programs / name)], is_forced=False)
            counts = watched.report().get("run", {})
            is_whole = native.status == 0 and counts.get("exit_code") == 0
            ratio = watched.seconds / native.seconds if is_whole else None
            ratios += [ratio] if ratio else []
            racecheck, trouble = self.racecheck_cells(name)
            problems = [check_exit("native", native), check_watched(watched, []), trouble]
            print_row(
                f"`{name}`",
                f"{native.seconds:.2f}",
                f"{watched.seconds:.2f}",
                figure(ratio, ".2f"),
                racecheck,
                figure(counts.get("events"), ","),
                "; ".join(filter(None, problems)) or "pass",
            )
        print_row("geometric mean", "", "", mean_cell(ratios, len(names)), "", "", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--verifier", default="build/cudalint-verify")
    parser.add_argument("--arch", default="sm_90", help="the GPU's architecture")
    parser.add_argument("--programs", help="a folder that keeps the built programs")
    parser.add_argument("--only", metavar="NAMES", help="these programs alone, comma-separated")
    parser.add_argument("--skip-racecheck", action="store_true")
    options = parser.parse_args()
    names = options.only.split(",") if options.only else list(PROGRAMS)
    if not set(names) <= set(PROGRAMS):
        parser.error(f"the programs are {', '.join(PROGRAMS)}")
    # A user's first run pays for compiling the rewritten module, so every run here does.
    os.environ["CUDA_CACHE_DISABLE"] = "1"
    racecheck = None if options.skip_racecheck else shutil.which("compute-sanitizer")
    if not racecheck and not options.skip_racecheck:
        print("compute-sanitizer is not on the PATH, so racecheck is left out.\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        programs = Path(options.programs or folder).resolve()
        for name in (name for name in names if not (programs / name).exists()):
            flags = ["-O2", "-lineinfo", f"-arch={options.arch}", f"-DPROGRAM={name}"]
            subprocess.run(["nvcc", *flags, "-o", programs / name, SOURCE], check=True)
            planted = ["-DPLANTED", "-o", f"{programs / name}-planted"]
            subprocess.run(["nvcc", *flags, *planted, SOURCE], check=True)
        # The first process to use a GPU pays for waking it.
        timed([str(programs / names[0])], RUN_SECONDS)
        bench = Bench(programs, options.verifier, racecheck, Path(folder))
        natives = bench.print_kernel_times(names)
        print()
        bench.print_process_times(names, natives)
        print()
        bench.print_chances(names)


if __name__ == "__main__":
    main()
