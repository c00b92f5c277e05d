// Runs tasks once those before them have ended. With an odd seed nothing runs until the host waits,
// so that all that can overlap does; with an even one, each kernel gets a start at once.
#include "common/base/clock.h"
#include "verifier/sim/runtime/runtime.h"

#include <dirent.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_QUEUE = 1024, IDLE_MICROSECONDS = 200, WAITS_BETWEEN_TURNS = 64 };
// In seconds: of silence before the background takes over, of fruitless queries that count as a
// wait, and for the kernels that are left at the end.
static const double SILENCE = 0.005, PATIENCE = 1, LAST_CHANCE = 1;

cudaError_t fault;

static struct {
  Tasks pending;
  Task *known; // All that the host has seen end.
  Tasks all;   // By serial number, from 1.
  unsigned waiting_threads, waits;
  bool has_acted, has_background;
  double submitted_at, stalled_since;
} queue;

static void announce(Task *task) {
  Arena scratch = {0};
  size_t parameters = task->kernel ? task->kernel->facts->parameter_size : 0;
  size_t size = sizeof(TaskRecord) + task->after.count * sizeof(uint32_t) + parameters;
  TaskRecord *record = arena_alloc(&scratch, size);
  *record = task->record;
  uint32_t *earlier = (uint32_t *)(record + 1);
  EACH (other, task->after)
    earlier[record->earlier_count++] = (*other)->record.serial;
  if (parameters)
    memcpy(earlier + record->earlier_count, task->parameters, parameters);
  ask(SIM_START, 0, record, size);
  arena_free(&scratch);
}

static void end_task(Task *task) {
  task->state = TASK_IS_DONE;
  task->ended_at = monotonic_time();
}

static bool can_start(const Task *task) {
  EACH (other, task->after)
    if ((*other)->state != TASK_IS_DONE)
      return false;
  const Task *predecessor = task_numbered(task->record.predecessor);
  return task->state == TASK_WAITS && (!predecessor || predecessor->state != TASK_WAITS);
}

static Task *add_task(Task task) {
  Task *kept = NEW(&arena, Task);
  *kept = task;
  PUSH(&arena, queue.all, kept);
  kept->record.serial = (uint32_t)queue.all.count;
  if (queue.known)
    PUSH(&arena, kept->after, queue.known);
  PUSH(&arena, queue.pending, kept);
  return kept;
}

// All that is submitted from now on follows these.
static void learn_of(Task *const *tasks, size_t count) {
  Task join = {TASK_JOIN, .record.tells_host = true};
  for (size_t i = 0; i < count; i++)
    PUSH(&arena, join.after, tasks[i]);
  queue.known = add_task(join);
}

// A host function, or a copy to the host's memory, shows the host how far its stream has come.
static void start_task(Task *task) {
  task->state = TASK_RUNS;
  task->record.tells_host |= task->kind == TASK_CALL;
  announce(task);
  if (task->record.tells_host && task->kind != TASK_JOIN)
    learn_of(task->after.items, task->after.count);
  queue.has_acted = true;
  if (task->kind == TASK_CALL)
    step_aside(task->function, task->data);
  else if (task->kind == TASK_COPY || task->kind == TASK_FILL)
    perform_transfer(&task->transfer);
  if (task->kind != TASK_KERNEL)
    end_task(task);
}

// Returns whether a kernel is running. A task comes after all that it follows, so one pass serves.
static bool start_tasks(void) {
  for (size_t i = 0; i < queue.pending.count && !fault; i++)
    if (can_start(queue.pending.items[i]))
      start_task(queue.pending.items[i]);
  size_t kept = 0;
  bool has_kernel = false;
  EACH (task, queue.pending) {
    has_kernel |= (*task)->kind == TASK_KERNEL && (*task)->state == TASK_RUNS;
    if ((*task)->state != TASK_IS_DONE)
      queue.pending.items[kept++] = *task;
  }
  queue.pending.count = fault ? 0 : kept;
  return has_kernel && !fault;
}

static bool has_free_thread(void) {
  unsigned threads = 0;
  DIR *folder = opendir("/proc/self/task");
  for (const struct dirent *entry; folder && (entry = readdir(folder));)
    threads += entry->d_name[0] != '.';
  if (folder)
    closedir(folder);
  return !folder || threads > queue.waiting_threads + queue.has_background;
}

