#include "verifier/gpu/host.h"
#include "common/base/process.h"

#include "common/base/files.h"

#include <dirent.h>
#include <fnmatch.h>
#include <linux/futex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>

// A call that has lasted this long waits for something, and a query this recent is one of a series.
static const double LONG_CALL = 0.1, RECENT_QUERY = 0.25;

static bool is_blocked_on_gpu(const Board *board, long thread, double now) {
  for (unsigned i = 0; i < board->thread_count && i < MAX_THREADS; i++) {
    double since = board->threads[i].blocked_since;
    if (board->threads[i].id == thread && since > 0 && now - since > LONG_CALL)
      return true;
  }
  return false;
}

// Only another thread can end a futex wait that has no time limit. The text is that of
// /proc/N/task/M/syscall: the call's number, then futex's address, operation, value and limit.
static bool is_parked(const char *call) {
  enum { NUMBER, ADDRESS, OPERATION, VALUE, LIMIT, FIELDS };
  unsigned long fields[FIELDS];
  for (size_t i = 0; i < FIELDS; i++) {
    char *end = NULL;
    fields[i] = strtoul(call, &end, 0);
    call = end;
  }
  int operation = (int)fields[OPERATION] & FUTEX_CMD_MASK;
  return fields[NUMBER] == SYS_futex && !fields[LIMIT] &&
         (operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET);
}

static bool belongs_to_driver(const char *name) {
  return !fnmatch("@(cuda-EvtHandlr|cuda+([0-9a-f])|" CUPTI_THREAD_NAME ")", name, FNM_EXTMATCH);
}

// NULL if the thread cannot act until some other does.
static const char *name_if_free(Arena *arena, pid_t process, long thread) {
  const char *folder = arena_printf(arena, "/proc/%d/task/%ld", process, thread);
  char *name = read_file(arena, arena_printf(arena, "%s/comm", folder), NULL);
  const char *call = read_file(arena, arena_printf(arena, "%s/syscall", folder), NULL);
  if (!name)
    return NULL;
  name[strcspn(name, "\n")] = '\0';
  return belongs_to_driver(name) || (call && is_parked(call)) ? NULL : name;
}

HostState read_host_state(Arena *arena, pid_t process, const Board *board) {
  double now = monotonic_time();
  HostState state = {.awaits_gpu = now - board->queried_at < RECENT_QUERY,
                     .shares_memory = board->shares_memory,
                     .registers_memory = board->registers_memory};
  DIR *threads = opendir(arena_printf(arena, "/proc/%d/task", process));
  if (!threads)
    return (HostState){.free_thread = "unknown"};
  for (const struct dirent *entry; (entry = readdir(threads));) {
    long thread = strtol(entry->d_name, NULL, 10);
    if (thread && is_blocked_on_gpu(board, thread, now))
      state.awaits_gpu = true;
    else if (thread && !state.free_thread)
      state.free_thread = name_if_free(arena, process, thread);
  }
  closedir(threads);
  return state;
}

// Each line of /proc/N/maps begins "start-end rwxp".
bool host_can_write(pid_t process, uint64_t address) {
  Arena scratch = {0};
  const char *line = read_file(&scratch, arena_printf(&scratch, "/proc/%d/maps", process), NULL);
  bool is_writable = !line;
  for (; line && *line; line = next_line(line)) {
    char *rest = NULL;
    uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
    is_writable |= start <= address && address < end && rest[2] == 'w';
  }
  arena_free(&scratch);
  return is_writable;
}
