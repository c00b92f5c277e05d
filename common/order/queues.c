// Asynchronous accesses, and the groups in which their issuer waits for them (PTX ISA 9.7.9.25).
// An access is checked as its issuer's, and remembered as an agent's. A commit notes the time, and
// a wait learns what the agent had done by then.
#include "common/order/state.h"

// No wait leaves more groups pending than are kept.
enum { GROUPS_KEPT = 64, WARPGROUP_SIZE = 128 };

AsyncState *async_state_of(Detector *detector, ThreadState *thread) {
  if (!thread->async)
    detector->async_states.items[thread->async = ++detector->async_states.last] = (AsyncState){0};
  return &detector->async_states.items[thread->async];
}

uint32_t new_agent(Detector *detector, const Occurrence *step) {
  detector->threads.items[++detector->threads.last] =
      (ThreadState){.actor = new_actor(&detector->history),
                    .warp = step->thread->warp,
                    .block = step->thread->block,
                    .issuer = step->thread_id};
  return detector->threads.last;
}

// One thread releases a stage for its whole warpgroup, so the four warps share an agent.
static Queue *queue_of(Detector *detector, const Occurrence *step, PtxQueue kind) {
  Queue *queue = &async_state_of(detector, step->thread)->queues[kind];
  uint32_t block = step->thread->block, warpgroup = step->thread->number / WARPGROUP_SIZE;
  if (queue->agent)
    return queue;
  bool is_shared = kind == PTX_WARPGROUP_QUEUE;
  queue->agent = is_shared ? noted(detector, NOTE_WARPGROUP_AGENT, block, warpgroup) : 0;
  queue->agent = queue->agent ? queue->agent : new_agent(detector, step);
  if (is_shared)
    take_note(detector, NOTE_WARPGROUP_AGENT, block, warpgroup, queue->agent);
  return queue;
}

void access_asynchronously(Detector *detector, Occurrence *step) {
  const Operation *operation = step->operation;
  uint32_t mbarrier = operation->queue == PTX_MBARRIER_QUEUE
                          ? mbarrier_at(detector, step, step->event->mbarrier)
                          : 0;
  step->agent = mbarrier ? detector->mbarriers.items[mbarrier].agent
                         : queue_of(detector, step, operation->queue)->agent;
  detector->threads.items[step->agent].issuer = step->thread_id;
  // A sibling warp's wait may come before this warp's commit.
  if (operation->queue == PTX_WARPGROUP_QUEUE)
    take_note(detector, NOTE_COMMIT_TIME, step->agent,
              queue_of(detector, step, operation->queue)->commits % GROUPS_KEPT,
              detector->history.now);
  if (step->address & SHARED_ADDRESS && step->block->start)
    check_visit(detector, step, (uint32_t)step->address);
  bool delivers = mbarrier && operation->action != ACTION_READ;
  if (delivers)
    begin_delivery(detector, step, mbarrier);
  uint32_t left = operation->is_unsized ? SMALLEST_BOX : step->event->number;
  for (; left; left -= step->size, step->address += step->size) {
    unsigned room = LINE_SIZE - step->address % LINE_SIZE;
    step->size = left < room ? left : room;
    step->word_count = count_words(step->address, step->size);
    check_access(detector, step, word_at(detector, step->address));
  }
  if (delivers)
    end_delivery(detector, step, mbarrier);
}

void commit_group(Detector *detector, const Occurrence *step, PtxQueue kind) {
  if (kind == PTX_BULK_QUEUE)
    commit_group(detector, step, PTX_BULK_READ_QUEUE);
  Queue *queue = queue_of(detector, step, kind);
  queue->last_commit = step->event->operation;
  queue->committed_at = detector->history.now;
  take_note(detector, NOTE_COMMIT_TIME, queue->agent, queue->commits++ % GROUPS_KEPT,
            queue->committed_at);
}

