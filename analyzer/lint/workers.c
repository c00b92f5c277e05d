#include "analyzer/lint/workers.h"

#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Both clang and the lowering recurse as deeply as the source nests.
enum { STACK_SIZE = 512 << 20, MOST_SECONDS = 600 };

typedef struct {
  Job *job; // NULL while the worker is free.
  pid_t process;
  int output;
} Worker;

static void *work(void *data) {
  const Worker *worker = data;
  Arena arena = {0};
  FileSummary summary = lint_source(&arena, &worker->job->request);
  const char *text = json_dumps(summary_to_json(&summary), JSON_COMPACT);
  bool is_written = text && dprintf(worker->output, "%s", text) > 0 && !fflush(stdout);
  _exit(is_written ? EXIT_CLEAN : EXIT_TROUBLE);
}

static void start(Worker *worker, Job *job) {
  *worker = (Worker){.job = job, .output = memfd_create("summary", MFD_CLOEXEC)};
  worker->process = worker->output < 0 ? -1 : fork();
  if (worker->process < 0)
    err(EXIT_TROUBLE, "cannot start a worker");
  if (worker->process)
    return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  alarm(MOST_SECONDS);
  setenv("LIBCLANG_NOTHREADS", "1", true);
  setenv("LIBCLANG_DISABLE_CRASH_RECOVERY", "1", true);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  if (!pthread_create(&thread, &attributes, work, worker))
    pthread_join(thread, NULL);
  _exit(EXIT_TROUBLE);
}

static const char *describe_failure(Arena *arena, int status) {
  if (!WIFSIGNALED(status))
    return arena_printf(arena, "the analysis stopped with status %d", WEXITSTATUS(status));
  if (WTERMSIG(status) == SIGALRM)
    return arena_printf(arena, "the analysis passed its limit of %d seconds", MOST_SECONDS);
  return arena_printf(arena, "the analysis crashed (%s)", strsignal(WTERMSIG(status)));
}

static void finish(Arena *arena, Worker *worker, int status) {
  Job *job = worker->job;
  lseek(worker->output, 0, SEEK_SET);
  FILE *output = fdopen(worker->output, "r");
  json_t *json = status ? NULL : json_loadf(output, 0, NULL);
  if (!json || !summary_from_json(arena, json, &job->summary))
    job->summary =
        (FileSummary){.file = {.status = FILE_FAILED, .reason = describe_failure(arena, status)}};
  job->summary.file.file = job->request.path;
  json_decref(json);
  fclose(output);
  job->is_done = true;
  worker->job = NULL;
}

static Worker *await_one(Arena *arena, Worker *workers, unsigned limit) {
  for (;;) {
    int status = 0;
    pid_t ended = wait(&status);
    if (ended < 0)
      err(EXIT_TROUBLE, "lost a worker");
    for (Worker *worker = workers; worker < workers + limit; worker++) {
      if (!worker->job || worker->process != ended)
        continue;
      finish(arena, worker, status);
      return worker;
    }
  }
}

void run_jobs(Arena *arena, Jobs jobs, unsigned limit) {
  Worker *workers = NEW_ARRAY(arena, Worker, limit);
  unsigned busy = 0;
  signal(SIGCHLD, SIG_DFL);
  EACH (job, jobs)
    if (!job->is_done)
      start(busy < limit ? &workers[busy++] : await_one(arena, workers, limit), job);
  while (busy--)
    await_one(arena, workers, limit);
}
