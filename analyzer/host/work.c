// Launches, copies, fills, library calls, allocations and frees, as work in a stream. When a call
// returns follows the runtime's "API synchronization behavior".
#include "analyzer/host/rehearsal.h"

static Enqueued *new_work(HostRun *run, const ModelUse *use, const char *what, Value *stream) {
  Enqueued *work = NEW(run->arena, Enqueued);
  *work = (Enqueued){use->place, what, stream_of(run, stream),
                     .can_name_stream = !use->model->slots[KEY_BLOCKS].kind};
  return work;
}

static void add_touch(HostRun *run, Enqueued *work, Value *address, Value *length, bool writes) {
  if (!address || is_constant(address) || address->type.kind == TYPE_INTEGER)
    return;
  Touch touch = touch_at(run, address, length, writes);
  touch.is_range = length;
  // A pageable buffer is staged, or filled, before the call returns.
  if (!is_pageable(run, touch.root))
    PUSH(run->arena, work->touches, touch);
}

static Value *member(HostRun *run, Value *aggregate, const char *name) {
  return member_of(run->graph, aggregate, name_value(run->graph, name));
}

static void read_sizes(HostRun *run, const ModelUse *use, Value *config, Enqueued *work) {
  for (unsigned is_block = 0; is_block < 2; is_block++) {
    Value *whole = config ? member(run, config, is_block ? "blockDim" : "gridDim")
                          : field_of_use(run, use, is_block ? KEY_BLOCK : KEY_GRID);
    bool is_known = whole && whole->op == OP_AGGREGATE;
    for (unsigned axis = 0; axis < AXES; axis++)
      work->sizes[is_block][axis] =
          is_known ? member(run, whole, axis_names[axis]) : unknown_value(run, UNSIGNED_TYPE);
  }
}

static void read_arguments(HostRun *run, const ModelUse *use, Enqueued *work) {
  Slot rest = use->model->slots[KEY_REST];
  for (unsigned i = rest.number; rest.kind && i < use->count; i++)
    PUSH(run->arena, work->arguments, use->operands[i]);
  Value *list = field_of_use(run, use, KEY_ARGUMENTS);
  for (size_t i = 0; list && work->code && i < work->code->parameters.count; i++) {
    Value *index = constant(run->graph, INDEX_TYPE, (int64_t)i);
    Value *argument =
        read_at(run, read_at(run, indexed(run->graph, OP_OFFSET, list, index, sizeof(uint64_t))));
    PUSH(run->arena, work->arguments, argument);
  }
}

void enqueue_launch(HostRun *run, const ModelUse *use) {
  const Slot *slots = use->model->slots;
  if (slots[KEY_RESULT].kind)
    return;
  Value *config = field_of_use(run, use, KEY_CONFIG), *kernel = field_of_use(run, use, KEY_KERNEL);
  Value *stream = config ? member(run, config, slots[KEY_KIND].kind ? "hStream" : "stream")
                         : field_of_use(run, use, KEY_STREAM);
  Function *code = kernel && kernel->op == OP_FUNCTION ? kernel->function : NULL;
  Enqueued *work = new_work(
      run, use, code ? arena_printf(run->arena, "launch of '%s'", code->name) : "launch", stream);
  work->code = code;
  read_sizes(run, use, config, work);
  read_arguments(run, use, work);
  submit(run, work);
}

static bool may_be_on_host(HostRun *run, Value *address) {
  const Value *root = address_root(address);
  return !was_made(root, MADE_ON_DEVICE) && !was_made(root, MADE_IN_POOL) &&
         (root->op != OP_GLOBAL || is_pageable(run, root));
}

