// GitLab's Code Quality report.
#include "common/report/formats/formats.h"

json_t *report_to_gitlab(Sources *sources, const Report *report) {
  static const char *const severities[] = {"info", "major", "critical"};
  Strings fingerprints = fingerprints_of(sources, report);
  json_t *entries = json_array();
  for (size_t i = 0; i < fingerprints.count; i++) {
    const Finding *finding = &report->findings.items[i];
    json_array_append_new(entries, json_pack("{so so ss ss s{so s{si}}}", "description",
                                             json_text(describe_in_full(sources, finding, "; ")),
                                             "check_name", json_text(finding->rule), "fingerprint",
                                             fingerprints.items[i], "severity",
                                             severities[finding->severity], "location", "path",
                                             json_text(repository_path(sources, finding->at.file)),
                                             "lines", "begin", finding->at.line));
  }
  return entries;
}
