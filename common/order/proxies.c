// An access by the async proxy needs a proxy fence on its way from an ordinary one (PTX ISA
// 9.7.13.4). Whichever thread has that fence, it counts.
#include "common/order/state.h"

// Past this many fences since the earlier access, one is taken to serve.
enum { MOST_FENCES_TRIED = 2048 };

void pass_proxy_fence(Detector *detector, const Occurrence *step) {
  AsyncState *state = async_state_of(detector, step->thread);
  catch_up(detector, step->thread);
  detector->moments.items[++detector->moments.last] =
      (Moment){step->thread_id, step->event->operation, detector->history.now,
               step->block->last_proxy_fence, state->last_proxy_fence};
  step->block->last_proxy_fence = state->last_proxy_fence = detector->moments.last;
}

static bool lies_between(Detector *detector, const Occurrence *step, const Moment *fence,
                         uint32_t thread, Time time) {
  PtxSpace space = detector->operations.items[fence->operation].space;
  if ((space && space != step->operation->space) ||
      path_between(detector, fence->thread, fence->time, step->thread_id) == PATH_NONE)
    return false;
  Points sources = sources_of(detector, thread, time);
  Points target = {{{detector->threads.items[fence->thread].actor, fence->time}}, 1};
  return fence->thread == thread || find_path(&detector->history, &sources, &target) != PATH_NONE;
}

// The two threads' own fences are the likeliest, and the fewest.
static bool has_fence(Detector *detector, const Occurrence *step, uint32_t thread, Time time) {
  const ThreadState *maker = &detector->threads.items[thread];
  maker = maker->issuer ? &detector->threads.items[maker->issuer] : maker;
  const uint32_t lists[] = {detector->async_states.items[maker->async].last_proxy_fence,
                            detector->async_states.items[step->thread->async].last_proxy_fence,
                            step->block->last_proxy_fence,
                            detector->blocks.items[maker->block].last_proxy_fence};
  unsigned tried = 0;
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    for (const Moment *fence = &detector->moments.items[lists[i]]; fence->time > time;
         fence = &detector->moments.items[i < 2 ? fence->earlier_of_thread : fence->earlier])
      if (++tried > MOST_FENCES_TRIED || lies_between(detector, step, fence, thread, time))
        return true;
  return false;
}

// Libraries leave the fence out after a read whose value has come, and after a cp.async that an
// mbarrier hands over.
static bool needs_fence(const Detector *detector, uint32_t thread, const Operation *old) {
  uint32_t issuer = detector->threads.items[thread].issuer;
  if (old->queue == PTX_COPY_QUEUE && old->action != ACTION_READ)
    return detector->async_states.items[detector->threads.items[issuer].async]
        .queues[PTX_COPY_QUEUE]
        .last_wait;
  return !old->queue && (old->action != ACTION_READ || old->is_in_flight);
}

void check_proxies(Detector *detector, const Occurrence *step, uint32_t thread, Time time,
                   uint32_t operation) {
  if (!needs_fence(detector, thread, &detector->operations.items[operation]))
    return;
  Party first = party_of(detector, thread, operation);
  if (first.grid == step->block->grid && !has_fence(detector, step, thread, time))
    keep_race(detector, (Race){first, party_in(detector, step), step->event->address,
                               .cause = CAUSE_NO_PROXY_FENCE});
}
