#include "cli/closing.h"

#include "common/base/process.h"
#include "common/report/coverage.h"

static const char *counted(Arena *arena, size_t count, const char *noun) {
  return arena_printf(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

static void list_gaps(Arena *arena, const CoverageTally *tally) {
  EACH (kernel, tally->kernels) {
    if (kernel->coverage.status == COVERAGE_CHECKED)
      continue;
    say("%s:%u: %s", kernel->at.file, kernel->at.line, describe_shortfall(arena, kernel));
    EACH (gap, kernel->coverage.gaps)
      say("  %s:%u: %s; %s [%s]", gap->at.file, gap->at.line, gap->message,
          gap_kinds[gap->kind].advice, gap_kinds[gap->kind].id);
  }
}

static const char *describe_kernels(Arena *arena, const CoverageTally *tally, bool are_listed) {
  const char *text = counted(arena, tally->kernels.count, "kernel");
  if (!tally->kernels.count)
    return text;
  for (CoverageStatus status = 0; status <= COVERAGE_UNCHECKED; status++)
    if (!status || tally->counts[status])
      text = arena_printf(arena, "%s%c %zu %s", text, status ? ',' : ':', tally->counts[status],
                          coverage_status_names[status]);
  bool has_more = !are_listed && tally->counts[COVERAGE_CHECKED] < tally->kernels.count;
  return arena_printf(arena, "%s%s", text, has_more ? " (see --coverage)" : "");
}

static const char *describe_findings(Arena *arena, const Report *report) {
  size_t counts[SEVERITY_ERROR + 1] = {0};
  EACH (finding, report->findings)
    counts[finding->severity]++;
  const char *text = NULL;
  for (size_t severity = COUNT_OF(counts); severity--;) {
    const char *part = counted(arena, counts[severity], severity_names[severity]);
    if (counts[severity])
      text = text ? arena_printf(arena, "%s, %s", text, part) : part;
  }
  return text ? text : "no findings";
}

int close_run(const Report *report, const Options *options, int status) {
  Arena arena = {0};
  CoverageTally tally = tally_coverage(&arena, report);
  if (options->lists_coverage)
    list_gaps(&arena, &tally);
  double checked = 100.0 * (double)tally.counts[COVERAGE_CHECKED];
  bool is_enough = checked >= options->min_coverage * (double)tally.kernels.count;
  if (!is_enough)
    say("%zu of %s checked, which is less than --min-coverage %g", tally.counts[COVERAGE_CHECKED],
        counted(&arena, tally.kernels.count, "kernel"), options->min_coverage);
  if (!options->quiet)
    say("%s, %s; %s", counted(&arena, report->files.count, "file"),
        describe_kernels(&arena, &tally, options->lists_coverage),
        describe_findings(&arena, report));
  arena_free(&arena);
  return is_enough ? status : EXIT_TROUBLE;
}