static void enqueue_copy(HostRun *run, const ModelUse *use, Value *stream) {
  Value *to = field_of_use(run, use, KEY_TO), *from = field_of_use(run, use, KEY_FROM),
        *size = field_of_use(run, use, KEY_SIZE), *offset = field_of_use(run, use, KEY_OFFSET),
        *stated = field_of_use(run, use, KEY_DIRECTION);
  if (!to || !from)
    return;
  CopyDirection direction =
      stated && is_constant(stated) && (uint64_t)stated->number <= COPY_DEVICE_TO_DEVICE
          ? (CopyDirection)stated->number
          : (CopyDirection)(2 * !may_be_on_host(run, from) + !may_be_on_host(run, to));
  Value **symbol = direction == COPY_DEVICE_TO_HOST ? &from : &to;
  *symbol = offset ? indexed(run->graph, OP_OFFSET, *symbol, offset, 1) : *symbol;
  Enqueued *work = new_work(run, use, "copy", stream);
  bool blocks = !work->can_name_stream, is_download = !(direction & COPY_HOST_TO_DEVICE);
  bool is_staged = direction == COPY_HOST_TO_DEVICE && is_pageable(run, address_root(from));
  work->seems_blocking = blocks;
  add_touch(run, work, from, size, false);
  work->is_upload = direction == COPY_HOST_TO_DEVICE && work->touches.count;
  add_touch(run, work, to, size, true);
  if (blocks && is_staged)
    await_stream(run, work->stream, use->place, true);
  submit(run, work);
  if (blocks && !is_staged && direction != COPY_DEVICE_TO_DEVICE)
    await_stream(run, work->stream, use->place, true);
  // In practice a download to pageable memory ends before the call does.
  else if (is_download && !is_pinned(run, address_root(to)))
    await_stream(run, work->stream, use->place, false);
  if (is_download)
    forget_pointee(run, to);
}

static void enqueue_fill(HostRun *run, const ModelUse *use, Value *stream) {
  Value *to = field_of_use(run, use, KEY_TO);
  Enqueued *work = new_work(run, use, to ? "fill" : "call", stream);
  work->seems_blocking = !work->can_name_stream;
  add_touch(run, work, to, field_of_use(run, use, KEY_SIZE), true);
  submit(run, work);
  if (to && work->seems_blocking && is_pinned(run, address_root(to)))
    await_stream(run, work->stream, use->place, true);
}

static void enqueue_callback(HostRun *run, const ModelUse *use, Value *stream, bool has_status) {
  Value *code = field_of_use(run, use, KEY_KERNEL), *data = field_of_use(run, use, KEY_VALUE);
  Enqueued *work = new_work(run, use, "host function", stream);
  work->code = code && data && code->op == OP_FUNCTION ? code->function : NULL;
  for (int i = 0; has_status && i < 2; i++)
    PUSH(run->arena, work->arguments, constant(run->graph, INT_TYPE, 0));
  PUSH(run->arena, work->arguments, data);
  submit(run, work);
}

// A C library's prototypes say what it reads and writes, unless the model does.
static void enqueue_library_call(HostRun *run, const ModelUse *use, Value *stream) {
  static const Key keys[] = {KEY_FROM, KEY_SECOND, KEY_TO, KEY_SCRATCH};
  Value *scratch = field_of_use(run, use, KEY_SCRATCH),
        *handle = field_of_use(run, use, KEY_HANDLE);
  if (handle) {
    stream = object_of(run, handle)->stream;
    const Value *variable = stream_bound_at_home(run->rehearsal, use->source, use->model);
    if (!stream)
      stream = variable ? load_at(run, pure_value(run->graph, variable), POINTER_TYPE)
                        : unknown_value(run, POINTER_TYPE);
  }
  Enqueued *work =
      new_work(run, use, arena_printf(run->arena, "call of '%s'", use->callee->name), stream);
  work->is_call_of_handle = handle;
  bool is_described = false;
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    is_described |= use->model->slots[keys[i]].kind;
    add_touch(run, work, field_of_use(run, use, keys[i]), NULL, i >= 2);
  }
  for (unsigned i = 0; !is_described && i < use->count && i < 63; i++)
    if (use->callee->buffer_parameters >> i & 1)
      add_touch(run, work, use->operands[i], NULL, !(use->source->read_only >> (i + 1) & 1));
  // With no scratch, CUB only says how much it needs.
  if (!scratch || !is_number(scratch, 0))
    submit(run, work);
  if (!work->can_name_stream)
    await_stream(run, work->stream, use->place, true);
  pass_over(run, use);
}

