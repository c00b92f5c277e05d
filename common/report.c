#include "common/report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool wants_color(ColorChoice choice) {
  if (choice != COLOR_AUTO)
    return choice == COLOR_ALWAYS;
  return isatty(STDOUT_FILENO) && !getenv("NO_COLOR");
}

static bool fails_the_run(const Finding *finding, FailOn fail_on) {
  return finding->verdict.status == VERDICT_CONFIRMED ||
         (fail_on == FAIL_ON_FINDING && finding->severity != SEVERITY_NOTE);
}

int publish_report(const Report *report, const Options *options) {
  if (options->format == FORMAT_JSON) {
    json_t *json = report_to_json(report);
    json_dumpf(json, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(json);
  } else {
    write_text_report(stdout, report, wants_color(options->color));
  }
  int status = EXIT_CLEAN;
  EACH (finding, report->findings)
    if (fails_the_run(finding, options->fail_on))
      status = EXIT_FINDINGS;
  if (fflush(stdout) || ferror(stdout)) {
    fprintf(stderr, "cudalint: cannot write the report: %s\n", strerror(errno));
    status = EXIT_TROUBLE;
  }
  EACH (file, report->files) {
    if (file->status == FILE_COMPLETE)
      continue;
    fprintf(stderr, "cudalint: %s: %s: %s\n", file->file, file_status_names[file->status],
            file->reason ? file->reason : "no reason given");
    if (file->status == FILE_FAILED || options->strict)
      status = EXIT_TROUBLE;
  }
  return status;
}
