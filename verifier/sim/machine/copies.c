// With an even seed a copy lands at once. With an odd one it lands at the wait that covers it, or,
// if it completes on an mbarrier, in its warp's next turn.
#include "verifier/sim/machine/machine.h"

#include <string.h>

static void put_bytes(char *to, const char *from, unsigned size, const SimOp *update) {
  unsigned width = update ? update->type.bits / 8U << update->type.is_pair : size;
  for (unsigned at = 0; update && at + width <= size; at += width) {
    uint64_t in[MOST_INPUTS] = {0};
    memcpy(&in[0], to + at, width);
    memcpy(&in[1], from + at, width);
    in[0] = update->scalar(update, in);
    memcpy(to + at, &in[0], width);
  }
  if (!update)
    memmove(to, from, size);
}

void move_bytes(const Step *step, unsigned lane, uint64_t to, uint64_t from, unsigned size,
                const SimOp *update) {
  char *target = bytes_at(step, lane, to, size);
  const char *source = bytes_at(step, lane, from, size);
  if (target && source)
    put_bytes(target, source, size, update);
}

static void move_few_bytes(const Step *step, unsigned lane, const uint64_t *of) {
  unsigned size = (unsigned)of[PTX_BYTES];
  if (!ptx_part(&step->op->statement->instruction, PTX_FILLED) || of[PTX_FILLED] >= size) {
    move_bytes(step, lane, of[PTX_TO], of[PTX_FROM], size, NULL);
    return;
  }
  char *target = bytes_at(step, lane, of[PTX_TO], size);
  if (target)
    memset(target, 0, size);
  for (unsigned at = 0; target && at < of[PTX_FILLED]; at++)
    move_bytes(step, lane, of[PTX_TO] + at, of[PTX_FROM] + at, 1, NULL);
}

static void store_remotely(const Step *step, unsigned lane, const uint64_t *of) {
  const SimOp *op = step->op;
  size_t size = op->type.bits / 8U;
  char *target = bytes_at(step, lane, of[PTX_TO], (unsigned)of[PTX_BYTES]);
  for (size_t i = 0; target && i < op->more_in.count - PTX_PARTS; i++)
    put_bytes(target + i * size, (const char *)&of[PTX_PARTS + i], (unsigned)size,
              op->scalar ? op : NULL);
}

static void land_in(const Step *step, unsigned lane, const AsyncInputs *inputs, uint64_t to,
                    uint64_t mbarrier) {
  const PtxInstruction *copy = &step->op->statement->instruction;
  const uint64_t *of = inputs->of;
  if (copy->async == PTX_COPY)
    move_few_bytes(step, lane, of);
  else if (copy->async == PTX_REMOTE_STORE)
    store_remotely(step, lane, of);
  else if (copy->async == PTX_TENSOR_COPY && of[PTX_BYTES])
    move_box(step, lane, inputs, to ? to : of[PTX_FROM]);
  for (uint64_t at = 0;
       copy->async == PTX_BULK_COPY && at < of[PTX_BYTES] && !step->machine->has_stopped;
       at += PIECE_SIZE)
    move_bytes(step, lane, to + at, of[PTX_FROM] + at, PIECE_SIZE,
               step->op->scalar ? step->op : NULL);
  if (copy->queue == PTX_MBARRIER_QUEUE)
    deliver_bytes(step, lane, mbarrier, (uint32_t)of[PTX_BYTES]);
}

static void land(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  const uint64_t *of = inputs->of;
  if (!of[PTX_RECEIVERS])
    land_in(step, lane, inputs, of[PTX_TO], of[PTX_ON_MBARRIER]);
  EACH_LANE (rank, (Lanes)of[PTX_RECEIVERS])
    land_in(step, lane, inputs, address_in_block(of[PTX_TO], rank),
            address_in_block(of[PTX_ON_MBARRIER], rank));
  step->machine->changes++;
  restart_survey(step->machine);
}

// The judge is told of no copy that leaves shared memory.
static bool fits(const Step *step, unsigned lane, const uint64_t *of) {
  uint64_t shared = window_of(of[PTX_TO]) == IN_SHARED ? of[PTX_TO] : of[PTX_FROM];
  bool is_valid = bytes_at(step, lane, shared + of[PTX_BYTES] - (of[PTX_BYTES] > 0), 1);
  EACH_LANE (rank, (Lanes)of[PTX_RECEIVERS])
    is_valid = is_valid && bytes_at(step, lane, address_in_block(shared, rank), 1);
  return is_valid;
}

void issue_copy(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  const PtxInstruction *instruction = &step->op->statement->instruction;
  Warp *warp = step->warp;
  PendingCopy copy = {step->op, lane, warp->commits[instruction->queue][lane], *inputs};
  const TensorMap *map = instruction->async == PTX_TENSOR_COPY && !step->machine->memory.made_up
                             ? tensor_map_of(step, lane, inputs)
                             : NULL;
  if (map || instruction->async == PTX_REMOTE_STORE)
    copy.inputs.of[PTX_BYTES] = map ? size_of_box(map) : ptx_access_size(instruction);
  if (step->machine->has_stopped || !fits(step, lane, copy.inputs.of))
    return;
  if (map)
    log_box(step, lane, map, inputs);
  log_async(step, lane, &copy.inputs);
  if (step->machine->seed % 2)
    PUSH(&warp->block->arena, warp->copies, copy);
  else
    land(step, lane, &copy.inputs);
}

void land_copies(const Step *step, PtxQueue queue, uint32_t spared) {
  Warp *warp = step->warp;
  size_t kept = 0;
  EACH (copy, warp->copies) {
    if (step->lanes >> copy->lane & 1 && copy->op->statement->instruction.queue == queue &&
        (spared == ALL_GROUPS || copy->group + spared < warp->commits[queue][copy->lane]))
      land(&(Step){step->machine, warp, .op = copy->op}, copy->lane, &copy->inputs);
    else
      warp->copies.items[kept++] = *copy;
  }
  warp->copies.count = kept;
}
