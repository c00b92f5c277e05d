// Frames. Parameters and local variables lie in each lane's stack.
#include "verifier/sim/machine/machine.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_CALL = 4096, LARGEST_STACK = 512 << 10 };

CallFrame *enter_frame(Warp *warp, const Code *code, CallFrame *caller, Lanes lanes) {
  CallFrame *frame = zeroed(sizeof(CallFrame) + code->register_count * sizeof(Row));
  *frame = (CallFrame){code, caller, .lanes = lanes};
  if (caller) {
    frame->base = caller->base + caller->code->frame_size;
    frame->depth = caller->depth + 1;
  }
  uint32_t needed = frame->base + code->frame_size;
  if (needed > warp->stack_size) {
    uint32_t size = caller ? 2 * needed : needed;
    char *stacks = zeroed((size_t)size * WARP_SIZE);
    for (size_t lane = 0; warp->stacks && lane < WARP_SIZE; lane++)
      memcpy(stacks + lane * size, warp->stacks + lane * warp->stack_size, warp->stack_size);
    free(warp->stacks);
    warp->stacks = stacks;
    warp->stack_size = size;
  }
  return frame;
}

static CallFrame *leave_frame(CallFrame *frame, Lanes lanes) {
  CallFrame *caller = frame->caller;
  frame->lanes &= ~lanes;
  if (!frame->lanes)
    free(frame);
  return caller;
}

void abandon_frames(CallFrame *frame, Lanes lanes) {
  while (frame)
    frame = leave_frame(frame, lanes);
}

void *place_of(const Warp *warp, const CallFrame *frame, Passed passed, unsigned lane) {
  return passed.size ? warp->stacks + (size_t)lane * warp->stack_size + frame->base + passed.offset
                     : (char *)&row_of(frame, passed.slot)[lane];
}

static void pass(const Step *step, const CallFrame *from, PassedList sources, const CallFrame *to,
                 PassedList targets) {
  for (size_t i = 0; i < sources.count && i < targets.count; i++) {
    Passed source = sources.items[i], target = targets.items[i];
    size_t size =
        size_passed(source) < size_passed(target) ? size_passed(source) : size_passed(target);
    EACH_LANE (lane, step->lanes)
      memcpy(place_of(step->warp, to, target, lane), place_of(step->warp, from, source, lane),
             size);
  }
}

// Lanes that call through different pointers go one function at a time.
static const PtxFunction *choose_callee(Step *step, LanePath **path) {
  const PtxModule *ptx = &step->warp->block->grid->launch->plan->ptx;
  const uint64_t *pointers = row_of(step->frame, step->op->in[0]);
  unsigned first = (unsigned)__builtin_ctz(step->lanes);
  EACH_LANE (lane, step->lanes)
    if (pointers[lane] != pointers[first])
      step->lanes &= ~(1U << lane);
  uint64_t index = pointers[first] - address_in(IN_FUNCTIONS, 0);
  if (index >= ptx->functions.count || ptx->functions.items[index].is_kernel) {
    stop_with_fault(step, first, STATUS_ILLEGAL_ADDRESS, "calls through a pointer to no function");
    return NULL;
  }
  if (step->lanes != (*path)->lanes)
    expect_join(step->warp, *path, (*path)->pc + 1);
  *path = split_off(step->warp, *path, step->lanes);
  return &ptx->functions.items[index];
}

void run_call(const Step *whole, LanePath *path) {
  Step step = *whole;
  Machine *machine = step.machine;
  const PtxFunction *callee = step.op->callee ? step.op->callee : choose_callee(&step, &path);
  if (!callee)
    return;
  path->pc++;
  if (!callee->has_body) {
    log_arrival(&step);
    machine->has_unrepeatable_effect = true;
    if (!run_library_call(&step, callee->name))
      stop_for_lack(machine,
                    arena_printf(machine->arena, "the device function '%s'", callee->name));
    return;
  }
  const Code *code = code_of(machine->arena, step.warp->block->grid->executable, callee);
  if (step.frame->depth == DEEPEST_CALL || step.frame->base > LARGEST_STACK) {
    stop_with_fault(&step, (unsigned)__builtin_ctz(step.lanes), STATUS_ILLEGAL_ADDRESS,
                    "overflows its stack");
    return;
  }
  path->frame = enter_frame(step.warp, code, step.frame, step.lanes);
  path->frame->call = step.op;
  path->pc = 0;
  pass(&step, step.frame, step.op->arguments, path->frame, code->parameters);
}

void run_leave(const Step *step, LanePath *path) {
  CallFrame *frame = step->frame, *caller = frame->caller;
  pass(step, frame, frame->code->results, caller, frame->call->results);
  path->pc = (uint32_t)(frame->call - caller->code->ops.items) + 1;
  path->frame = leave_frame(frame, step->lanes);
}
