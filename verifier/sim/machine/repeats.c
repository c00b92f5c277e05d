// Spares the detector the reads that can show it nothing new. Where only whole barriers give order,
// a write races with one of any two readers that no barrier joins, if it races with any reader.
// Those are two blocks for global memory, and two warps between two barriers for shared memory.
#include "verifier/sim/machine/machine.h"

enum { SHARED_NOTES = 1 << 14, GLOBAL_NOTES = 1 << 18 };
enum { HAS_TWO_LANES = WARP_SIZE, IS_SETTLED };

// A note that another read displaces only costs some events.
struct ReadNote {
  uint64_t key;    // Of the address, the instruction and the span of time.
  uint32_t group;  // The first reader's block or warp.
  uint16_t moment; // Its warp, and how many barriers that had passed.
  uint16_t lane;   // Or one of the two marks.
};

static uint64_t mixed(uint64_t seed, uint64_t value) {
  uint64_t product = (seed + value) * GOLDEN_RATIO;
  return product ^ product >> 29;
}

Lanes readers_to_log(Machine *machine, const LoggedRow *row) {
  const uint64_t *addresses = row->addresses;
  if (!machine->read_notes)
    machine->read_notes = NEW_ARRAY(&machine->scratch, ReadNote, SHARED_NOTES + GLOBAL_NOTES);
  unsigned first = (unsigned)__builtin_ctz(row->lanes);
  bool is_shared = addresses[first] & SHARED_ADDRESS;
  uint32_t barriers = row->block_barriers[first], group = is_shared ? row->warp : row->block_id;
  uint64_t place = mixed(mixed(0, row->op->watching.before), is_shared ? row->block_id : 0);
  uint64_t span = mixed(place, is_shared ? barriers : row->grid);
  uint16_t moment =
      (uint16_t)((barriers * 37 + row->warp_barriers[first]) * MOST_WARPS + row->warp);
  ReadNote *notes = machine->read_notes + (is_shared ? 0 : SHARED_NOTES);
  uint64_t mask = (is_shared ? SHARED_NOTES : GLOBAL_NOTES) - 1;
  unsigned shift = (unsigned)__builtin_ctz(row->op->type.bits / 8U * row->op->output_count);
  Lanes logged = 0;
  EACH_LANE (lane, row->lanes) {
    ReadNote *note = &notes[(place + (addresses[lane] >> shift)) & mask];
    if (note->key != span + addresses[lane])
      *note = (ReadNote){span + addresses[lane], group, moment, (uint16_t)lane};
    else if (note->lane == IS_SETTLED || (note->group == group && note->moment == moment &&
                                          (note->lane == HAS_TWO_LANES || note->lane == lane)))
      continue;
    else if (note->group != group)
      note->lane = IS_SETTLED;
    else if (note->moment != moment)
      *note = (ReadNote){note->key, group, moment, (uint16_t)lane};
    else
      note->lane = HAS_TWO_LANES;
    logged |= 1U << lane;
  }
  return logged;
}
