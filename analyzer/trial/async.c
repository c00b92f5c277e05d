// Commits, waits and proxy fences. Of an mbarrier the trial sees only whether its init comes first:
// its phases are left to the deep tier.
#include "analyzer/trial/run.h"

static void emit_for_running(TrialRun *run, Value *work, Operation operation) {
  Use use = {work, run->block, run->epoch, .time = run->now};
  EACH_RUNNING (thread, run)
    emit_operation(run, &use, operation, thread, 0, 0);
}

void drain_queues(TrialRun *run, const ThreadSet *threads) {
  static const PtxQueue queues[] = {PTX_COPY_QUEUE, PTX_BULK_QUEUE, PTX_WARPGROUP_QUEUE, 0};
  for (size_t i = 0; run->plan->has_async && i < COUNT_OF(queues); i++) {
    Use use = {NULL, run->block, run->epoch, .time = ++run->now};
    for (unsigned thread = 0; thread < run->size; thread++)
      if (holds_thread(threads, thread))
        emit_operation(
            run, &use,
            (Operation){queues[i] ? ACTION_AWAIT_GROUPS : ACTION_PROXY_FENCE, .queue = queues[i]},
            thread, 0, ALL_GROUPS);
  }
}

static void run_wait(TrialRun *run, Value *wait) {
  const Value *spared = wait->operands[ASYNC_NUMBER];
  Use use = {wait, run->block, run->epoch, .time = run->now};
  EACH_RUNNING (thread, run) {
    unsigned *open = &run->threads[thread].open_groups;
    Cell number = spared->op == OP_UNDEFINED ? (Cell){.number = *open ? --*open : 0}
                                             : cell_of(column_of(run, spared), thread);
    bool is_known = !(number.taint & ~(uint32_t)GUESSED) && number.number >= 0;
    emit_operation(run, &use, (Operation){ACTION_AWAIT_GROUPS, .queue = wait->queue}, thread, 0,
                   is_known ? (uint32_t)number.number : ALL_GROUPS);
  }
}

// The first and the last thread stand for the users.
static void run_mbarrier(TrialRun *run, Value *work) {
  const Column *addresses = column_of(run, work->operands[ASYNC_ADDRESS]);
  bool is_init = work->async == PTX_INIT;
  Use use = {work, run->block, run->epoch, .time = run->now};
  unsigned last = run->end - 1, count = 0;
  while (!holds_thread(&run->running, last))
    last--;
  EACH_RUNNING (thread, run) {
    Cell address = cell_of(addresses, thread);
    if ((is_init || !count++ || thread == last) && !(address.taint & ~(uint32_t)GUESSED) &&
        !(run->path_taint[thread] & (HIDDEN | CHOSEN)) && !run->threads[thread].is_lost)
      emit_operation(run, &use, (Operation){is_init ? ACTION_WRITE : ACTION_READ, .size = 1},
                     thread, (uint64_t)address.number, 0);
  }
}

void run_async(TrialRun *run, Value *work) {
  if (work->async == PTX_COMMIT) {
    emit_for_running(run, work, (Operation){ACTION_COMMIT, .queue = work->queue});
    EACH_RUNNING (thread, run)
      run->threads[thread].open_groups += work->queue == PTX_COPY_QUEUE;
  } else if (work->async == PTX_AWAIT_GROUPS) {
    run_wait(run, work);
  } else if (work->async == PTX_PROXY_FENCE) {
    emit_for_running(run, work, (Operation){ACTION_PROXY_FENCE, .space = (PtxSpace)work->number});
  } else if (uses_mbarrier(work) && !run->block) {
    run_mbarrier(run, work);
  }
  if (work->async == PTX_TRACK)
    drain_queues(run, &run->running);
}

bool may_be_ordered_unseen(const TrialRun *run, const Use *const uses[2], const Race *race) {
  if (race->cause == CAUSE_NO_PROXY_FENCE || race->cause == CAUSE_UNSEEN_INIT)
    return false;
  if (race->cause <= CAUSE_UNEVEN_COUNTS)
    return run->learning[0] || !run->knows_shape;
  return race->first.thread != race->second.thread &&
         (uses[0]->learning | uses[1]->learning) & WAITED;
}
