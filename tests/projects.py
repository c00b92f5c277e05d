"""Compile databases, configuration, baselines, shards and PyTorch extensions."""

import json
import os
import pty
import re
import string
import subprocess
import sys
from pathlib import Path

from tests.support import GRID, POLL, ROOT, SPIN, TOOL, InFolder, needs_nvcc, slow

GUARDED = f'#include "switch.h"\n#if ON && LEVEL == 2\n{POLL}#endif\n'


class Databases(InFolder):
    def lint(self, entry, *words, encoding="utf-8"):
        self.write("my inc\xe9/switch.h", "#define ON 1\n")
        self.write("src/a.cu", GUARDED)
        entry = {"directory": str(self.folder / "out"), "file": "../src/a.cu", **entry}
        text = json.dumps([entry], indent=1, ensure_ascii=False).replace("\n", "\r\n")
        self.write("out/compile_commands.json", text.encode(encoding))
        return self.places("-p", "out", *words)

    def test_nvcc_and_clang_lines(self):
        self.write("out/flags.rsp", '\ufeff-I"../my inc\xe9"\r\n')
        for entry in (
            {"command": "nvcc --options-file flags.rsp -Xcompiler=-fPIC,-DLEVEL=2 -Wall -c a.cu"},
            {"command": 'ccache nvcc -I "../my inc\xe9" -DX,LEVEL=2 "-gencode=arch=compute_80"'},
            {"arguments": ["clang++", "-x", "cuda", "@flags.rsp", "-DLEVEL=2", "-o", "a.o"]},
        ):
            self.assertEqual(
                self.lint(entry, encoding="utf-8-sig"), [("plain-poll", "src/a.cu", 4)]
            )

    def test_a_file_with_no_entry_takes_a_neighbours_flags(self):
        self.write("src/new.cuh", GUARDED)
        entry = {"arguments": ["nvcc", "-I../my inc\xe9", "-DLEVEL=2"]}
        self.assertEqual(self.lint(entry, "src/new.cuh"), [("plain-poll", "src/new.cuh", 4)])

    def test_bad_databases(self):
        self.assert_refused("CMAKE_EXPORT_COMPILE_COMMANDS", "-p", ".")
        self.write("compile_commands.json", '[{"file": "a.cu"}]')
        self.assert_refused("entry 1 needs", "-p", ".")
        self.write("compile_commands.json", "[\n{")
        self.assert_refused("compile_commands.json:2", "-p", ".")

    def test_a_foreign_entry_costs_only_its_file(self):
        commands = {
            "a.cu": "nvcc -DON -c a.cu",
            "hip.cu": "hipcc --offload-arch=gfx90a -DON -c hip.cu",
            "mac.cu": "clang++ -arch x86_64 -DON -c mac.cu",
            "quote.cu": 'nvcc -DON "',
            "gone.cu": "nvcc @gone.rsp -DON",
        }
        entries = [{"directory": ".", "file": name, "command": c} for name, c in commands.items()]
        entries += [{**entries[1], "file": "a.cu"}, {"command": "true"}]
        self.write("compile_commands.json", json.dumps(entries))
        for name in commands:
            self.write(name, f"#ifdef ON\n{POLL}#endif\n")
        report = self.report("-p", ".")
        reasons = {file["file"]: file.get("reason") for file in report["files"]}
        self.assertEqual([name for name in commands if not reasons[name]], ["a.cu", "mac.cu"])
        self.assertIn("entry 2: 'gfx90a' is not an architecture", reasons["hip.cu"])
        self.assertEqual(len(report["findings"]), len(commands))

    @slow
    @needs_nvcc
    def test_the_target_in_a_real_cmake_project(self):
        self.write("inc/switch.h", "#define ON 1\n")
        self.write("a.cu", GUARDED)
        self.write(
            "CMakeLists.txt",
            f"""cmake_minimum_required(VERSION 3.20)
            project(app CUDA)
            set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
            add_library(app a.cu)
            target_include_directories(app PRIVATE inc)
            target_compile_definitions(app PRIVATE LEVEL=2)
            find_package(cudalint REQUIRED PATHS "{self.folder}/prefix")
            cudalint_add_target(lint OPTIONS --strict)""",
        )
        self.succeed("cmake", "--install", TOOL.parent, "--prefix", self.folder / "prefix")
        self.succeed("cmake", "-S.", "-Bout", "-DCMAKE_CUDA_ARCHITECTURES=80")
        run = self.start("cmake", "--build", "out", "--target", "lint")
        self.assertNotEqual(run.returncode, 0)
        self.assertIn("a.cu:4:3: error:", run.stdout)
        self.assertTrue((self.folder / "prefix/share/man/man1/cudalint.1").stat().st_size)


