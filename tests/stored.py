"""What users stored with a release still opens. stored/VERSION holds what that version wrote."""

import json
import shutil

from tests.support import BUILD, ROOT, InFolder, needs_nvcc


class FirstRelease(InFolder):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/stored/0.1.0", self.folder, dirs_exist_ok=True)
        self.stored = json.loads(self.read("findings.json"))

    def test_the_configuration_and_the_suppressions_give_the_same_findings(self):
        def summary(report):
            return [(f["rule"], f["severity"], f["file"], f["line"]) for f in report["findings"]]

        report = self.report("bank.cu")
        self.assertEqual(summary(report), summary(self.stored))
        self.assertEqual(report["files"][0]["status"], "complete")

    def test_the_baseline_excuses_them_all_and_survives_a_rewrite(self):
        before = json.loads(self.read("baseline.json"))["baseline"]
        self.assertEqual(self.places("--baseline=baseline.json", "bank.cu"), [])
        self.run_tool("--write-baseline=baseline.json", self.write("other.cu", ""))
        self.assertEqual(json.loads(self.read("baseline.json"))["baseline"], before)

    @needs_nvcc
    def test_the_findings_are_verified_and_keep_their_fields(self):
        words = ("--findings=findings.json", "--backend=sim", "--format=json")
        findings = json.loads(self.start(BUILD / "cudalint-verify", *words).stdout)["findings"]
        verdicts = {f["rule"]: f.pop("verdict")["status"] for f in findings}
        self.assertEqual(findings, self.stored["findings"])
        self.assertEqual(
            (verdicts["warp-spin"], verdicts["lock-fence"]), ("confirmed", "confirmed")
        )
