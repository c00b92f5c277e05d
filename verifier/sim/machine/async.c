// Runs asynchronous instructions, and the waits for them.
#include "verifier/sim/machine/machine.h"

AsyncInputs async_inputs_of(const Step *step, unsigned lane) {
  const PtxInstruction *instruction = &step->op->statement->instruction;
  AsyncInputs inputs = {0};
  for (size_t i = 0; i < step->op->more_in.count && i < COUNT_OF(inputs.of); i++)
    inputs.of[i] = row_of(step->frame, step->op->more_in.items[i])[lane];
  for (PtxPart part = PTX_BYTES; part <= PTX_FILLED; part++)
    if (part != PTX_LEFT_MATRIX && part != PTX_RIGHT_MATRIX && instruction->async != PTX_TEST)
      inputs.of[part] = (uint32_t)inputs.of[part];
  inputs.of[PTX_RECEIVERS] = (uint16_t)inputs.of[PTX_RECEIVERS];
  for (PtxPart part = PTX_TO; part <= PTX_FROM && ptx_moves_data(instruction->async); part++)
    if (ptx_part(instruction, part) && ptx_space_of_part(instruction, part) == PTX_SPACE_SHARED)
      inputs.of[part] = address_in(IN_SHARED, inputs.of[part]);
  inputs.of[PTX_ON_MBARRIER] = address_in(IN_SHARED, inputs.of[PTX_ON_MBARRIER]);
  return inputs;
}

// The four warps make one product.
static bool awaits_sibling(const Step *step) {
  const Warp *own = step->warp;
  unsigned first = own->index / WARPS_OF_A_GROUP * WARPS_OF_A_GROUP;
  for (unsigned i = first; i < first + WARPS_OF_A_GROUP && i < own->block->warp_count; i++)
    if (own->block->warps[i].alive &&
        own->block->warps[i].commits[PTX_WARPGROUP_QUEUE][0] +
                row_of(step->frame, step->op->more_in.items[PTX_NUMBER])[0] <
            own->commits[PTX_WARPGROUP_QUEUE][0])
      return true;
  return false;
}

static void run_in_lane(const Step *step, unsigned lane) {
  const PtxInstruction *instruction = &step->op->statement->instruction;
  AsyncInputs inputs = async_inputs_of(step, lane);
  if (instruction->async >= PTX_TRACK && instruction->async <= PTX_TEST)
    run_mbarrier(step, lane, &inputs);
  else if (instruction->async < PTX_PRODUCT)
    issue_copy(step, lane, &inputs);
  else
    log_async(step, lane, &inputs);
  step->warp->commits[instruction->queue][lane] += instruction->async == PTX_COMMIT;
}

bool run_async(const Step *step) {
  const PtxInstruction *instruction = &step->op->statement->instruction;
  PtxAsync async = instruction->async;
  if ((async == PTX_AWAIT_GRID && predecessor_of(step->machine, step->warp->block->grid)) ||
      (async == PTX_AWAIT_GROUPS && instruction->queue == PTX_WARPGROUP_QUEUE &&
       awaits_sibling(step)))
    return false;
  step->warp->has_triggered |= async == PTX_TRIGGER;
  if (async == PTX_TENSOR_MEMORY || async == PTX_PRODUCT)
    step->machine->tensor_memory = step->op->statement;
  const PtxOperand *spared = ptx_part(instruction, PTX_NUMBER);
  if (async == PTX_AWAIT_GROUPS || async == PTX_TRACK)
    land_copies(step,
                instruction->queue == PTX_BULK_READ_QUEUE ? PTX_BULK_QUEUE : instruction->queue,
                spared ? (uint32_t)spared->value : ALL_GROUPS);
  if (async == PTX_AWAIT_GROUPS && instruction->queue == PTX_WARPGROUP_QUEUE && spared)
    await_sums(step, (uint32_t)spared->value);
  EACH_LANE (lane, step->lanes)
    if (!step->machine->has_stopped)
      run_in_lane(step, lane);
  return true;
}