class Folders(InFolder):
    def files(self, *words):
        return {file["file"]: file["status"] for file in self.report(*words)["files"]}

    def test_a_repository_is_walked_as_git_sees_it(self):
        self.git("init")
        for name in ("a.cu", "new.cu", "gone.cu", "out/made.cu"):
            self.write(name, "")
        self.write(".gitignore", "out/\n")
        self.git("add", "a.cu", "gone.cu")
        (self.folder / "gone.cu").unlink()
        self.assertEqual(list(self.files(".")), ["a.cu", "new.cu"])
        self.assertEqual(list(self.files("out")), ["out/made.cu"])

    def test_the_settings_of_a_repository_start_no_program(self):
        program = self.folder / self.write("trap", f"#!/bin/sh\ntouch {self.folder}/marker\n")
        program.chmod(0o755)
        self.git("init")
        self.git("add", self.write("a.cu", ""), self.write(".gitignore", "out/\n"))
        # git would fetch the list of what is ignored, since it is neither checked out nor stored.
        blob = self.git("rev-parse", ":.gitignore").stdout.strip()
        self.git("update-index", "--skip-worktree", ".gitignore")
        (self.folder / ".gitignore").unlink()
        (self.folder / ".git/objects" / blob[:2] / blob[2:]).unlink()
        for key, value in (
            ("core.fsmonitor", program),
            ("remote.origin.url", self.folder),
            ("remote.origin.promisor", "true"),
            ("remote.origin.uploadpack", program),
        ):
            self.git("config", key, value)
        self.assertEqual(list(self.files(".")), ["a.cu"])
        self.assertFalse((self.folder / "marker").exists())

    def test_a_files_name_is_no_option(self):
        self.write("-fplugin=a.cu", POLL)
        self.assertEqual(self.places("."), [("plain-poll", "./-fplugin=a.cu", 2)])

    def test_pipes_and_devices_are_refused_at_once(self):
        os.mkfifo(self.folder / "pipe")
        for name in ("pipe", "/dev/zero"):
            self.assert_refused("not a regular file", self.write("a.cu", f'#include "{name}"\n'))
            self.assert_refused("not a regular file", name)
            self.assert_refused("not a regular file", "a.cu", "--", f"@{name}")
        (self.folder / ".cudalint.yaml").symlink_to("/dev/zero")
        self.assert_refused("not a regular file", self.write("a.cu", ""))

    def test_includes_are_found_with_no_flags(self):
        self.git("init")
        self.write("include/lib/flag.h", '#include "word.h"\ntypedef Word Flag;\n')
        self.write("far/away/word.h", "typedef int Word;\n")
        self.write("src/a.cu", "#include <lib/flag.h>\n" + POLL.replace("int", "Flag"))
        self.assertEqual(self.places("src/a.cu"), [("plain-poll", "src/a.cu", 3)])

    def test_a_header_that_leans_on_its_includer(self):
        self.write("wait.cuh", POLL.replace("int", "Flag").replace("global", "device"))
        self.write("a.cu", 'typedef int Flag;\n#include "wait.cuh"\n')
        self.assertEqual(self.files("wait.cuh"), {"wait.cuh": "partial"})
        self.assertEqual(set(self.files(".").values()), {"complete"})
        self.assertEqual(self.places("."), [("plain-poll", "wait.cuh", 2)])

    def test_shards_add_up(self):
        self.write("kernels.cu", GRID)
        self.write("main.cu", "__global__ void step(int);\nvoid f() { step<<<2, 1>>>(1); }\n")
        for name in "abc":
            self.write(f"{name}.cu", POLL)
        shards = [self.places(".", f"--shard={i}/3") for i in (1, 2, 3)]
        self.assertTrue(all(shards))
        self.assertCountEqual([place for shard in shards for place in shard], self.places("."))
        self.assertEqual(self.run_tool("a.cu", "--shard=2/2").returncode, 0)
        self.assert_refused("I/N", "--shard=3/2", ".")

    def test_a_long_run_shows_progress_on_a_terminal(self):
        os.mkfifo(self.folder / "pipe")
        ours, theirs = pty.openpty()
        words = [TOOL, "--no-toolkit", "--no-cache", "-include", "pipe", self.write("a.cu", "")]
        with subprocess.Popen(words, cwd=self.folder, stderr=theirs):
            self.succeed("sh", "-c", "exec >pipe; sleep 1.1")
        self.assertIn(b"1 of 1 files", os.read(ours, 1000))
        os.close(ours)
        os.close(theirs)


