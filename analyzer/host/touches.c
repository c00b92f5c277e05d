// The bytes that work touches. A kernel's are sampled: a few of its threads are run, with the
// launch's own arguments.
#include "analyzer/host/rehearsal.h"

#include <string.h>

enum { STEPS_OF_A_SCOUT = 6000, MOST_TOUCHES = 96, INNER_THREAD = 3 };
typedef enum { SCOUT_FIRST, SCOUT_INNER, SCOUT_LAST, SCOUTS } ScoutKind;

bool is_pinned(HostRun *run, const Value *root) {
  return was_made(root, MADE_PINNED) ||
         (root->op == OP_GLOBAL && root->variable->space == SPACE_MAPPED) ||
         object_of(run, root)->is_registered;
}

bool is_pageable(HostRun *run, const Value *root) {
  return (root->op == OP_LOCAL || root->op == OP_NAME || was_made(root, MADE_PAGEABLE) ||
          (root->op == OP_GLOBAL && root->variable->space == SPACE_HOST)) &&
         !is_pinned(run, root);
}

static bool rests_on_data(const Value *value, unsigned first_id, unsigned depth) {
  enum { DEEPEST = 6 };
  if (value->id < first_id || is_constant(value))
    return false;
  bool found = !is_pure(value) || depth == DEEPEST;
  EACH_OPERAND (operand, value)
    found = found || rests_on_data(*operand, first_id, depth + 1);
  return found;
}

Touch touch_at(HostRun *run, Value *address, Value *length, bool writes) {
  Touch touch = {.writes = writes};
  for (address = without_casts(address); is_address_step(address);
       address = without_casts(address->operands[0])) {
    if (address->op == OP_FIELD && address->layout)
      add_multiple(&touch.start, constant(run->graph, INDEX_TYPE, address->layout->offset), 1);
    else if (address->op != OP_FIELD && address->number)
      add_multiple(&touch.start, address->operands[1], address->number);
    else
      touch.start.is_lost |= !is_number(address->operands[1], 0);
  }
  touch.root = address;
  for (unsigned i = touch.start.count; run->scout && i--;) {
    if (rests_on_data(touch.start.terms[i].symbol, run->scout->first_value, 0)) {
      touch.is_scattered = true;
      touch.start.terms[i] = touch.start.terms[--touch.start.count];
    }
  }
  add_multiple(&touch.length,
               length && !is_number(length, 0) ? length : constant(run->graph, INDEX_TYPE, 1), 1);
  return touch;
}

static bool starts_within(const Touch *inner, const Touch *outer) {
  Sum distance = difference(inner->start, &outer->start),
      rest = difference(outer->length, &distance);
  return is_zero(&distance) || (is_at_least(&distance, 0) && is_at_least(&rest, 1));
}

static bool covers_scattered(HostRun *run, const Touch *other, const Touch *scattered) {
  const Value *size = object_of(run, other->root)->size;
  Sum rest = {0}, distance = difference(scattered->start, &other->start);
  if (!size || !other->is_range)
    return !other->is_scattered && is_zero(&distance);
  add_multiple(&rest, size, 1);
  rest = difference(other->length, &rest);
  return is_zero(&other->start) && is_at_least(&rest, 0);
}

bool touches_collide(HostRun *run, const Touch *one, const Touch *other) {
  if (one->root != other->root || one->root->op == OP_UNDEFINED || is_constant(one->root) ||
      !(one->writes || other->writes) || (one->is_atomic && other->is_atomic))
    return false;
  if (one->is_whole || other->is_whole)
    return true;
  if (one->is_scattered || other->is_scattered)
    return one->is_scattered ? covers_scattered(run, other, one)
                             : covers_scattered(run, one, other);
  return starts_within(one, other) || starts_within(other, one);
}

void note_touch(HostRun *run, Place place, Value *address, Value *length, bool writes,
                bool is_strong) {
  Touch touch = touch_at(run, address, length, writes);
  const Value *root = touch.root;
  touch.is_atomic = is_strong;
  if (!run->scout) {
    if (!is_strong && is_pinned(run, root))
      judge_host_touch(run, place, &touch, false);
    return;
  }
  Touches *touches = &run->scout->work->touches;
  bool is_beyond_doubt = !run->scout->is_last || !run->scout->has_guessed;
  if (!is_pageable(run, root) &&
      !(root->op == OP_GLOBAL && root->variable->space == SPACE_SHARED) && is_beyond_doubt &&
      touches->count < (size_t)MOST_TOUCHES * (run->scout->number + 1))
    PUSH(run->arena, *touches, touch);
}

