// The calls that make streams and events, and order work through them.
#include "analyzer/host/rehearsal.h"

#include <string.h>

// The values of cudaStreamLegacy and cudaStreamPerThread. Streams from outside the run may all be
// one, and so share a number.
enum { LEGACY_STREAM = 1, PER_THREAD_STREAM, OUTER_STREAM, FIRST_MADE_STREAM };

static const char *words_for(HostRun *run, const Value *stream) {
  const char *name = written_name(run, stream);
  return *name                                 ? arena_printf(run->arena, "stream '%s'", name)
         : was_made(stream, MADE_GIVEN_STREAM) ? "the current stream"
                                               : "another stream";
}

HostStream stream_of(HostRun *run, Value *stream) {
  stream = stream ? without_casts(stream) : constant(run->graph, INT_TYPE, 0);
  if (is_constant(stream)) {
    bool is_per_thread = stream->number == PER_THREAD_STREAM ||
                         (!stream->number && run->rehearsal->has_stream_for_each_thread);
    return (HostStream){is_per_thread ? PER_THREAD_STREAM : LEGACY_STREAM,
                        is_per_thread ? STREAM_BLOCKING : STREAM_LEGACY,
                        is_per_thread ? "the thread's default stream" : "the default stream",
                        .is_default = !stream->number};
  }
  const char *name = words_for(run, stream);
  if (was_made(stream, MADE_BLOCKING_STREAM) || was_made(stream, MADE_NON_BLOCKING_STREAM))
    return (HostStream){FIRST_MADE_STREAM + stream->id,
                        stream->number == MADE_BLOCKING_STREAM ? STREAM_BLOCKING
                                                               : STREAM_NON_BLOCKING,
                        .name = name};
  if (was_made(stream, MADE_GIVEN_STREAM) || is_from_outside(stream))
    return (HostStream){OUTER_STREAM, run->given ? STREAM_NON_BLOCKING : STREAM_BLOCKING,
                        .name = name};
  return (HostStream){LEGACY_STREAM, STREAM_LEGACY, name, .is_murky = true};
}

static void follow(HostRun *run, OrderRecord record, bool is_sure) {
  follow_order(run->arena, &run->order, &record);
  if (is_sure)
    follow_order(run->arena, &run->sure_order, &record);
  size_t kept = 0;
  EACH (work, run->pending)
    if (!has_host_awaited(&run->order, (*work)->stream.id, (*work)->serial))
      run->pending.items[kept++] = *work;
  run->pending.count = kept;
}

void doubt(HostRun *run) {
  if (!run->scout && run->pending.count)
    follow(run, (OrderRecord){.kind = HOST_AWAITS_ALL}, false);
}

static void note_wait(HostRun *run, uint64_t waiter, PastWait wait) {
  wait.after = run->serial;
  *(PastWait *)(*map_slot(run->arena, &run->latest_waits, &waiter, sizeof waiter) =
                    NEW(run->arena, PastWait)) = wait;
}

void await_stream(HostRun *run, HostStream stream, Place place, bool is_sure) {
  run->has_used_default |= stream.is_default && is_sure;
  note_wait(run, 0, (PastWait){place, WAIT_ELSEWHERE, .recorded_after = run->serial});
  follow(run,
         (OrderRecord){stream.is_murky ? HOST_AWAITS_ALL : HOST_AWAITS_STREAM, stream.kind,
                       .stream = stream.id},
         is_sure);
}

// PyTorch's events are objects, which their addresses tell apart.
static bool is_murky_event(const Value *event) {
  while (is_address_step(event) && event->operands[1]->op <= OP_NAME)
    event = event->operands[0];
  return event->op != OP_ALLOCATION && event->op != OP_LOCAL && !is_from_outside(event);
}

static void use_event(HostRun *run, const ModelUse *use, OrderKind kind, Value *event) {
  Value *named = field_of_use(run, use, KEY_STREAM);
  bool takes_current = !named && use->model->slots[KEY_STREAM].kind == SLOT_POINTEE;
  HostStream stream = stream_of(run, takes_current ? run->current : named);
  Object *object = object_of(run, event);
  run->has_used_default |= stream.is_default && kind != HOST_AWAITS_EVENT;
  if (is_murky_event(event) || stream.is_murky) {
    follow(run, (OrderRecord){.kind = HOST_AWAITS_ALL}, true);
    return;
  }
  if (kind == STREAM_RECORDS_EVENT)
    object->recorded_after = run->serial + 1;
  else
    note_wait(run, kind == HOST_AWAITS_EVENT ? 0 : stream.id,
              (PastWait){use->place, object->recorded_after ? WAIT_ELSEWHERE : WAIT_UNRECORDED,
                         .recorded_after = object->recorded_after - 1});
  follow(run, (OrderRecord){kind, stream.kind, stream.id, .event = event->id + 1}, true);
}

