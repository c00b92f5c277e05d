// The findings go through stdin and the verdicts come back through stdout, so that the two machines
// need share no temporary folder.
#include "cli/launcher.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/base/text.h"
#include "common/report/json.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static Strings remote_command(Arena *arena, const char *launcher, int count, char **words) {
  const char *const own[] = {"--findings", "/dev/stdin", "--format", "json"};
  Strings command = {0};
  split_words(arena, launcher, &command);
  PUSH(arena, command, resolved_path(arena, "/proc/self/exe"));
  for (size_t i = 0; i < COUNT_OF(own); i++)
    PUSH(arena, command, own[i]);
  for (int i = 0; i < count; i++) {
    const char *rest = after_prefix(words[i], "--launcher");
    rest = rest ? rest : after_prefix(words[i], "--findings");
    rest = rest ? rest : after_prefix(words[i], "--format");
    rest = rest ? rest : after_prefix(words[i], "--sarif");
    if (rest && (!*rest || *rest == '='))
      i += !*rest;
    else
      PUSH(arena, command, words[i]);
  }
  return command;
}

// A site's prologue may print before the report, and its epilogue after.
static bool take_report(Arena *arena, const char *output, Report *report) {
  for (; output; output = next_line(output)) {
    json_t *json = *output == '{' ? json_loads(output, JSON_DISABLE_EOF_CHECK, NULL) : NULL;
    Report remote = {0};
    bool is_report = json && !report_from_json(arena, json, &remote) &&
                     run_from_json(arena, json_object_get(json, "run"), &remote.run);
    json_decref(json);
    if (is_report) {
      *report = remote;
      return true;
    }
  }
  return false;
}

bool verify_through_launcher(Arena *arena, const Options *options, int count, char **words,
                             Report *report) {
  Command command = {.words = remote_command(arena, options->launcher, count, words)};
  json_t *json = report_to_json(report);
  char *findings = json_dumps(json, JSON_COMPACT);
  int status = 0;
  const char *output = capture_command(arena, command, findings, NULL, &status);
  const char *problem = output ? NULL
                               : arena_printf(arena, "cannot start the launcher %s: %s",
                                              command.words.items[0], strerror(errno));
  free(findings);
  json_decref(json);
  if (output && take_report(arena, output, report))
    return WIFEXITED(status) && WEXITSTATUS(status) <= EXIT_FINDINGS;
  if (!problem)
    problem = arena_printf(arena, "the launcher %s ended with %s %d, and gave no verdicts",
                           command.words.items[0], WIFEXITED(status) ? "status" : "signal",
                           WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
  say("%s", problem);
  report->run = (Run){RUN_NOT_RUN, problem, .is_needed = true, .backend = "none"};
  EACH (finding, report->findings)
    finding->verdict = (Verdict){.status = VERDICT_INCONCLUSIVE, .evidence = problem};
  return false;
}
