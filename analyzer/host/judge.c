// Sets each operation against the work that may still be running.
#include "analyzer/host/rehearsal.h"

#include <string.h>

enum { MOST_PENDING = 128, MOST_HAZARDS = 400 };

static Place lasting_place(Arena *arena, Place place) {
  for (const Frame **link = &place.frame; *link;) {
    Frame *copy = NEW(arena, Frame);
    *copy = **link;
    *link = copy;
    link = &copy->caller;
  }
  return place;
}

static HazardSide side_of(HostRun *run, const Enqueued *work, const Touch *touch) {
  Arena *arena = run->rehearsal->arena;
  return (HazardSide){lasting_place(arena, work->place), arena_strdup(arena, work->what),
                      work->stream.name ? arena_strdup(arena, work->stream.name) : NULL,
                      touch && touch->writes, work->frees};
}

static bool is_same_call(Place a, Place b) {
  return a.span == b.span && a.frame->called_at == b.frame->called_at;
}

static const char *memory_name(HostRun *run, const Touch *touch) {
  const char *name = touch ? written_name(run, touch->root) : "";
  return *name ? arena_printf(run->arena, "'%s'", name) : "a buffer";
}

// NULL if it is known already.
static Hazard *add_hazard(HostRun *run, HazardKind kind, const Enqueued *later,
                          const Touch *touch) {
  Arena *arena = run->rehearsal->arena;
  struct Hazards *hazards = run->rehearsal->hazards;
  EACH (known, hazards->all)
    if (known->kind == kind && is_same_call(known->later.place, later->place))
      return NULL;
  if (hazards->all.count == MOST_HAZARDS)
    return NULL;
  PUSH(arena, hazards->all,
       (Hazard){
           kind, side_of(run, later, touch), .memory = arena_strdup(arena, memory_name(run, touch)),
           .given_stream = run->given ? arena_strdup(arena, stream_of(run, run->given).name) : NULL,
           .cannot_name_stream = !later->can_name_stream});
  return &LAST(hazards->all);
}

static void add_race(HostRun *run, HazardKind kind, const Enqueued *later, const Enqueued *earlier,
                     const Touch *touches[2]) {
  // One missing edge lets all that follows it race with the same work.
  EACH (known, run->rehearsal->hazards->all)
    if (kind == HAZARD_BETWEEN_STREAMS && known->kind == kind &&
        (is_same_call(known->earlier.place, earlier->place) ||
         is_same_call(known->later.place, earlier->place)) &&
        !strcmp(known->memory, memory_name(run, touches[0])))
      return;
  Hazard *hazard = add_hazard(run, kind, later, touches[0]);
  if (!hazard)
    return;
  hazard->earlier = side_of(run, earlier, touches[1]);
  hazard->earlier_seems_blocking = earlier->seems_blocking;
  const PastWait *wait = map_get(&run->latest_waits, &later->stream.id, sizeof later->stream.id);
  if (!wait || wait->after < earlier->serial || wait->place.span == later->place.span)
    return;
  hazard->wait = lasting_place(run->rehearsal->arena, wait->place);
  hazard->wait_fault = wait->fault == WAIT_ELSEWHERE && wait->recorded_after < earlier->serial
                           ? WAIT_TOO_OLD
                           : wait->fault;
}

static bool find_collision(HostRun *run, Touches one, Touches other, const Touch *found[2]) {
  EACH (first, one) {
    EACH (second, other) {
      found[0] = first;
      found[1] = second;
      if (first->root == second->root && touches_collide(run, first, second))
        return true;
    }
  }
  return false;
}

static bool is_on_given_stream(HostRun *run, const Enqueued *work) {
  return run->given && !work->stream.is_murky && work->stream.id == stream_of(run, run->given).id;
}

static void judge_pair(HostRun *run, Enqueued *later, Enqueued *earlier) {
  const Touch *found[2];
  if (!find_collision(run, touches_of(run, later), touches_of(run, earlier), found))
    return;
  if (later->stream.is_default && is_on_given_stream(run, earlier)) {
    later->is_reported = true;
    add_race(run, HAZARD_STRAY, later, earlier, found);
  } else if (earlier->stream.is_default && is_on_given_stream(run, later)) {
    earlier->is_reported = true;
    add_race(run, HAZARD_STRAY, earlier, later, (const Touch *[]){found[1], found[0]});
  } else {
    add_race(run, HAZARD_BETWEEN_STREAMS, later, earlier, found);
  }
}