static bool is_used(const Value *instruction, const Graph *body) {
  EACH (value, body->values)
    EACH_OPERAND (operand, *value)
      if (*operand == instruction)
        return true;
  return false;
}

// A query is taken to succeed, which orders nothing unless the program looks at the answer.
static void use_wait(HostRun *run, const ModelUse *use) {
  Value *event = field_of_use(run, use, KEY_EVENT), *stream = field_of_use(run, use, KEY_STREAM);
  Effect effect = use->model->effect;
  run->waits++;
  if (use->model->slots[KEY_WORK].kind && !is_used(use->source, use->place.frame->function->body))
    return;
  if (event)
    use_event(run, use,
              effect == EFFECT_RECORD        ? STREAM_RECORDS_EVENT
              : effect == EFFECT_STREAM_WAIT ? STREAM_AWAITS_EVENT
                                             : HOST_AWAITS_EVENT,
              without_casts(event));
  else
    await_stream(run, stream ? stream_of(run, stream) : (HostStream){.is_murky = true}, use->place,
                 true);
}

static Value *create_stream(HostRun *run, const ModelUse *use) {
  const Value *flags = field_of_use(run, use, KEY_FLAGS);
  run->has_own_streams = true;
  return made_value(
      run, flags && is_number(flags, 1) ? MADE_NON_BLOCKING_STREAM : MADE_BLOCKING_STREAM, NULL);
}

static Value *current_stream(HostRun *run) {
  if (!run->current)
    run->current = made_value(run, MADE_GIVEN_STREAM, "");
  return run->current;
}

static Value *set_current_stream(HostRun *run, const ModelUse *use) {
  Value *earlier = current_stream(run), *stream = field_of_use(run, use, KEY_STREAM);
  run->current = stream ? stream : unknown_value(run, POINTER_TYPE);
  return earlier;
}

static Value *bind_stream(HostRun *run, const ModelUse *use) {
  Value *handle = field_of_use(run, use, KEY_HANDLE), *stream = field_of_use(run, use, KEY_STREAM);
  Value *bound = handle ? handle : made_value(run, MADE_UNKNOWN, NULL);
  object_of(run, bound)->stream = stream ? stream : constant(run->graph, INT_TYPE, 0);
  return handle ? constant(run->graph, INT_TYPE, 0) : bound;
}

// Captured work is judged among itself, and later as one operation of the graph's stream.
static Value *switch_capture(HostRun *run, bool begins) {
  Value *graph = made_value(run, MADE_UNKNOWN, NULL);
  doubt(run);
  object_of(run, graph)->captured = run->captured;
  run->captured = (WorkList){0};
  run->is_capturing = begins;
  return begins ? constant(run->graph, INT_TYPE, 0) : graph;
}

static void access_on_host(HostRun *run, const ModelUse *use) {
  for (int writes = 0; writes < 2; writes++) {
    Value *address = field_of_use(run, use, writes ? KEY_TO : KEY_FROM);
    if (address)
      note_touch(run, use->place, pointer_of_iterator(run, address),
                 field_of_use(run, use, KEY_SIZE), writes, false);
  }
  pass_over(run, use);
}

// The C library's calls return a status of 0, and PyTorch's default stream is 0 too.
Value *use_streams(HostRun *run, const ModelUse *use) {
  Value *result = constant(run->graph, INT_TYPE, 0);
  const char *suffix = strrchr(use->callee->name, '_');
  run->rehearsal->has_stream_for_each_thread |= suffix && !strncmp(suffix, "_pt", 3);
  // clang-format off
  switch (use->model->effect) {
  case EFFECT_CREATE_STREAM: result = create_stream(run, use); break;
  case EFFECT_CREATE_EVENT: result = made_value(run, MADE_EVENT, NULL); break;
  case EFFECT_CURRENT_STREAM: return current_stream(run);
  case EFFECT_SET_CURRENT_STREAM: result = set_current_stream(run, use); break;
  case EFFECT_BIND_STREAM: result = bind_stream(run, use); break;
  case EFFECT_BEGIN_CAPTURE: return switch_capture(run, true);
  case EFFECT_END_CAPTURE: result = switch_capture(run, false); break;
  case EFFECT_RECORD: case EFFECT_STREAM_WAIT: case EFFECT_HOST_WAIT: use_wait(run, use); break;
  case EFFECT_ALLOCATE_ON_HOST: return made_value(run, MADE_PAGEABLE, NULL);
  case EFFECT_HOST_ACCESS: access_on_host(run, use); return unknown_value(run, use->source->type);
  case EFFECT_SUCCEED: pass_over(run, use); break;
  case EFFECT_MAY_WAIT:
    // clang-format on
    doubt(run);
    pass_over(run, use);
    return use->model->slots[KEY_VALUE].kind ? result : unknown_value(run, use->source->type);
  default:
    result = enqueue_call(run, use);
  }
  return deliver(run, use, result);
}
