"""What CI systems read."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import unquote

from tests.support import LOCK, POLL, InFolder

ODD_NAME = '::error 100%0A, "\xe9"\n::set-output|<b>.cu'


class Formats(InFolder):
    def output(self, form, *words):
        return self.run_tool("--no-toolkit", f"--format={form}", *words).stdout

    def test_github_is_the_default_in_actions_and_writes_a_summary(self):
        self.environment |= {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
        run = self.run_tool("--no-toolkit", self.write("a.cu", POLL))
        self.assertEqual(run.returncode, 1)
        self.assertRegex(run.stdout, r"^::error file=a.cu,line=2,[^:]*col=3,[^:]*::a.cu:2.*\n$")
        self.assertIn(b"plain-poll", self.read("summary.md").replace(b"\\", b""))

    def test_sarif(self):
        helper = "/* \U0001f600 */ __device__ void wait(int *f) { while (!*f); }\n"
        self.write("a.cu", helper + "__global__ void k(int *p) {\n wait(p);\n}\n" + LOCK)
        text = self.output("sarif", "a.cu")
        poll, lock = json.loads(text)["runs"][0]["results"]
        self.assertEqual(poll["locations"][0]["physicalLocation"]["region"]["startColumn"], 41)
        self.assertEqual(len(poll["codeFlows"][0]["threadFlows"][0]["locations"]), 2)
        self.assertEqual(len(lock["relatedLocations"]), 2)
        self.assertEqual(len(lock["fixes"][0]["artifactChanges"][0]["replacements"]), 2)
        self.write("a.sarif", text)
        reader = Path(sys.executable).parent / "sarif"
        if not reader.exists():
            self.skipTest("needs tests/requirements.txt")
        self.assertIn("error: 2", self.succeed(reader, "summary", "a.sarif"))

    def test_sarif_against_the_schema(self):
        if not os.getenv("CUDALINT_SARIF_SCHEMA"):
            self.skipTest("CUDALINT_SARIF_SCHEMA does not name a copy of SARIF's schema")
        import jsonschema

        schema = json.loads(Path(os.environ["CUDALINT_SARIF_SCHEMA"]).read_bytes())
        self.write(
            "a.cu",
            POLL.replace("global", "device") + LOCK + "__global__ void k(int *p) { wait(p); }",
        )
        self.write(ODD_NAME, "__global__ void k(Unknown);")
        for command in ((), ("verify",)):
            run = self.run_tool(*command, "--no-toolkit", "--format=sarif", ".")
            jsonschema.validate(json.loads(run.stdout), schema)

    def test_gitlab_fingerprints_differ_and_survive_moves(self):
        def entries(text):
            return json.loads(self.output("gitlab", self.write("a.cu", text)))

        text = POLL + POLL.replace("wait", "other")
        before, after = entries(text), entries("\n" + text)
        self.assertEqual(len({entry["fingerprint"] for entry in before + after}), 2)
        self.assertEqual(after[0]["location"], {"path": "a.cu", "lines": {"begin": 3}})
        self.assertEqual((after[0]["severity"], after[0]["check_name"]), ("critical", "plain-poll"))

    def test_a_path_stays_text(self):
        self.write(ODD_NAME, POLL)
        (line,) = self.output("github", ".").splitlines()
        self.assertEqual(unquote(line.split("file=")[1].split(",")[0]), ODD_NAME)
        self.assertNotRegex(self.output("text", "."), r"(?m)^\s*::")
        self.assertEqual(json.loads(self.output("gitlab", "."))[0]["location"]["path"], ODD_NAME)
        self.assertEqual(json.loads(self.output("json", "."))["findings"][0]["file"], ODD_NAME)
        (result,) = json.loads(self.output("sarif", "."))["runs"][0]["results"]
        uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
        self.assertEqual(unquote(uri), ODD_NAME)

    def test_no_control_character_is_printed(self):
        controls = "\x1b\x07\x7f\x9b\u202e"
        self.write(
            f"a{controls}.cu", POLL.replace("{}", f"{{}} // {controls}").encode() + b"//\x9b"
        )
        self.write(f"b{controls}.cu", f"#error {controls}")
        self.environment["GITHUB_STEP_SUMMARY"] = "summary.md"
        for form in ("text", "github", "json", "sarif", "gitlab"):
            run = self.run_tool("--no-toolkit", f"--format={form}", ".")
            self.assertIn("plain-poll", run.stdout)
            self.assertNotRegex(run.stdout + run.stderr, f"[{controls}]")
        self.assertNotRegex(self.read("summary.md").decode(), f"[{controls}]")

    def test_a_launcher_runs_the_verifier(self):
        self.write("queue", 'echo "queued on $1" | tee seen; shift; exec "$@"\n')
        words = ("verify", "--no-toolkit", "--format=json", self.write("a.cu", POLL))
        report = json.loads(self.run_tool(*words, "--launcher", "sh queue 'gpu $1'").stdout)
        self.assertEqual(self.read("seen"), b"queued on gpu $1\n")
        self.assertIn("verdict", report["findings"][0])
        self.assert_refused("gave no verdicts", *words, "--launcher=false")
