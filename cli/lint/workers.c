#include "cli/lint/workers.h"

#include "cli/lint/module.h"
#include "common/base/files.h"
#include "common/base/process.h"

#include <dlfcn.h>
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Both clang and the lowering recurse as deeply as the source nests.
enum { STACK_SIZE = 512 << 20, GRACE_SECONDS = 480 };

typedef struct {
  Job *job;     // NULL while the worker is free.
  Cache *cache; // May be NULL.
  LintFunction *lint;
  pid_t process;
  int output;
} Worker;

static void add_list(Arena *arena, Strings *parts, Strings list) {
  EACH (item, list)
    PUSH(arena, *parts, *item);
  PUSH(arena, *parts, "");
}

static const char *result_key(Cache *cache, const LintRequest *request) {
  Arena *arena = cache->arena;
  const Compilation *compilation = &request->compilation;
  const char *names[] = {cache->build,
                         resolved_path(arena, "."),
                         compilation->path,
                         target_digits(arena, compilation->target),
                         compilation->focus ? compilation->focus : "",
                         compilation->toolkit ? resolved_path(arena, compilation->toolkit) : ""};
  Strings parts = {0};
  add_list(arena, &parts, (Strings){names, COUNT_OF(names), 0});
  add_list(arena, &parts, compilation->flags.for_nvcc);
  add_list(arena, &parts, compilation->torch_stand_ins);
  add_list(arena, &parts, request->primitives);
  EACH (launch, request->foreign_launches) {
    json_t *json = launch_to_json(launch);
    char *text = json_dumps(json, JSON_COMPACT);
    PUSH(arena, parts, arena_strdup(arena, text));
    free(text);
    json_decref(json);
  }
  EACH (kernel, request->foreign_kernels)
    PUSH(arena, parts,
         arena_printf(arena, "%s %x %x", kernel->link_name, kernel->reads, kernel->writes));
  return key_of(cache, parts);
}

const char *stamp_of_job(const Pool *pool, const Job *job) {
  const char *key = pool->cache ? result_key(pool->cache, &job->request) : NULL;
  if (!key || !load_payload(pool->cache, key, job->request.compilation.sources))
    return NULL;
  return key_of(pool->cache, load_entry(pool->cache, key));
}

static void *work(void *data) {
  const Worker *worker = data;
  const LintRequest *request = &worker->job->request;
  Arena arena = {0};
  Inputs inputs = start_inputs(worker->cache);
  // The sources were read when the run began.
  inputs.started = request->compilation.sources->opened_at;
  FileSummary summary = worker->lint(&arena, request, worker->cache ? &inputs : NULL);
  const char *text = json_dumps(summary_to_json(&summary), JSON_COMPACT);
  if (text && worker->cache && summary.file.status != FILE_FAILED && !inputs.is_unsettled &&
      !request->compilation.sources->overlays.count)
    save_entry(worker->cache, result_key(worker->cache, request), entry_of(&inputs, text));
  bool is_written = text && dprintf(worker->output, "%s", text) > 0 && !fflush(stdout);
  _exit(is_written ? EXIT_CLEAN : EXIT_TROUBLE);
}

static LintFunction *open_analysis(Arena *arena) {
  void *module = dlopen(own_file(arena, ANALYSIS_MODULE), RTLD_LAZY);
  if (!module)
    errx(EXIT_TROUBLE, "cannot load the analysis, which needs libclang 22: %s", dlerror());
  return (LintFunction *)dlsym(module, ANALYSIS_ENTRY);
}

// clang cannot be stopped at the time limit, so a parse that far outlasts it is ended from outside.
static unsigned seconds_until_killed(const Job *job) {
  return (unsigned)job->request.time_limit + GRACE_SECONDS;
}

static void start(Arena *arena, Worker *worker, Job *job, Cache *cache) {
  *worker = (Worker){job, cache, open_analysis(arena), -1, memfd_create("summary", MFD_CLOEXEC)};
  fflush(stdout);
  worker->process = worker->output < 0 ? -1 : fork();
  if (worker->process < 0)
    err(EXIT_TROUBLE, "cannot start a worker");
  if (worker->process)
    return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(seconds_until_killed(job));
  // A source can include /dev/stdin, which may be an editor's connection.
  if (!freopen("/dev/null", "r", stdin))
    _exit(EXIT_TROUBLE);
  setenv("LIBCLANG_NOTHREADS", "1", true);
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  if (!pthread_setattr_default_np(&attributes) && !pthread_create(&thread, NULL, work, worker))
    pthread_join(thread, NULL);
  _exit(EXIT_TROUBLE);
}