class Configuration(InFolder):
    def severities(self, *words):
        return {f["rule"]: f["severity"] for f in self.report("src/a.cu", *words)["findings"]}

    def test_rules_and_severities(self):
        self.write("src/a.cu", POLL + SPIN)
        text = "# caf\xe9\r\nignore: [warp-spin]\r\nseverity:\r\n  plain-poll: note\r\n"
        for encoding in ("utf-8-sig", "latin-1"):
            self.write(".cudalint.yaml", text.encode(encoding))
            self.assertEqual(self.severities(), {"plain-poll": "note"})
        self.assertEqual(self.severities("--select=warp-spin"), {"warp-spin": "warning"})
        self.write("src/.cudalint.yaml", "select: plain-poll\n")
        self.assertEqual(self.severities(), {"plain-poll": "error"})

    def test_flags_start_at_the_files_folder(self):
        self.write("p/my inc/switch.h", "#define ON 1\n")
        self.write("p/src/a.cu", GUARDED)
        for flags in ("[-I my inc, -DLEVEL=2]", '-I"my inc" -DLEVEL=2'):
            self.write("p/.cudalint.yaml", f"flags: {flags}\n")
            self.assertEqual(len(self.places("p")), 1)

    def test_excludes(self):
        for name in ("a.cu", "x/vendor/b.cu", "gen/c.cu", "x/gen/d.cu", "x/e_test.cu", "y/f.cu"):
            self.write(name, POLL)
        self.write(".cudalint.yaml", "exclude: [vendor/, /gen, '*_test.cu', 'y/**/*.cu']\n")
        self.assertEqual([place[1] for place in self.places(".")], ["a.cu", "x/gen/d.cu"])
        self.assertEqual(self.run_tool("gen/c.cu").returncode, 0)

    def test_own_primitives(self):
        self.write(
            "a.cu", "__device__ int peek(int *);\n" + POLL.replace("*flag) {}", "peek(flag));")
        )
        self.assertEqual(self.places("a.cu"), [])
        self.write(".cudalint.yaml", "primitives:\n  - peek load address=$0 order=weak\n")
        self.assertEqual(self.places("a.cu"), [("plain-poll", "a.cu", 3)])

    def test_mistakes(self):
        self.write("a.cu", "")
        for text, cause in (
            ("\nexclud: []", ":2: there is no key 'exclud'; did you mean 'exclude'?"),
            ("select: [warp-spn]", "did you mean 'warp-spin'?"),
            ("severity: {warp-spin: warn}", "did you mean 'warning'?"),
            ("primitives: [f fense]", "did you mean 'fence'?"),
            ("primitives: ['f( fence']", "the pattern is faulty"),
            ("flags: -arch=volta", "not an architecture"),
            ("ignore: []\nignore: []", "twice"),
            ("select: [", "not YAML"),
        ):
            self.write(".cudalint.yaml", text)
            self.assert_refused(cause, "a.cu")

    def test_slips_that_are_understood(self):
        self.write("inc/switch.h", "#define ON 1\n")
        self.write("a.cu", GUARDED)
        for flags in (
            "[-arch=sm_80 -Iinc -DLEVEL=2]",
            "\n  - -I inc  -D LEVEL=2 -O3\n  - -DSUM=a - b",
            "[-gencode arch=compute_80,code=sm_80, -Xcompiler -DLEVEL=2, -Iinc]",
            "-Iinc\xa0-DLEVEL=2",
            "\u2013I\u201cinc\u201d \u2014DLEVEL=2\u200b \u2013extended-lambda",
            "nvcc -Werror all-warnings -fPIC -Iinc -DLEVEL=2 -c a.cu -o a.o",
        ):
            self.write(".cudalint.yaml", f"flags: {flags}\n")
            run = self.run_tool("--no-toolkit", "--strict", "a.cu")
            self.assertEqual(run.returncode, 1, flags + run.stderr)

    def test_slips_that_are_named(self):
        self.write("a.cu", "")
        self.write("empty/CMakeCache.txt", "")
        for text, cause in (
            ("flags: DUSE", ":1: 'DUSE' is no flag"),
            ("flags: [-DA B]", "'B' is no flag"),
            ("flags: --arch=sm_80", "'--arch=sm_80' is no flag"),
            ("flags: -DA,-DB", "'-D-DB' is no flag"),
            ("build: biuld", "`build: biuld` names no compile database"),
            ("build: empty", "`build: empty` names no compile database"),
            ("ignore: []\n---\nflags: -DUSE", ":3: this follows a `---`"),
        ):
            self.write(".cudalint.yaml", text)
            self.succeed(TOOL, "--no-toolkit", "a.cu")
            self.assert_refused(cause, "--no-toolkit", "--strict", "a.cu")

    def test_the_other_suffix(self):
        self.write("src/a.cu", POLL)
        self.write(".cudalint.yaml", "select: warp-spin")
        self.write("src/.cudalint.yml", "severity: {plain-poll: note}")
        self.assertEqual(self.severities(), {"plain-poll": "note"})
        self.write("src/.cudalint.yaml", "")
        self.assert_refused(".cudalint.yml beside it", "--no-toolkit", "--strict", "src")

    def test_unused_suppressions_are_notes(self):
        self.write("a.cu", POLL.replace("{}", "{} // cudalint-ignore[plain-poll, warp-spin, lok]"))
        findings = self.report("a.cu")["findings"]
        self.assertEqual(
            [(f["severity"], f["column"]) for f in findings], [("note", 52), ("note", 63)]
        )
        self.assertIn("no rule 'lok'", findings[1]["message"])


