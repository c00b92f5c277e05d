// Shares the work out: first a task for each file, and then one for each share of its kernels.
#include "common/base/files.h"
#include "common/base/parallel.h"
#include "common/report/coverage.h"
#include "common/report/json.h"
#include "verifier/deep/rig.h"
#include "verifier/replay.h"

#include <string.h>

// Of one kernel as written, the least covered first.
enum { MOST_INSTANTIATIONS = 3 };

typedef struct {
  DeepUnit *unit;
  const char *ptx_path;
  VEC(size_t) kernels;
} Share;

typedef struct {
  Arena *arena;
  const DeepOptions *options;
  DeepUnits units;
  VEC(Share) shares;
} Work;

static FileResult *file_of(const DeepUnit *unit) {
  return unit->report.files.items;
}

static bool has_something_to_check(const Kernel *kernel) {
  return kernel->launches.count && (kernel->coverage.status || kernel->coverage.scenarios.count);
}

static const char *compile_task(void *data, size_t index) {
  Work *work = data;
  EACH (kernel, file_of(&work->units.items[index])->kernels)
    if (has_something_to_check(kernel))
      return provide_ptx(work->arena, work->options, &work->units.items[index], index);
  return "";
}

static void note_obstacle(Arena *arena, Kernel *kernel, const char *reason) {
  add_gap(arena, &kernel->coverage, (Gap){GAP_DEEP, kernel->at, reason});
}

static const char *simulate_task(void *data, size_t index) {
  Work *work = data;
  Arena *arena = work->arena;
  const Share *share = &work->shares.items[index];
  Report *report = &share->unit->report;
  Rig *rig = NEW(arena, Rig);
  const char *ptx = read_file(arena, share->ptx_path, NULL);
  const char *problem = ptx ? open_rig(arena, rig, report, ptx) : "its PTX could not be read";
  EACH (each, share->kernels) {
    Kernel *kernel = &report->files.items->kernels.items[*each];
    if (problem)
      note_obstacle(arena, kernel, problem);
    else
      examine_kernel(rig, kernel);
  }
  EACH (finding, rig->found)
    PUSH(arena, report->findings, *finding);
  return json_dumps(report_to_json(report), JSON_COMPACT);
}

static size_t count_namesakes(const FileResult *file, const Share *chosen, const Kernel *kernel) {
  size_t count = 0;
  EACH (each, chosen->kernels)
    count += !strcmp(file->kernels.items[*each].name, kernel->name);
  return count;
}

static void add_shares(Work *work, DeepUnit *unit, const char *ptx_path) {
  const FileResult *file = file_of(unit);
  Share all = {0};
  for (int status = COVERAGE_UNCHECKED; status >= COVERAGE_CHECKED; status--)
    EACH (kernel, file->kernels)
      if ((int)kernel->coverage.status == status && has_something_to_check(kernel) &&
          count_namesakes(file, &all, kernel) < MOST_INSTANTIATIONS)
        PUSH(work->arena, all.kernels, (size_t)(kernel - file->kernels.items));
  size_t first = work->shares.count, count = 1 + (work->options->jobs - 1) / work->units.count;
  for (size_t i = 0; count && i < all.kernels.count; i++) {
    if (i < count)
      PUSH(work->arena, work->shares, (Share){unit, .ptx_path = ptx_path});
    PUSH(work->arena, work->shares.items[first + i % count].kernels, all.kernels.items[i]);
  }
}

// `flagged` is how many findings the unit had when the share was started.
static void take_result(Arena *arena, const Share *share, const char *text, size_t flagged) {
  Report *report = &share->unit->report, result = {0};
  json_t *json = text ? json_loads(text, 0, NULL) : NULL;
  bool is_whole = json && !report_from_json(arena, json, &result);
  json_decref(json);
  EACH (each, share->kernels) {
    Kernel *kernel = &report->files.items->kernels.items[*each];
    if (is_whole)
      kernel->coverage = result.files.items->kernels.items[*each].coverage;
    else
      note_obstacle(arena, kernel, "the simulator crashed");
  }
  for (size_t i = 0; is_whole && i < result.findings.count; i++) {
    if (i >= flagged)
      PUSH(arena, report->findings, result.findings.items[i]);
    else if (!report->findings.items[i].verdict.status)
      report->findings.items[i].verdict = result.findings.items[i].verdict;
  }
}

void examine_deeply(Arena *arena, const DeepOptions *options, DeepUnits units) {
  Work work = {arena, options, .units = units};
  Strings paths = run_in_parallel(arena, options->jobs, units.count, compile_task, &work);
  size_t *flagged = NEW_ARRAY(arena, size_t, units.count);
  for (size_t i = 0; i < units.count; i++) {
    const char *path = paths.items[i] ? paths.items[i] : "!its build crashed";
    flagged[i] = units.items[i].report.findings.count;
    if (*path && *path != '!')
      add_shares(&work, &units.items[i], path);
    EACH (kernel, file_of(&units.items[i])->kernels)
      if (*path == '!' && has_something_to_check(kernel))
        note_obstacle(arena, kernel, path + 1);
  }
  Strings results = run_in_parallel(arena, options->jobs, work.shares.count, simulate_task, &work);
  for (size_t i = 0; i < results.count; i++)
    take_result(arena, &work.shares.items[i], results.items[i],
                flagged[work.shares.items[i].unit - units.items]);
  EACH (unit, units) {
    EACH (finding, unit->report.findings) {
      finding->verdict.backend = "sim";
      finding->verdict.replay = deep_replay_command(arena, file_of(unit), options->nvcc_flags);
    }
  }
}
