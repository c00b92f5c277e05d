// A rehearsal runs one path of a host function on the lowered IR, with symbols for what is not
// known. Unlike an expansion it takes each turn of a loop, and keeps what the heap holds.
#ifndef CUDALINT_HOST_REHEARSAL_H
#define CUDALINT_HOST_REHEARSAL_H

#include "analyzer/host/hazards.h"
#include "analyzer/host/sums.h"
#include "analyzer/ir/models.h"
#include "common/order/streams.h"

// Of what the caller has put on the stream that it gives.
enum { CALLERS_SERIAL = 1 };

// What a function or a block holds, with all that it calls.
typedef struct {
  unsigned size, work, waits;
  bool overlaps;      // It may let work overlap: it names a stream, or pins memory.
  bool polls;         // It may wait through memory.
  bool asks;          // For the framework's current stream.
  bool is_untraveled; // It has work that no run of this root has come to.
} Outline;

// The `number` of an OP_ALLOCATION, which stands for one object that the program made.
typedef enum {
  MADE_UNKNOWN,
  MADE_PAGEABLE,
  MADE_PINNED,
  MADE_ON_DEVICE,
  MADE_IN_POOL,
  MADE_EVENT,
  MADE_BLOCKING_STREAM,
  MADE_NON_BLOCKING_STREAM,
  MADE_GIVEN_STREAM,
} Made;

// What the runs of one file share.
typedef struct {
  Arena *arena, *scratch;
  const RehearsalRequest *request;
  struct Hazards *hazards;
  Map outlines, models;
  Map homes; // By variable or field: the Made that it is always given.
  Functions reached;
  bool has_stream_for_each_thread;
  Map bindings; // For a handle's home, the read of the one global stream that it is ever given.
  Map entered;  // The functions that some run has come to.
  bool has_left_work; // The latest run passed by a branch with work that no run has come to.
  size_t steps_left;
} Rehearsal;

typedef struct {
  Value *root;
  Sum start, length;
  bool writes, is_atomic;
  bool is_whole;     // The allocation itself is made or freed.
  bool is_range;     // It has the length of a copy or a fill, and is no sample.
  bool is_scattered; // Data decides where it lies, from `start` on.
} Touch;
typedef VEC(Touch) Touches;

typedef struct {
  uint64_t id;
  StreamKind kind;
  const char *name;
  bool is_default;
  bool is_murky; // It may be any other.
} HostStream;

typedef struct Enqueued Enqueued;
typedef VEC(Enqueued *) WorkList;
struct Enqueued {
  Place place;
  const char *what;
  HostStream stream;
  uint32_t serial;
  Touches touches;
  // Code whose touches are found on demand.
  Function *code;
  Values arguments;
  Value *sizes[2][AXES]; // Of the grid, and of a block.
  WorkList parts;        // Of a graph.
  uint64_t instance;
  bool frees, is_upload, seems_blocking, can_name_stream;
  bool is_call_of_handle; // Its stream is no argument of its own.
  bool is_reported;
};

// What is known of a variable, an allocation or a handle.
typedef struct {
  Value *contents;
  Value *size;
  Value *stream;     // That a library's handle is bound to.
  Value *stands_for; // The object that an unknown from a known home is.
  bool is_registered;
  uint32_t recorded_after; // For an event: 1 more than the serial of the latest work by then.
  WorkList captured;       // Of a graph.
} Object;

typedef struct {
  Place place;
  WaitFault fault;
  uint32_t after, recorded_after; // Serials.
} PastWait;

// The thread that stands for a kernel.
typedef struct {
  Enqueued *work;
  Value *specials[SPECIAL_COUNT];
  unsigned first_value, number;
  bool is_last, has_guessed;
} Scout;