void await_groups(Detector *detector, const Occurrence *step, PtxQueue kind) {
  if (kind == PTX_BULK_QUEUE)
    await_groups(detector, step, PTX_BULK_READ_QUEUE);
  Queue *queue = queue_of(detector, step, kind);
  uint32_t pending = step->event->number;
  queue->last_wait = step->event->operation;
  Time until = pending >= GROUPS_KEPT     ? detector->history.now
               : pending < queue->commits ? noted(detector, NOTE_COMMIT_TIME, queue->agent,
                                                  (queue->commits - pending - 1) % GROUPS_KEPT)
                                          : 0;
  if (until <= queue->awaited_until)
    return;
  queue->awaited_until = until;
  add_edge(&detector->history, (Point){detector->threads.items[queue->agent].actor, until},
           step->thread->actor);
  note_news(detector, step->thread_id, IN_GRID);
}

bool are_fellow_copies(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                       const Operation *old) {
  const Operation *new = step->operation;
  if (old->queue != new->queue || old->action == ACTION_READ || new->action == ACTION_READ)
    return false;
  if (old->action == ACTION_UPDATE && new->action == ACTION_UPDATE)
    return true;
  // A prefetch may land in scratch again and again. Whoever reads there races with it.
  if (old == new && new->queue == PTX_MBARRIER_QUEUE)
    return true;
  if (thread != step->agent)
    return new->queue == PTX_COPY_QUEUE;
  if (new->queue != PTX_MBARRIER_QUEUE)
    return time > queue_of(detector, step, new->queue)->committed_at;
  const Time *phases =
      detector->mbarriers.items[mbarrier_at(detector, step, step->event->mbarrier)].completed_at;
  return time > phases[0] && time > phases[1];
}

static const AsyncState *state_behind(const Detector *detector, uint32_t id) {
  const ThreadState *thread = &detector->threads.items[id];
  return &detector->async_states
              .items[thread->issuer ? detector->threads.items[thread->issuer].async
                                    : thread->async];
}

// A wait on another stage's mbarrier has the right parity, for that stage.
static bool blame_stale_wait(const Detector *detector, const uint32_t sides[2], Race *race) {
  for (unsigned side = 0; side < 2; side++) {
    const AsyncState *state = state_behind(detector, sides[side]);
    uint32_t other = sides[!side];
    bool is_on_it = detector->mbarriers.items[state->stale_mbarrier].agent == other;
    // The earlier side's issuer may have made its wait since.
    if (!state->stale_wait || (!side && detector->threads.items[sides[side]].issuer) ||
        !(is_on_it || (state->repeats_phase && !detector->threads.items[other].issuer)))
      continue;
    race->cause = CAUSE_STALE_PHASE;
    race->acquire = party_of(detector, sides[side], state->stale_wait);
    race->release.operation = detector->mbarriers.items[state->stale_mbarrier].state.init;
    return true;
  }
  return false;
}

bool explain_asynchronous(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                          Race *race) {
  if (blame_stale_wait(detector, (uint32_t[]){thread, step->agent}, race))
    return true;
  PtxQueue kind = detector->operations.items[race->first.operation].queue;
  if (!kind && step->operation->queue != PTX_MBARRIER_QUEUE)
    return false;
  const AsyncState *own = state_behind(detector, step->thread_id);
  if (!kind || kind == PTX_MBARRIER_QUEUE || kind == PTX_TENSOR_CORE_QUEUE) {
    race->cause = kind ? CAUSE_UNAWAITED_PHASE : CAUSE_REFILLED;
    race->acquire = party_of(detector, step->thread_id, own->queues[PTX_MBARRIER_QUEUE].last_wait);
    race->release = party_of(detector, step->thread_id, own->repeats_phase ? own->stale_wait : 0);
    return true;
  }
  const Queue *queue = &state_behind(detector, thread)->queues[kind];
  race->cause = time <= queue->awaited_until  ? CAUSE_AWAITED_BY_OTHER
                : time <= queue->committed_at ? CAUSE_UNAWAITED
                : queue->last_wait            ? CAUSE_UNCOMMITTED
                                              : CAUSE_UNAWAITED;
  race->release = party_of(detector, thread, time <= queue->committed_at ? queue->last_commit : 0);
  race->acquire = party_of(detector, thread, queue->last_wait);
  return true;
}
