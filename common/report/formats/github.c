// Workflow commands for GitHub Actions, and the step's summary. A step shows ten annotations of
// each kind, so the gravest come first and the summary has them all.
#include "common/base/text.h"
#include "common/report/formats/formats.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

// GitHub drops a summary of more than 1 MiB.
enum { LARGEST_SUMMARY = 1000000, LONGEST_CELL = 4000 };

static const char in_message[] = "%\r\n", in_property[] = "%\r\n:,";

static void print_escaped(Arena *arena, const char *text, const char *specials) {
  for (text = as_utf8(arena, printable_lines(arena, text)); *text; text++)
    printf(strchr(specials, *text) ? "%%%02X" : "%c", *text);
}

static void annotate(Sources *sources, Severity severity, Span at, const char *title,
                     const char *message) {
  static const char *const commands[] = {"notice", "warning", "error"};
  Arena *arena = sources->arena;
  const char *path = repository_path(sources, at.file);
  printf("::%s file=", commands[severity]);
  print_escaped(arena, path, in_property);
  if (at.line) {
    at = in_utf16(sources, first_line_of(sources, at));
    printf(",line=%u,endLine=%u,col=%u,endColumn=%u", at.line, at.line, at.column, at.end_column);
    // The log shows the message alone.
    path = arena_printf(arena, "%s:%u", path, at.line);
  }
  fputs(",title=", stdout);
  print_escaped(arena, title, in_property);
  fputs("::", stdout);
  print_escaped(arena, arena_printf(arena, "%s: %s", path, message), in_message);
  putchar('\n');
}

static size_t print_row(Arena *arena, FILE *out, const char *const cells[4]) {
  size_t size = 0;
  for (unsigned i = 0; i < 4; i++) {
    size += (size_t)fprintf(out, "| ");
    const char *cell = arena_strndup(arena, cells[i], strnlen(cells[i], LONGEST_CELL));
    for (const char *at = as_utf8(arena, printable(arena, cell)); *at; at++)
      size += (size_t)fprintf(out, strchr("\\`*_[]<>|&~$@#", *at) ? "\\%c" : "%c", *at);
    size += (size_t)fprintf(out, " ");
  }
  return size + (size_t)fprintf(out, "|\n");
}

typedef VEC(const Finding *) Ranking;

static void summarize(Sources *sources, FILE *out, const Report *report, Ranking ranking) {
  Arena *arena = sources->arena;
  size_t size = 0, unread = 0;
  EACH (file, report->files)
    unread += file->status != FILE_COMPLETE;
  fprintf(out, "### cudalint\n\nFindings: %zu. Files: %zu. Not understood in full: %zu.\n\n",
          ranking.count, report->files.count, unread);
  if (ranking.count || unread)
    fputs("| severity | rule | place | message |\n|---|---|---|---|\n", out);
  for (size_t i = 0; i < ranking.count && size < LARGEST_SUMMARY; i++) {
    const Finding *finding = ranking.items[i];
    const char *place =
        arena_printf(arena, "%s:%u", repository_path(sources, finding->at.file), finding->at.line);
    size += print_row(arena, out,
                      (const char *[]){severity_names[finding->severity], finding->rule, place,
                                       describe_in_full(sources, finding, "; ")});
  }
  EACH (file, report->files)
    if (file->status != FILE_COMPLETE && size < LARGEST_SUMMARY)
      size += print_row(arena, out,
                        (const char *[]){file_status_names[file->status], "",
                                         repository_path(sources, file->file), reason_of(file)});
  fputs(size < LARGEST_SUMMARY ? "\n" : "\nThe rest is in the log.\n\n", out);
}

static int rank_of(const Finding *finding) {
  return 2 * (int)finding->severity + (finding->verdict.status == VERDICT_CONFIRMED);
}

const char *write_github_report(Sources *sources, const Report *report) {
  Arena *arena = sources->arena;
  Ranking ranking = {0};
  for (int rank = 2 * SEVERITY_ERROR + 1; rank >= 0; rank--)
    EACH (finding, report->findings)
      if (rank_of(finding) == rank)
        PUSH(arena, ranking, finding);
  EACH (finding, ranking)
    annotate(sources, (*finding)->severity, (*finding)->at, (*finding)->rule,
             describe_in_full(sources, *finding, "\n"));
  EACH (file, report->files)
    if (file->status != FILE_COMPLETE)
      annotate(sources, file->status == FILE_FAILED ? SEVERITY_ERROR : SEVERITY_WARNING,
               (Span){.file = file->file}, file_status_names[file->status], reason_of(file));
  if (run_falls_short(&report->run)) {
    printf("::error title=%s::", run_status_names[report->run.status]);
    print_escaped(arena, report->run.reason, in_message);
    putchar('\n');
  }
  const char *path = getenv("GITHUB_STEP_SUMMARY");
  if (!path || !*path)
    return NULL;
  FILE *out = fopen(path, "ae");
  if (out)
    summarize(sources, out, report, ranking);
  return out && !fclose(out)
             ? NULL
             : arena_printf(arena, "cannot write the step summary %s: %s", path, strerror(errno));
}