static void report_stray(HostRun *run, Enqueued *work) {
  if (!work->is_reported && work->can_name_stream)
    add_hazard(run, HAZARD_STRAY, work, NULL);
  work->is_reported |= work->can_name_stream;
}

// Work on the default stream must be over before the given stream goes on.
static void judge_default_work(HostRun *run) {
  HostStream given = stream_of(run, run->given);
  EACH (work, run->on_default)
    if (!has_host_awaited(&run->sure_order, (*work)->stream.id, (*work)->serial) &&
        !has_stream_awaited(&run->sure_order, given.id, (*work)->stream.id, (*work)->serial))
      report_stray(run, *work);
}

// The caller's earlier work on the given stream may still be writing what it passed.
static void judge_inputs(HostRun *run, Enqueued *work) {
  if (has_stream_awaited(&run->sure_order, work->stream.id, stream_of(run, run->given).id,
                         CALLERS_SERIAL))
    return;
  Touches touches = touches_of(run, work);
  EACH (touch, touches)
    if ((!touch->writes || work->is_call_of_handle) && touch->root->op == OP_PARAMETER &&
        (!work->is_upload || touch != touches.items))
      report_stray(run, work);
}

void submit(HostRun *run, Enqueued *work) {
  work->serial = ++run->serial;
  OrderRecord record = {STREAM_GETS_WORK, work->stream.kind, work->stream.id, work->instance,
                        .serial = work->serial};
  follow_order(run->arena, &run->order, &record);
  follow_order(run->arena, &run->sure_order, &record);
  if (work->stream.is_murky)
    return;
  EACH (earlier, run->pending)
    if (!has_stream_awaited(&run->order, work->stream.id, (*earlier)->stream.id,
                            (*earlier)->serial))
      judge_pair(run, work, *earlier);
  if (is_on_given_stream(run, work))
    judge_default_work(run);
  if (work->stream.is_default && run->on_default.count < MOST_PENDING)
    PUSH(run->arena, run->on_default, work);
  if (work->stream.is_default && run->given)
    judge_inputs(run, work);
  if (run->is_capturing && !work->stream.is_default)
    PUSH(run->arena, run->captured, work);
  if (run->pending.count == MOST_PENDING)
    memmove(run->pending.items, run->pending.items + 1, --run->pending.count * sizeof(Enqueued *));
  PUSH(run->arena, run->pending, work);
}

void judge_host_touch(HostRun *run, Place place, const Touch *touch, bool frees) {
  const Touch *found[2];
  Touch own = *touch;
  for (size_t i = run->is_capturing ? 0 : run->pending.count; i--;) {
    Enqueued *earlier = run->pending.items[i];
    if (find_collision(run, (Touches){&own, 1, 0}, touches_of(run, earlier), found)) {
      add_race(run, frees ? HAZARD_BETWEEN_STREAMS : HAZARD_WITH_HOST,
               &(Enqueued){place, frees ? "free" : "access", .frees = frees}, earlier, found);
      return;
    }
  }
}

void judge_end(HostRun *run) {
  if (run->given)
    judge_default_work(run);
  bool is_all_movable = !run->has_own_streams && !run->has_used_default &&
                        __builtin_popcountll(run->root->stream_parameters) +
                                outline_of(run->rehearsal, run->root)->asks ==
                            1;
  EACH (work, run->on_default) {
    is_all_movable &=
        (*work)->is_reported && (*work)->can_name_stream && !(*work)->is_call_of_handle;
    if (!run->given && !run->current && run->root->takes_tensor && (*work)->can_name_stream)
      add_hazard(run, HAZARD_UNASKED, *work, NULL);
  }
  struct Hazards *hazards = run->rehearsal->hazards;
  for (size_t i = run->first_hazard; i < hazards->all.count; i++)
    hazards->all.items[i].may_take_stream = is_all_movable && !run->is_over;
}
