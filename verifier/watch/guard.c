// Three processes take part. The front is the one that the user started, and passes signals on. The
// guard cleans up, even if the front is killed outright. The worker does the job, and so needs no
// signal handlers.
#include "verifier/watch/guard.h"

#include "common/base/files.h"
#include "common/base/process.h"
#include "common/report/findings.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void give_up(const char *what) {
  say("cannot %s: %s", what, strerror(errno));
  _exit(EXIT_TROUBLE);
}

// A signal that the user has us ignore, as nohup does, stays ignored.
static sigset_t awaited_signals(void) {
  static const int endings[] = {SIGINT, SIGHUP, SIGQUIT};
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGCHLD);
  sigaddset(&signals, SIGTERM);
  for (size_t i = 0; i < COUNT_OF(endings); i++) {
    struct sigaction action;
    if (!sigaction(endings[i], NULL, &action) && action.sa_handler != SIG_IGN)
      sigaddset(&signals, endings[i]);
  }
  return signals;
}

static int wait_passing_signals_on(pid_t child, const sigset_t *signals) {
  int status = 0;
  while (!waitpid(child, &status, WNOHANG)) {
    int received = sigwaitinfo(signals, NULL);
    if (received > 0 && received != SIGCHLD)
      kill(child, received);
  }
  return status;
}

static _Noreturn void end_with(int status, const sigset_t *mask) {
  if (WIFSIGNALED(status)) {
    prctl(PR_SET_DUMPABLE, 0); // The worker's core is the one to keep.
    sigprocmask(SIG_SETMASK, mask, NULL);
    raise(WTERMSIG(status));
  }
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_TROUBLE);
}

// In /proc/N/stat the parent follows the name, which may hold anything, and a one-letter state.
static bool is_child(const char *process) {
  Arena scratch = {0};
  const char *stat = read_file(&scratch, arena_printf(&scratch, "/proc/%s/stat", process), NULL);
  const char *name_end = stat ? strrchr(stat, ')') : NULL;
  bool is_ours = name_end && strtol(name_end + strlen(") S"), NULL, 10) == getpid();
  arena_free(&scratch);
  return is_ours;
}

static void kill_children(void) {
  DIR *processes = opendir("/proc");
  if (!processes)
    return;
  for (const struct dirent *entry; (entry = readdir(processes));)
    if (isdigit((unsigned char)entry->d_name[0]) && is_child(entry->d_name))
      kill((pid_t)strtol(entry->d_name, NULL, 10), SIGKILL);
  closedir(processes);
}

// As each child dies its own children become ours, even those that left the session.
void end_descendants(void) {
  for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;) {
    if (!reaped) {
      kill_children();
      usleep(2000);
    }
  }
}

static int remove_entry(const char *path, const struct stat *stat, int kind, struct FTW *walk) {
  (void)stat, (void)kind, (void)walk;
  remove(path);
  return 0;
}

const char *continue_under_guard(Arena *arena) {
  sigset_t signals = awaited_signals(), mask;
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &signals, &mask);
  pid_t guard = fork();
  if (guard < 0)
    give_up("start a process");
  if (guard)
    end_with(wait_passing_signals_on(guard, &signals), &mask);

  prctl(PR_SET_PDEATHSIG, SIGTERM);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const char *parent = getenv("TMPDIR");
  parent = parent && *parent ? parent : P_tmpdir;
  char *folder = arena_printf(arena, "%s/cudalint-XXXXXX", parent);
  if (!mkdtemp(folder))
    give_up(arena_printf(arena, "make a folder in %s", parent));
  pid_t worker = fork();
  if (!worker) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    return folder;
  }
  if (worker < 0) {
    rmdir(folder);
    give_up("start a process");
  }
  int status = wait_passing_signals_on(worker, &signals);
  end_descendants();
  enum { OPEN_FOLDERS = 16 };
  nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  end_with(status, &mask);
}
