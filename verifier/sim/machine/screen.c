// A quick test of shared memory, for kernels that only whole barriers order. Two accesses can race
// only between the same two barriers of the block, so each word needs just its latest users. The
// detector hears nothing until two of them meet; then it gets that pair, and all that follows.
#include "verifier/sim/machine/machine.h"

#include <string.h>

enum { WORD = 4, MOST_PUT_OFF = 2048 };
// A stamp has, from its top: the block's barriers, the warp, the warp's barriers, the lane, a
// probe.
enum { LANE_AT = 20, MEETINGS_AT = 25, WARP_AT = 39, EPOCH_AT = 44, MOST_EPOCHS = (1 << 20) - 1 };

typedef struct {
  uint64_t writer, readers[2];
} WordUsers;

typedef struct {
  uint64_t stamp; // With no lane.
  Lanes lanes;
  unsigned size;
  uint32_t offsets[WARP_SIZE];
} RowAccess;

struct Screen {
  uint64_t epoch;
  bool has_writes;
  VEC(RowAccess) put_off; // Reads need no stamps until their epoch has a write.
  WordUsers users[];
};

void choose_screen(Machine *machine, ThreadBlock *block) {
  const Executable *executable = block->grid->executable;
  if (machine->recorder && may_spare_events(executable) && !executable->has_failed_screen &&
      block->grid->shared_size > SIM_RESERVED_SHARED &&
      machine->recorder->probes.count < 1U << LANE_AT && !machine->memory.made_up)
    block->screen = arena_alloc(
        &block->arena, sizeof(Screen) + (block->grid->shared_size / WORD + 1) * sizeof(WordUsers));
}

static bool share_down_to(uint64_t one, uint64_t other, unsigned field) {
  return !((one ^ other) >> field);
}

static bool may_race(uint64_t earlier, uint64_t stamp) {
  return share_down_to(earlier, stamp, EPOCH_AT) &&
         (!share_down_to(earlier, stamp, WARP_AT) ||
          (share_down_to(earlier, stamp, MEETINGS_AT) && !share_down_to(earlier, stamp, LANE_AT)));
}

static void give_up(const Step *step) {
  step->warp->block->screen = NULL;
  step->warp->block->grid->executable->has_failed_screen = true;
}

// Only its word is known, so an earlier access counts only if it was that word exactly. It reaches
// the detector late, so any barrier that its warp has passed since is counted again.
static void replay(const Step *step, uint64_t stamp, uint64_t address) {
  Recorder *recorder = step->machine->recorder;
  Step earlier = *step;
  earlier.warp = &step->warp->block->warps[(stamp >> WARP_AT) % MOST_WARPS];
  uint32_t probe = stamp % (1U << LANE_AT), lane = (stamp >> LANE_AT) % WARP_SIZE;
  Operation operation = recorder->probes.items[probe]->operation;
  if (operation.size < WORD)
    return;
  address -= address % operation.size;
  uint64_t value = 0;
  for (unsigned at = 0; operation.action == ACTION_WRITE && at < operation.size;) {
    unsigned size = recorder->probes.items[probe]->statement->instruction.bits / 8;
    uint64_t part = 0;
    memcpy(&part, step->warp->block->shared + offset_in_block(address) + at, size);
    value = value * GOLDEN_RATIO + part;
    at += size;
  }
  log_event(&earlier, probe, lane, address_for_judge(step, address), value);
  if (earlier.warp->warp_barriers[lane] != low_bits(stamp >> MEETINGS_AT, WARP_AT - MEETINGS_AT))
    for (unsigned each = 0; each < WARP_SIZE; each++)
      earlier.warp->warp_barriers[each]++;
}

// These two return the stamp of an earlier rival, or 0.
static uint64_t note_read(WordUsers *users, uint64_t stamp) {
  uint64_t first = users->readers[0];
  if (!share_down_to(first, stamp, EPOCH_AT))
    users->readers[0] = stamp;
  else if (!share_down_to(first, stamp, WARP_AT) ||
           (!share_down_to(first, stamp, LANE_AT) &&
            (share_down_to(users->readers[1], stamp, WARP_AT) ||
             !share_down_to(users->readers[1], stamp, EPOCH_AT))))
    users->readers[1] = stamp;
  return may_race(users->writer, stamp) ? users->writer : 0;
}

static uint64_t note_write(WordUsers *users, uint64_t stamp) {
  uint64_t writer = users->writer;
  users->writer = stamp;
  return may_race(writer, stamp)              ? writer
         : may_race(users->readers[0], stamp) ? users->readers[0]
         : may_race(users->readers[1], stamp) ? users->readers[1]
                                              : 0;
}

// Returns the stamp of a rival, and its offset; or 0.
static uint64_t stamp_row(Screen *screen, const RowAccess *row, bool reads, uint32_t *offset) {
  for (unsigned at = 0; at < row->size; at += WORD) {
    EACH_LANE (lane, row->lanes) {
      *offset = row->offsets[lane] + at;
      uint64_t rival = (reads ? note_read : note_write)(&screen->users[*offset / WORD],
                                                        row->stamp | lane << LANE_AT);
      if (rival)
        return rival;
    }
  }
  return 0;
}

// Returns whether there is no rival.
static bool test_row(const Step *step, Screen *screen, const RowAccess *row, bool reads) {
  uint32_t offset = 0;
  EACH (read, screen->put_off)
    stamp_row(screen, read, true, &offset);
  screen->put_off.count = 0;
  uint64_t rival = stamp_row(screen, row, reads, &offset), lane = (rival >> LANE_AT) % WARP_SIZE;
  // The lanes of this instruction are about to be logged anyway.
  if (rival && !(rival == (row->stamp | lane << LANE_AT) && row->lanes >> lane & 1))
    replay(step, rival, address_in(IN_SHARED, offset));
  return !rival;
}

bool passes_screen(const Step *step, const uint64_t *addresses, unsigned size) {
  const Warp *warp = step->warp;
  Screen *screen = warp->block->screen;
  unsigned first = (unsigned)__builtin_ctz(step->lanes);
  uint64_t epoch = warp->block_barriers[first] + 1, meetings = warp->warp_barriers[first];
  bool reads = step->op->kind != OP_STORE;
  screen->put_off.count *= screen->epoch == epoch;
  screen->has_writes = !reads || (screen->has_writes && screen->epoch == epoch);
  screen->epoch = epoch;
  RowAccess row;
  row.stamp = epoch << EPOCH_AT | (uint64_t)warp->index << WARP_AT | meetings << MEETINGS_AT |
              step->op->watching.before;
  row.lanes = step->lanes;
  row.size = size;
  narrow_row(row.offsets, addresses);
  bool passes = epoch <= MOST_EPOCHS && !(meetings >> (WARP_AT - MEETINGS_AT)) && size >= WORD;
  if (passes && !screen->has_writes && screen->put_off.count < MOST_PUT_OFF)
    PUSH(&warp->block->arena, screen->put_off, row);
  else if (passes)
    passes = test_row(step, screen, &row, reads);
  if (passes)
    log_count(step);
  else
    give_up(step);
  return passes;
}