// False if the launch has no such thread, or may not.
static bool place_scout(HostRun *run, Scout *scout, ScoutKind kind) {
  Graph *graph = run->graph;
  for (unsigned i = 0; i < 2 * AXES; i++) {
    unsigned is_block = i / AXES, axis = i % AXES;
    Value *size = scout->work->sizes[is_block][axis];
    if (!size)
      return kind == SCOUT_FIRST;
    if (kind == SCOUT_LAST && !is_constant(size))
      return false;
    bool is_inner = kind == SCOUT_INNER && is_block &&
                    (is_constant(size) ? size->number > INNER_THREAD : !axis);
    scout->specials[(is_block ? SPECIAL_BLOCK_SIZE : SPECIAL_GRID_SIZE) + axis] = size;
    scout->specials[(is_block ? SPECIAL_THREAD_INDEX : SPECIAL_BLOCK_INDEX) + axis] =
        constant(graph, UNSIGNED_TYPE,
                 kind == SCOUT_LAST ? size->number - 1 : (int64_t)is_inner * INNER_THREAD);
  }
  return true;
}

static void send_scouts(HostRun *run, Enqueued *work, Function *code) {
  HostRun host = *run;
  for (ScoutKind kind = 0; kind < SCOUTS && host.steps_left; kind++) {
    Scout scout = {work, .first_value = (unsigned)run->graph->values.count, .number = kind,
                   .is_last = kind == SCOUT_LAST};
    if (!place_scout(run, &scout, kind))
      continue;
    run->scout = &scout;
    run->steps_left = STEPS_OF_A_SCOUT;
    run->decisions = (Map){0};
    run->is_over = false;
    run->depth = 0;
    run_function(run, NULL, NULL, code, work->arguments);
    size_t spent = (STEPS_OF_A_SCOUT - run->steps_left) / 4;
    host.steps_left -= spent < host.steps_left ? spent : host.steps_left;
  }
  run->scout = NULL;
  run->steps_left = host.steps_left;
  run->decisions = host.decisions;
  run->is_over = host.is_over;
  run->depth = host.depth;
}

// Of a kernel in another file, what it does with each pointer is known at best.
static void touch_arguments(HostRun *run, Enqueued *work, const Function *kernel) {
  const ForeignKernel *known = NULL;
  EACH (each, run->rehearsal->request->foreign_kernels)
    known = strcmp(each->link_name, kernel->link_name) ? known : each;
  for (unsigned i = 0; known && i < work->arguments.count && i < 32; i++) {
    Touch touch = touch_at(run, work->arguments.items[i], NULL, known->writes >> i & 1);
    if ((known->reads | known->writes) >> i & 1)
      PUSH(run->arena, work->touches, touch);
  }
}

// Code that waits through memory may be ordered by that, and is taken to touch nothing.
Touches touches_of(HostRun *run, Enqueued *work) {
  Function *code = work->code;
  WorkList parts = work->parts;
  work->code = NULL;
  work->parts.count = 0;
  EACH (part, parts) {
    Touches touches = touches_of(run, *part);
    EACH (touch, touches)
      if (work->touches.count < (size_t)MOST_TOUCHES * SCOUTS)
        PUSH(run->arena, work->touches, *touch);
  }
  if (!code)
    return work->touches;
  const Outline *outline = outline_of(run->rehearsal, code);
  if (code->is_kernel && !code->has_body) {
    if (!lists_text(run->rehearsal->hazards->wanted_kernels, code->link_name))
      PUSH(run->rehearsal->arena, run->rehearsal->hazards->wanted_kernels, code->link_name);
    touch_arguments(run, work, code);
  } else if (code->body && !code->body->is_irreducible && !outline->polls &&
             (code->is_kernel || !outline->waits)) {
    send_scouts(run, work, code);
  }
  return work->touches;
}
