#include "verifier/judge/async_events.h"

typedef struct {
  Recorder *recorder;
  Event event;
  const Probe *probe;
  const PtxInstruction *instruction;
  const AsyncValues *values;
} Issue;

static uint64_t value_or(const Issue *issue, PtxPart part, uint64_t otherwise) {
  return ptx_part(issue->instruction, part) ? issue->values->of[part] : otherwise;
}

static uint64_t in_block(uint64_t address, unsigned rank) {
  return SHARED_ADDRESS | (uint64_t)rank << RANK_SHIFT | (address & ((1U << RANK_SHIFT) - 1));
}

static void record_at(Issue issue, uint64_t address, uint64_t number) {
  issue.event.address = address;
  issue.event.number = (uint32_t)number;
  record_event(issue.recorder, &issue.event);
}

static void record_in_receivers(Issue issue, uint64_t address, uint64_t number) {
  uint64_t receivers = value_or(&issue, PTX_RECEIVERS, 0);
  if (!receivers || issue.probe->operation.action == ACTION_READ) {
    record_at(issue, address, number);
    return;
  }
  for (unsigned rank = 0; rank < LARGEST_CLUSTER; rank++) {
    issue.event.mbarrier = (uint32_t)in_block(issue.event.mbarrier, rank);
    if (receivers >> rank & 1)
      record_at(issue, in_block(address, rank), number);
  }
}

// Each warp reads a quarter of both matrices. The shape of a tcgen05 is not followed.
static void record_product(Issue issue) {
  const ProductShape *shape = &issue.probe->shape;
  unsigned quarter = issue.event.thread / WARP_SIZE % WARPS_OF_A_GROUP;
  unsigned rank = issue.event.block % issue.recorder->origins.items[issue.event.grid].cluster_size;
  for (unsigned side = 0; side < 2; side++) {
    PtxPart part = side ? PTX_RIGHT_MATRIX : PTX_LEFT_MATRIX;
    uint64_t descriptor = issue.values->of[part];
    unsigned share = (side ? shape->n : shape->m) * PIECES_OF_A_ROW / WARPS_OF_A_GROUP;
    if (!ptx_part(issue.instruction, part))
      continue;
    if (!share)
      record_at(issue, in_block(address_of_piece((uint16_t)descriptor, false, 0), rank),
                PIECE_SIZE);
    for (unsigned piece = quarter * share; piece < (quarter + 1) * share; piece++)
      record_at(issue,
                in_block(address_of_piece(descriptor, shape->is_transposed[side], piece), rank),
                PIECE_SIZE);
  }
}

static void record_side(Issue issue) {
  const Operation *operation = &issue.probe->operation;
  const uint64_t *of = issue.values->of;
  uint64_t address = of[operation->action == ACTION_READ ? PTX_FROM : PTX_TO];
  uint64_t number = operation->is_unsized ? of[PTX_MAP] * 0x9e3779b97f4a7c15U >> 32
                    : issue.instruction->async == PTX_REMOTE_STORE
                        ? ptx_access_size(issue.instruction)
                        : of[PTX_BYTES];
  if (address)
    record_in_receivers(issue, address,
                        operation->action == ACTION_READ ? value_or(&issue, PTX_FILLED, number)
                                                         : number);
}

static uint64_t number_for(const Issue *issue) {
  switch (issue->probe->operation.action) {
  case ACTION_AWAIT_GROUPS:
    return value_or(issue, PTX_NUMBER, ALL_GROUPS);
  case ACTION_EXPECT:
  case ACTION_DELIVER:
    return issue->values->of[PTX_BYTES];
  case ACTION_PASS:
    return ptx_has_qualifier(issue->instruction, "parity") ? issue->values->of[PTX_NUMBER] & 1
                                                           : ANY_PARITY;
  default:
    return value_or(issue, PTX_NUMBER, 1);
  }
}

void record_async(Recorder *recorder, Event origin, const AsyncValues *values) {
  origin.mbarrier = (uint32_t)values->of[PTX_ON_MBARRIER];
  for (bool has_more = true; has_more; origin.operation++) {
    const Probe *probe = recorder->probes.items[origin.operation];
    Issue issue = {recorder, origin, probe, &probe->statement->instruction, values};
    if (issue.instruction->async == PTX_PRODUCT)
      record_product(issue);
    else if (ptx_moves_data(issue.instruction->async))
      record_side(issue);
    else
      record_in_receivers(issue, SHARED_ADDRESS | origin.mbarrier, number_for(&issue));
    has_more = probe->has_sequel;
  }
}
