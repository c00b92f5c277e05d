// A stall is a hang when each thing that could write what its loops read has been ruled out: the
// kernel's own threads, other work on the GPU, other processes and GPUs, and the host.
#include "verifier/judge/hang.h"

#include "verifier/watch/symptoms.h"

bool holds_loop(const SeenLaunch *launch, const PlannedLoop *loop) {
  if (launch->plan != loop->plan || launch->obstacle)
    return false;
  EACH (function, launch->kernel->reachable)
    if (&launch->plan->functions[*function].flow == loop->flow)
      return true;
  return false;
}

void keep_waiters(Arena *arena, const StalledThreads *waiters, Stall *stall) {
  StalledThreads kept = {waiters->loop, waiters->launch, waiters->count,
                         .reads_host_memory = waiters->reads_host_memory,
                         .mbarrier = waiters->mbarrier};
  EACH (sample, waiters->samples)
    PUSH(arena, kept.samples, *sample);
  PUSH(arena, *stall, kept);
}

static bool work_holds_loop(const Work *work, const PlannedLoop *loop) {
  EACH (launch, work->launches)
    if (holds_loop(launch, loop))
      return true;
  return false;
}

// Only a waiter carries news of its module's progress to the board.
static bool progress_would_show(const SeenLaunch *launch, Stall stall) {
  EACH (waiters, stall)
    if (waiters->loop->plan == launch->plan)
      return !launch->obstacle && launch->kernel->has_probes;
  return false;
}

// If a chain is stuck in one node, its other nodes are not running.
static bool is_stuck_chain(const Work *work, const Standstill *standstill) {
  EACH (waiters, standstill->stall) {
    size_t holders = 0;
    EACH (other, standstill->running)
      holders += work_holds_loop(*other, waiters->loop);
    if (work->record.is_chain && holders == 1 && work_holds_loop(work, waiters->loop))
      return true;
  }
  return false;
}

static const char *doubt_about_work(Arena *arena, const Work *work, const Standstill *standstill) {
  if (!work->is_described)
    return "work of an unknown kind is running beside them";
  if (work->record.device != standstill->running.items[0]->record.device)
    return "another GPU is at work";
  if (is_stuck_chain(work, standstill))
    return NULL;
  if (work->record.has_other_work)
    return arena_printf(arena, "work from %s is running beside them", work->record.api);
  EACH (launch, work->launches)
    if (!progress_would_show(launch, standstill->stall))
      return arena_printf(arena, "kernel '%s' may be running beside them",
                          kernel_name(arena, launch->symbol));
  return NULL;
}

static bool depends_on_block_alone(const StalledThreads *waiters) {
  const Waiting *waiting = &waiters->loop->loop->waiting;
  return is_endless(waiting) || (waiting->has_exit && waiting->polls_only_shared);
}

// It takes a lock in device memory, or the analyzer found its writer in the same kernel.
static bool waits_for_device(const StalledThreads *waiters) {
  const PtxStatement *poll = waiters->loop->loop->waiting.poll;
  bool has_writer = poll && (ptx_has_qualifier(&poll->instruction, "cas") ||
                             ptx_has_qualifier(&poll->instruction, "exch"));
  EACH (finding, waiters->loop->findings)
    has_writer |= has_writer_in_kernel(*finding);
  return depends_on_block_alone(waiters) || (has_writer && !waiters->reads_host_memory);
}

static const char *doubt_about_host(Arena *arena, const Standstill *standstill) {
  const HostState *host = &standstill->host;
  bool all_wait_for_device = true, reads_host_memory = false;
  EACH (waiters, standstill->stall) {
    all_wait_for_device &= waits_for_device(waiters);
    reads_host_memory |= waiters->reads_host_memory;
  }
  if (host->shares_memory || (host->registers_memory && reads_host_memory))
    return "another process or GPU may write the memory that they read";
  if (!host->awaits_gpu)
    return "the host is not waiting for the GPU, and may yet end the wait";
  if (host->free_thread && !all_wait_for_device)
    return arena_printf(arena, "host thread '%s' may yet end the wait", host->free_thread);
  return NULL;
}

const char *doubt_about(Arena *arena, const Standstill *standstill) {
  bool is_within_blocks = true;
  EACH (waiters, standstill->stall) {
    if (!waiters->launch)
      return "their launch was not seen";
    is_within_blocks &= depends_on_block_alone(waiters);
  }
  if (is_within_blocks)
    return NULL;
  if (standstill->streams_moved)
    return "other work keeps running on the GPU";
  EACH (work, standstill->running) {
    const char *doubt = doubt_about_work(arena, *work, standstill);
    if (doubt)
      return doubt;
  }
  return doubt_about_host(arena, standstill);
}