typedef struct {
  Rehearsal *rehearsal;
  Arena *arena;
  Graph *graph;
  Function *root;
  Map objects, decisions, latest_waits;
  Map *traveled; // The blocks that this root's runs have entered.
  unsigned locals, depth, waits;
  size_t steps_left;
  bool is_over;
  Scout *scout; // NULL on the host.

  // The first also takes every doubt for a wait. The second has only the waits that were seen.
  StreamOrder order, sure_order;
  uint32_t serial;
  WorkList pending, on_default, captured;
  bool is_capturing;
  Value *given, *current;                 // Streams.
  bool has_own_streams, has_used_default; // The second: to record or to wait.
  size_t first_hazard;
  Value *early_read; // What the latest hazard read, if that is the host's read of pinned memory.
  size_t hazards_before_it;
} HostRun;

typedef struct {
  const Frame *frame;
  Value *const *arguments;
  unsigned argument_count, first_local;
  Value **results;
} HostFrame;

// A call or a primitive that has a model, with the values of its operands.
typedef struct {
  const Model *model;
  const Value *source;
  Function *callee; // NULL for a primitive.
  Value **operands;
  unsigned count;
  Place place;
} ModelUse;

// outlines.c
// NULL unless the function's model is one of those for the host.
const Model *host_model(Rehearsal *rehearsal, Function *function);
const Outline *outline_of(Rehearsal *rehearsal, Function *function);
// Of the blocks that only this side of the branch leads to.
Outline outline_of_side(HostRun *run, const Graph *body, const Block *branch, unsigned side);
Made made_at_home(const Rehearsal *rehearsal, const Value *address);
// The variable that holds the stream of the handle which this call is given; NULL if not known.
const Value *stream_bound_at_home(const Rehearsal *rehearsal, const Value *call,
                                  const Model *model);

// store.c
Object *object_of(HostRun *run, const Value *value);
Value *unknown_value(HostRun *run, Type type);
Value *made_value(HostRun *run, Made kind, const char *name);
bool was_made(const Value *value, Made kind);
// Whether it rests only on what was there when the run began.
bool is_from_outside(const Value *value);
Value *value_in(HostRun *run, const HostFrame *call, const Value *value);
Value *read_at(HostRun *run, Value *address);
void write_at(HostRun *run, Value *address, Value *value);
Value *load_at(HostRun *run, Value *address, Type type);
void forget_pointee(HostRun *run, Value *pointer);
const char *written_name(HostRun *run, const Value *value);

// paths.c
Value *run_function(HostRun *run, const Frame *caller, const Span *called_at, Function *function,
                    Values arguments);

// calls.c
Value *run_instruction(HostRun *run, const HostFrame *call, const Value *source);
// For a call that is not followed: forgets what it may write.
void pass_over(HostRun *run, const ModelUse *use);
// NULL if the model has no such field.
Value *field_of_use(HostRun *run, const ModelUse *use, Key key);
// Stores the value where the model says, and gives what the call returns.
Value *deliver(HostRun *run, const ModelUse *use, Value *value);

// containers.c
Value *use_container(HostRun *run, const ModelUse *use);
Value *pointer_of_iterator(HostRun *run, Value *iterator);

// operations.c
Value *use_streams(HostRun *run, const ModelUse *use);
// Something that was not followed may have waited for any work.
void doubt(HostRun *run);
HostStream stream_of(HostRun *run, Value *stream);
void await_stream(HostRun *run, HostStream stream, Place place, bool is_sure);

// work.c
void enqueue_launch(HostRun *run, const ModelUse *use);
Value *enqueue_call(HostRun *run, const ModelUse *use);

// touches.c
bool is_pinned(HostRun *run, const Value *root);
bool is_pageable(HostRun *run, const Value *root);
// `length` may be NULL, for one byte.
Touch touch_at(HostRun *run, Value *address, Value *length, bool writes);
bool touches_collide(HostRun *run, const Touch *one, const Touch *other);
Touches touches_of(HostRun *run, Enqueued *work);
void note_touch(HostRun *run, Place place, Value *address, Value *length, bool writes,
                bool is_strong);

// judge.c
void submit(HostRun *run, Enqueued *work);
void judge_host_touch(HostRun *run, Place place, const Touch *touch, bool frees);
void judge_end(HostRun *run);

#endif
