// The registers that a wgmma writes hold nothing until a wait covers it (PTX ISA, wgmma.mma_async).
// nvcc is free to move arithmetic above that wait, so what is computed from such a register is
// followed, and is a fault only where it leaves the thread.
#include "verifier/sim/machine/machine.h"

struct PendingSum {
  const SimOp *product; // NULL if the row owes nothing to one.
  uint32_t group;
};

static PendingSum later_of(const Step *step, PendingSum known, RegisterSlot slot) {
  PendingSum sum = slot >= 0 ? step->frame->sums[slot] : known;
  return sum.product && sum.group >= step->warp->products.finished_groups &&
                 (!known.product || sum.group > known.group)
             ? sum
             : known;
}

static void mark_outputs(const Step *step, PendingSum sum) {
  for (unsigned i = 0; i < step->op->output_count; i++)
    step->frame->sums[step->op->out[i]] = sum;
  EACH (slot, step->op->more_out)
    step->frame->sums[*slot] = sum;
}

static void report_use(const Step *step, PendingSum sum) {
  Observation *run = step->machine->observation;
  const Warp *warp = step->warp;
  EACH (known, run->early_sums)
    if (known->product == sum.product->statement)
      return;
  PUSH(step->machine->arena, run->early_sums,
       (EarlySum){warp->block->grid->launch, sum.product->statement, step->op->statement,
                  warp->products.latest_wait, warp->index,
                  .is_committed = sum.group < warp->commits[PTX_WARPGROUP_QUEUE][0]});
}

static bool leaves_thread(const SimOp *op) {
  return op->kind == OP_ATOMIC || op->kind == OP_COLLECTIVE ||
         (op->kind == OP_STORE && !op->is_in_frame && op->window != IN_LOCAL);
}

void follow_sums(const Step *step) {
  const SimOp *op = step->op;
  if (!step->frame->sums || (op->matrix && op->statement->instruction.async))
    return;
  PendingSum sum = {0};
  for (unsigned i = 0; i < op->input_count; i++)
    sum = later_of(step, sum, op->in[i]);
  EACH (slot, op->more_in)
    sum = later_of(step, sum, *slot);
  if (sum.product && leaves_thread(op))
    report_use(step, sum);
  mark_outputs(step, op->kind == OP_COMPUTE ? sum : (PendingSum){0});
}

void issue_sums(const Step *step) {
  Warp *warp = step->warp;
  CallFrame *frame = step->frame;
  if (!step->machine->recorder || !step->op->watching.treatment)
    return;
  if (!frame->sums)
    frame->sums = NEW_ARRAY(&warp->block->arena, PendingSum, frame->code->register_count);
  warp->products.latest_group = warp->commits[PTX_WARPGROUP_QUEUE][0];
  warp->products.are_pending = true;
  mark_outputs(step, (PendingSum){step->op, warp->products.latest_group});
}

void await_sums(const Step *step, uint32_t spared) {
  Products *products = &step->warp->products;
  uint32_t committed = step->warp->commits[PTX_WARPGROUP_QUEUE][0];
  if (committed > spared && committed - spared > products->finished_groups)
    products->finished_groups = committed - spared;
  products->are_pending &= products->latest_group >= products->finished_groups;
  products->latest_wait = step->op->statement;
}