// Thrust's first argument may be a policy, whose model gives the stream that it was put on.
static Value *enqueue_algorithm(HostRun *run, const ModelUse *use) {
  bool has_policy = use->callee->takes_device_policy && use->count;
  if (!use->callee->takes_device_range && !has_policy)
    return unknown_value(run, use->source->type);
  Value *policy = has_policy ? read_at(run, use->operands[0]) : NULL;
  bool is_plain = !policy || use->operands[0]->op == OP_GLOBAL;
  ModelUse rest = *use;
  rest.operands += has_policy;
  rest.count -= has_policy;
  Enqueued *work = new_work(run, use, arena_printf(run->arena, "call of '%s'", use->callee->name),
                            is_plain ? NULL : policy);
  work->can_name_stream = work->is_call_of_handle = true;
  add_touch(run, work, field_of_use(run, &rest, KEY_FROM), NULL, false);
  add_touch(run, work, field_of_use(run, &rest, KEY_TO), NULL, true);
  submit(run, work);
  await_stream(run, work->stream, use->place, true);
  return unknown_value(run, use->source->type);
}

static void enqueue_lifetime(HostRun *run, const ModelUse *use, Value *memory, bool frees) {
  Enqueued *work =
      new_work(run, use, frees ? "free" : "allocation", field_of_use(run, use, KEY_STREAM));
  work->frees = frees;
  add_touch(run, work, memory, NULL, true);
  EACH (touch, work->touches)
    touch->is_whole = true;
  submit(run, work);
}

static Value *allocate_on_device(HostRun *run, const ModelUse *use) {
  bool is_ordered = use->model->slots[KEY_STREAM].kind;
  Value *memory = made_value(run, is_ordered ? MADE_IN_POOL : MADE_ON_DEVICE, NULL);
  object_of(run, memory)->size = field_of_use(run, use, KEY_SIZE);
  if (is_ordered)
    enqueue_lifetime(run, use, memory, false);
  return memory;
}

// In practice a free waits for the device, except that of a pool's memory.
static void free_memory(HostRun *run, const ModelUse *use) {
  Value *memory = field_of_use(run, use, KEY_ADDRESS);
  if (memory && use->model->slots[KEY_STREAM].kind) {
    enqueue_lifetime(run, use, memory, true);
  } else if (memory && was_made(memory, MADE_IN_POOL)) {
    judge_host_touch(run, use->place, &(Touch){memory, .writes = true, .is_whole = true}, true);
  } else {
    await_stream(run, (HostStream){.is_murky = true}, use->place, true);
  }
}

Value *enqueue_call(HostRun *run, const ModelUse *use) {
  Value *stream = field_of_use(run, use, KEY_STREAM);
  unsigned kind = use->model->slots[KEY_WORK].number;
  if (use->model->effect == EFFECT_ALLOCATE_ON_DEVICE)
    return allocate_on_device(run, use);
  if (kind == WORK_ALGORITHM)
    return enqueue_algorithm(run, use);
  if (use->model->slots[KEY_STREAM].kind && !stream)
    stream = unknown_value(run, POINTER_TYPE);
  if (use->model->effect == EFFECT_FREE) {
    free_memory(run, use);
  } else if (kind == WORK_COPY) {
    enqueue_copy(run, use, stream);
  } else if (kind == WORK_FILL) {
    enqueue_fill(run, use, stream);
  } else if (kind == WORK_HINT) {
    Enqueued *work = new_work(run, use, "call", stream);
    // No stream is wrong for it.
    work->can_name_stream = false;
    submit(run, work);
  } else if (kind == WORK_CALLBACK || kind == WORK_STATUS_CALLBACK) {
    enqueue_callback(run, use, stream, kind == WORK_STATUS_CALLBACK);
  } else if (kind == WORK_GRAPH && field_of_use(run, use, KEY_VALUE)) {
    Enqueued *work = new_work(run, use, "launch of a graph", stream);
    work->instance = field_of_use(run, use, KEY_VALUE)->id + 1;
    work->parts = object_of(run, field_of_use(run, use, KEY_VALUE))->captured;
    submit(run, work);
  } else {
    enqueue_library_call(run, use, stream);
  }
  return constant(run->graph, INT_TYPE, 0);
}