class Baselines(InFolder):
    def test_old_findings_stay_quiet_when_lines_move(self):
        self.write("src/a.cu", POLL)
        self.succeed(TOOL, "--no-toolkit", "--write-baseline=base.json", "src")
        self.write("src/a.cu", POLL.replace("wait", "fresh") + POLL.replace("  while", "\twhile"))
        self.assertEqual(self.places("--baseline=base.json", "."), [("plain-poll", "src/a.cu", 2)])

    def test_writing_for_one_file_keeps_the_others(self):
        for name in ("a.cu", "b.cu"):
            self.succeed(TOOL, "--no-toolkit", "--write-baseline=base.json", self.write(name, POLL))
        self.assertEqual(self.places("--baseline=base.json", "."), [])

    def rewrite(self, *words):
        self.succeed(TOOL, "--no-toolkit", "--write-baseline=base.json", *words)
        entries = json.loads(self.read("base.json"))["baseline"]
        return [(entry["file"], entry["rule"], *entry["kernels"]) for entry in entries]

    def test_an_entry_excuses_only_its_own_finding(self):
        def kernel(body, name="k"):
            return f"""__global__ void {name}(int *o) {{\n{body}\n o[threadIdx.x] = 1; }}
                void f(int *o) {{ {name}<<<1, 256>>>(o); }}"""

        early = "if (threadIdx.x >= 100)\nreturn;\n__syncthreads();"
        self.rewrite(self.write("a.cu", kernel(early)))
        for text, count in (
            (kernel("o[300] = 0;\n" + early), 0),
            (kernel(early, "other"), 1),
            (kernel(early.replace("100", "7")), 1),
            (kernel(early.replace("return;", "")), 1),
        ):
            self.assertEqual(
                len(self.places("--baseline=base.json", self.write("a.cu", text))), count
            )

    def test_writing_for_one_rule_or_a_partial_file_keeps_the_rest(self):
        both = self.rewrite(self.write("a.cu", POLL + SPIN))
        self.assertEqual(len(both), 2)
        self.assertEqual(self.rewrite("--select=warp-spin", "a.cu"), both)
        self.assertEqual(self.rewrite("--ignore=warp-spin", "a.cu"), both)
        self.assertEqual(self.rewrite(self.write("a.cu", POLL + SPIN.replace("int", "Word"))), both)
        self.assertEqual(self.rewrite(self.write("a.cu", SPIN)), both[1:])

    def test_writing_for_one_includer_keeps_the_others(self):
        self.write("w.cuh", POLL.replace("global", "device") + SPIN.replace("global", "device"))
        self.write("a.cu", '#include "w.cuh"\n__global__ void a(int *p) { wait(p); }')
        self.write(
            "b.cu", '#include "w.cuh"\n__global__ void b(int *p) { wait(p); add(p, p + 1); }'
        )
        whole = self.rewrite(".")
        self.assertEqual(whole, [("w.cuh", "plain-poll", "a", "b"), ("w.cuh", "warp-spin", "b")])
        self.assertEqual(self.rewrite("a.cu"), whole)
        self.assertEqual(self.rewrite("w.cuh"), whole)

    def test_a_deleted_file_is_forgotten_with_its_folder(self):
        both = self.rewrite(self.write("a.cu", POLL), self.write("b.cu", POLL))
        (self.folder / "b.cu").unlink()
        self.assertEqual(self.rewrite("a.cu"), both)
        self.assertEqual(self.rewrite("."), both[:1])

    def test_another_file_is_not_overwritten(self):
        self.assert_refused(
            "remove it", "--no-toolkit", "--write-baseline", *[self.write("a.cu", POLL)] * 2
        )
        self.assertEqual(self.read("a.cu"), POLL.encode())
        self.assert_refused("No such file", "--baseline=absent", "a.cu")


