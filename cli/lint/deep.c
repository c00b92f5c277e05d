#include "cli/lint/deep.h"

#include "common/base/files.h"
#include "common/base/process.h"

#include <err.h>
#include <stdlib.h>

static bool has_own_kernels(const Job *job) {
  return job->summary.file.kernels.count && !job->request.compilation.focus;
}

static json_t *unit_of(const Pool *pool, const Job *job) {
  Report report = {0};
  PUSH(pool->arena, report.files, job->summary.file);
  report.files.items->file = job->path;
  report.files.items->flags = job->build_flags;
  EACH (candidate, job->summary.candidates)
    PUSH(pool->arena, report.findings, candidate->finding);
  return json_pack("{so ss*}", "report", report_to_json(&report), "stamp", stamp_of_job(pool, job));
}

static bool take_unit(Arena *arena, json_t *json, FileSummary *summary) {
  Report report = {0};
  size_t flagged = summary->candidates.count;
  if (report_from_json(arena, json, &report) || report.files.count != 1 ||
      report.findings.count < flagged)
    return false;
  summary->file.kernels = report.files.items->kernels;
  for (size_t i = 0; i < report.findings.count; i++) {
    if (i < flagged)
      summary->candidates.items[i].finding.verdict = report.findings.items[i].verdict;
    else
      PUSH(arena, summary->candidates, (Candidate){.finding = report.findings.items[i]});
  }
  return true;
}

static json_t *ask_verifier(const Pool *pool, const Options *options, json_t *units) {
  Arena *arena = pool->arena;
  json_t *request =
      json_pack("{so so si sb}", "units", units, "flags", strings_to_json(options->nvcc_flags),
                "jobs", pool->limit, "cache", pool->cache != NULL);
  char *text = json_dumps(request, JSON_COMPACT);
  const char *words[] = {own_file(arena, "cudalint-verify"), DEEP_SERVICE};
  int status = 0;
  const char *output =
      capture_command(arena, (Command){.words = {words, COUNT_OF(words), 0}}, text, NULL, &status);
  free(text);
  json_decref(request);
  if (!output)
    err(EXIT_TROUBLE, "--deep cannot start %s", words[0]);
  return status ? NULL : json_loads(output, 0, NULL);
}

void deepen_jobs(const Pool *pool, const Options *options, Jobs jobs) {
  json_t *units = json_array();
  EACH (job, jobs)
    if (has_own_kernels(job))
      json_array_append_new(units, unit_of(pool, job));
  json_t *answer = ask_verifier(pool, options, units);
  bool is_whole = answer;
  size_t index = 0;
  EACH (job, jobs)
    if (is_whole && has_own_kernels(job))
      is_whole = take_unit(pool->arena, json_array_get(answer, index++), &job->summary);
  json_decref(answer);
  if (!is_whole)
    errx(EXIT_TROUBLE, "the deep tier did not run");
}
