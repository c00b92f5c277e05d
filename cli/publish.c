#include "cli/publish.h"

#include "common/base/process.h"
#include "common/report/formats/formats.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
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

// Returns NULL, or what could not be written.
static const char *write_report(Sources *sources, const Report *report, const Options *options) {
  if (options->format == FORMAT_GITHUB)
    return write_github_report(sources, report);
  if (options->format == FORMAT_HTML) {
    write_html_report(sources, report);
    return NULL;
  }
  if (options->format == FORMAT_TEXT) {
    write_text_report(sources, report, wants_color(options->color));
    return NULL;
  }
  json_t *json = options->format == FORMAT_SARIF    ? report_to_sarif(sources, report)
                 : options->format == FORMAT_GITLAB ? report_to_gitlab(sources, report)
                                                    : report_to_json(report);
  char *text = json_dumps(json, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  // DEL is the one control character that Jansson leaves raw.
  for (const char *at = text; *at; at++)
    *at == '\x7f' ? fputs("\\u007f", stdout) : putchar(*at);
  putchar('\n');
  free(text);
  json_decref(json);
  return NULL;
}

static void do_nothing(int number) {
  (void)number;
}

// Unlike SIG_IGN, a handler is not passed on to the programs that we start.
void outlive_closed_pipes(void) {
  sigaction(SIGPIPE, &(struct sigaction){.sa_handler = do_nothing}, NULL);
}

static bool has_lost_reader(void) {
  int error = errno;
  struct pollfd output = {.fd = STDOUT_FILENO};
  bool is_lost = poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
  errno = error;
  return is_lost;
}

static const char *write_sarif(Sources *sources, const Report *report, const char *path) {
  json_t *json = report_to_sarif(sources, report);
  bool has_failed = json_dump_file(json, path, JSON_INDENT(2) | JSON_ENSURE_ASCII);
  json_decref(json);
  return has_failed ? arena_printf(sources->arena, "cannot write %s: %s", path, strerror(errno))
                    : NULL;
}

int conclude_report(const Report *report, const Options *options) {
  int status = EXIT_CLEAN;
  EACH (finding, report->findings)
    if (fails_the_run(finding, options->fail_on))
      status = EXIT_FINDINGS;
  if (!status && run_falls_short(&report->run)) {
    say("run: %s: %s", run_status_names[report->run.status], report->run.reason);
    status = EXIT_TROUBLE;
  }
  // A reader such as `head` may stop when it has seen enough.
  if ((fflush(stdout) || ferror(stdout)) && !has_lost_reader()) {
    say("cannot write the report: %s", strerror(errno));
    status = EXIT_TROUBLE;
  }
  EACH (file, report->files) {
    if (file->status == FILE_COMPLETE)
      continue;
    say("%s: %s: %s", file->file, file_status_names[file->status], reason_of(file));
    if (file->status == FILE_FAILED || options->strict)
      status = EXIT_TROUBLE;
  }
  return status;
}

int publish_report(Sources *sources, const Report *report, const Options *options) {
  const char *problem = write_report(sources, report, options);
  int status = conclude_report(report, options);
  if (!problem && options->sarif_path)
    problem = write_sarif(sources, report, options->sarif_path);
  if (problem)
    say("%s", problem);
  return problem ? EXIT_TROUBLE : status;
}