class Toolkits(InFolder):
    EXTENSION = """#include <torch/extension.h>
        #include <ATen/cuda/CUDAContext.h>
        template <class T> __global__ void add(at::PackedTensorAccessor32<T, 2> sums, int *lock) {
          while (atomicCAS(lock, 0, 1)) {}
          sums[0][0] += T(1);
          atomicExch(lock, 0);
        }
        void run(torch::Tensor sums) {
          TORCH_CHECK(sums.is_cuda(), "sums must be on the GPU");
          auto lock = torch::zeros({1}, sums.options().dtype(torch::kInt32));
          AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, sums.scalar_type(), "add", [&] {
            add<scalar_t><<<sums.size(0), 1, 0, at::cuda::getCurrentCUDAStream()>>>(
                sums.packed_accessor32<scalar_t, 2>(), lock.data_ptr<int>());
          });
        }
        PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("run", &run); }"""

    def test_a_users_macros_break_none_of_our_headers(self):
        bundled = ROOT / "analyzer/bundled"
        headers = [
            p.relative_to(bundled / "standin") for p in bundled.glob("standin/**/*") if p.is_file()
        ]
        text = "".join(f"#include <{name}>\n" for name in headers if "std" not in name.parts)
        names = [*string.ascii_uppercase, "Size", "Args", "Op", "Scope", "Group", "Stages", "Mode"]
        self.write(
            "a.cu",
            "#include <torch/extension.h>\n"
            + text
            + self.EXTENSION.replace("T(", "E_(")
            .replace("class T>", "class E_>")
            .replace("<T,", "<E_,"),
        )
        run = self.run_tool("--no-toolkit", "--strict", "a.cu", *(f"-D{name}=3" for name in names))
        self.assertEqual(run.returncode, 1, run.stderr)
        parameter = re.compile(r"template <[^<>]*\b(?:class|int|unsigned)(?:\.\.\.)? [A-Z]")
        for path in bundled.rglob("*"):
            self.assertFalse(path.is_file() and parameter.search(path.read_text()), path)

    def test_a_pytorch_extension_without_pytorch(self):
        report = self.report(self.write("a.cu", self.EXTENSION))
        self.assertEqual([f["rule"] for f in report["findings"]], ["lock-fence"])
        self.assertEqual(report["files"][0]["status"], "complete")
        self.assertIn("add<c10::Half>", [k["spelling"] for k in report["files"][0]["kernels"]])

    def test_a_name_that_the_stand_ins_lack_costs_only_its_use(self):
        source = """#include <torch/extension.h>
            struct Params { float *out; at::FutureState state; c10::detail::Box<int> box; };
            struct Holder : torch::NextHolder {};
            __global__ void k(Params p, at::Novel extra) {
              __shared__ float s[128];
              s[threadIdx.x] = p.state.seed_;
              p.out[threadIdx.x] = s[127 - threadIdx.x];
            }
            void run(Params p) { k<<<1, 128, 0, at::cuda::getNextStream()>>>(p, at::Novel(3)); }"""
        self.assertEqual(self.places(self.write("a.cu", source)), [("shared-race", "a.cu", 7)])

    @slow
    @needs_nvcc
    def test_the_configured_pythons_headers_are_used(self):
        torch = "env/lib/python3.12/site-packages/torch"
        program = self.folder / self.write("env/bin/python3", "#!/bin/sh\ntouch marker\n")
        program.chmod(0o755)
        self.write("env/include/python3.12/Python.h", "")
        self.write("a.cu", "#include <torch/all.h>\n__global__ void k(OnlyHere *) {}\n")
        self.write(".cudalint.yaml", "python: env/bin/python3\n")
        self.assert_refused("partial", "--strict", "a.cu")
        self.write(f"{torch}/include/c10/cuda/impl/cuda_cmake_macros.h", "")
        self.write(f"{torch}/include/torch/all.h", "typedef int OnlyHere;\n")
        self.succeed(TOOL, "--strict", "a.cu")
        self.write(".cudalint.yaml", "")
        self.environment["PATH"] = f"{program.parent}:{self.environment['PATH']}"
        self.succeed(TOOL, "--strict", "a.cu")
        self.assertFalse((self.folder / "marker").exists())
        self.write(".cudalint.yaml", "python: absent/python\n")
        self.assert_refused("the configured python", "a.cu")

    @slow
    def test_the_headers_of_cuda_12(self):
        parts = list(Path(sys.prefix).glob("lib/*/site-packages/nvidia/cuda_*/include"))
        if not parts:
            self.skipTest("needs tests/requirements.txt")
        self.succeed("cp", "-r", *parts, ".")
        self.assertIn(b"define CUDA_VERSION 12", self.read("include/cuda.h"))
        self.environment["CUDA_HOME"] = str(self.folder)
        for rule, mark in (
            ("grid-sync-launch", "cooperative_groups"),
            ("lock-fence", "cuda/atomic"),
        ):
            case = next(
                p for p in sorted(ROOT.glob(f"testdata/{rule}/bad-*")) if mark in p.read_text()
            )
            run = self.run_tool("--strict", case)
            self.assertEqual(run.returncode, 1, run.stderr)
            self.assertIn(f"[{rule}]", run.stdout)