static void run_kernels(bool host_waits) {
  unsigned activity = (queue.has_acted ? HOST_HAS_ACTED : 0) | (host_waits ? HOST_WAITS : 0) |
                      (host_waits && has_free_thread() ? HOST_HAS_FREE_THREAD : 0);
  Message answer = ask(SIM_RUN, activity, NULL, 0);
  const uint32_t *ended = (const uint32_t *)answer.body;
  for (size_t i = 0; i < answer.size / sizeof *ended; i++)
    EACH (task, queue.pending)
      if ((*task)->record.serial == ended[i])
        end_task(*task);
  if (answer.number & RUN_HAS_PRINTED) {
    Message text = ask(SIM_PRINTED, 0, NULL, 0);
    fwrite(text.body, 1, text.size, stdout);
    fflush(stdout);
    answer.number ^= RUN_HAS_PRINTED;
  }
  if (answer.number != RUN_IS_STALLED || queue.has_acted)
    queue.stalled_since = 0;
  else if (queue.stalled_since == 0)
    queue.stalled_since = monotonic_time();
  queue.has_acted = false;
  fault = answer.number > RUN_IS_STALLED ? (cudaError_t)answer.number : cudaSuccess;
}

static void pause_briefly(void *unused) {
  (void)unused;
  usleep(IDLE_MICROSECONDS);
}

static void advance(bool host_waits) {
  queue.waiting_threads += host_waits;
  if (start_tasks())
    run_kernels(host_waits);
  step_aside(queue.stalled_since > 0 ? pause_briefly : NULL, NULL);
  queue.waiting_threads -= host_waits;
}

uint32_t make_room_for_task(void) {
  while (queue.pending.count > LONGEST_QUEUE)
    advance(true);
  return (uint32_t)queue.all.count + 1;
}

Task *task_numbered(uint32_t serial) {
  return serial ? queue.all.items[serial - 1] : NULL;
}

Task *submit(Task task) {
  make_room_for_task();
  Task *kept = add_task(task);
  queue.submitted_at = monotonic_time();
  if (task.kind == TASK_KERNEL && seed_of_run() % 2 == 0)
    advance(false);
  return kept;
}

static bool has_ended(const Task *task) {
  start_tasks();
  return task->state == TASK_IS_DONE || fault;
}

// A host that polls a flag through copies never waits for the kernel that is to set it.
cudaError_t await_task(Task *task) {
  if (++queue.waits % WAITS_BETWEEN_TURNS == 0)
    advance(false);
  while (task && !has_ended(task))
    advance(true);
  if (task)
    learn_of(&task, 1);
  return cudaSuccess;
}

cudaError_t query_task(Task *task) {
  if (task && !has_ended(task))
    advance(queue.stalled_since > 0 && monotonic_time() - queue.stalled_since > PATIENCE);
  return !task || has_ended(task) ? await_task(task) : cudaErrorNotReady;
}

bool await_call_of(cudaHostFn_t function) {
  EACH (task, queue.pending)
    if ((*task)->kind == TASK_CALL && (*task)->function == function &&
        (*task)->state != TASK_IS_DONE)
      return !await_task(*task) && !fault;
  return false;
}

void reset_tasks(void) {
  fault = cudaSuccess;
  queue.pending.count = 0;
  queue.known = NULL;
}

static void *serve_in_background(void *unused) {
  for (bool was_busy = false;;) {
    if (!was_busy || is_any_thread_inside())
      usleep(IDLE_MICROSECONDS);
    if (is_any_thread_inside())
      continue;
    enter();
    was_busy = queue.pending.count && !queue.waiting_threads &&
               monotonic_time() - queue.submitted_at > SILENCE;
    if (was_busy)
      advance(false);
    leave(cudaSuccess);
  }
  return unused;
}

void run_in_background(void) {
  if (queue.has_background)
    return;
  pthread_t thread;
  sigset_t all, old;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &old);
  if (pthread_create(&thread, NULL, serve_in_background, NULL))
    lack("a thread of its own");
  pthread_sigmask(SIG_SETMASK, &old, NULL);
  queue.has_background = true;
}

// The memory that a copy or a host function would use may be gone by now.
void drain_tasks(void) {
  EACH (task, queue.pending)
    if ((*task)->kind == TASK_CALL ||
        ((*task)->kind == TASK_COPY && !is_in_device_span((*task)->transfer.to.start)))
      (*task)->kind = TASK_JOIN;
  for (double start = monotonic_time();
       queue.pending.count && queue.stalled_since == 0 && monotonic_time() - start < LAST_CHANCE;)
    advance(false);
}