static bool ran_out_of_time(int status) {
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
}

static const char *describe_failure(Arena *arena, const Job *job, int status) {
  if (!WIFSIGNALED(status))
    return arena_printf(arena, "the analysis stopped with status %d", WEXITSTATUS(status));
  if (ran_out_of_time(status))
    return arena_printf(arena, "the analysis passed its limit of %u seconds",
                        seconds_until_killed(job));
  return arena_printf(arena, "the analysis crashed (%s)", strsignal(WTERMSIG(status)));
}

static bool take_summary(Arena *arena, Job *job, const char *text) {
  json_t *json = text ? json_loads(text, 0, NULL) : NULL;
  job->is_done = json && summary_from_json(arena, json, &job->summary);
  json_decref(json);
  return job->is_done;
}

// False if the worker was started again.
static bool finish(Pool *pool, Worker *worker, int status) {
  Arena *arena = pool->arena;
  Job *job = worker->job;
  const char *output = arena_printf(arena, "/proc/self/fd/%d", worker->output);
  bool has_summary = !status && take_summary(arena, job, read_file(arena, output, NULL));
  close(worker->output);
  // The crash may have come from reading a precompiled header.
  if (!has_summary && worker->cache && !ran_out_of_time(status)) {
    start(arena, worker, job, NULL);
    return false;
  }
  if (!has_summary)
    job->summary = (FileSummary){
        .file = {.status = FILE_FAILED, .reason = describe_failure(arena, job, status)}};
  job->is_done = true;
  worker->job = NULL;
  pool->worked++;
  pool->parse_seconds += job->summary.parse_seconds;
  pool->analysis_seconds += job->summary.analysis_seconds;
  return true;
}

static Worker *await_one(Pool *pool, Worker *workers) {
  for (;;) {
    int status = 0;
    struct rusage usage;
    pid_t ended = wait4(-1, &status, 0, &usage);
    if (ended < 0)
      err(EXIT_TROUBLE, "lost a worker");
    if (usage.ru_maxrss > pool->largest_worker_kib)
      pool->largest_worker_kib = usage.ru_maxrss;
    for (Worker *worker = workers; worker < workers + pool->limit; worker++)
      if (worker->job && worker->process == ended && finish(pool, worker, status))
        return worker;
  }
}

static bool take_cached(Pool *pool, Job *job) {
  bool is_cached =
      pool->cache && take_summary(pool->arena, job,
                                  load_payload(pool->cache, result_key(pool->cache, &job->request),
                                               job->request.compilation.sources));
  pool->cached += is_cached;
  return is_cached;
}

// A short run shows none.
static bool show_progress(Jobs jobs, double began) {
  if (!isatty(STDERR_FILENO) || monotonic_time() - began < 1)
    return false;
  size_t done = 0;
  EACH (job, jobs)
    done += job->is_done;
  fprintf(stderr, "\rcudalint: %zu of %zu files", done, jobs.count);
  return true;
}

static bool names_architecture(const Job *job, const char *path) {
  const char *text = source_at(job->request.compilation.sources, path)->text;
  return text && strstr(text, "__CUDA_ARCH__");
}

static bool may_test_architecture(const Job *job) {
  bool does = names_architecture(job, job->path);
  EACH (header, job->headers)
    does = does || names_architecture(job, *header);
  return does;
}

void run_jobs(Pool *pool, Jobs jobs) {
  Worker *workers = NEW_ARRAY(pool->arena, Worker, pool->limit);
  unsigned busy = 0;
  double began = monotonic_time();
  bool shows_progress = false;
  signal(SIGCHLD, SIG_DFL);
  EACH (job, jobs) {
    if (job->is_done || take_cached(pool, job))
      continue;
    job->request.parses_sides_at_once = 2 * jobs.count <= pool->limit && may_test_architecture(job);
    start(pool->arena, busy < pool->limit ? &workers[busy++] : await_one(pool, workers), job,
          pool->cache);
    shows_progress = show_progress(jobs, began);
  }
  for (; busy; busy--) {
    await_one(pool, workers);
    shows_progress = show_progress(jobs, began);
  }
  if (shows_progress)
    fputs("\r\033[K", stderr);
}
