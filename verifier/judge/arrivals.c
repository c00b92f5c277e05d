#include "verifier/judge/arrivals.h"

#include <string.h>

enum { WHOLE_BLOCK = UINT32_MAX };

typedef struct {
  uint32_t block, warp, mask;
} GroupKey;

// The open phase of a block, or of the lanes that one mask names.
typedef struct {
  GroupKey key;
  const Probe *probe; // Of the first to come; NULL if none is open.
  unsigned first;
  uint32_t present[]; // For each warp of the group.
} SyncGroup;

struct GridArrivals {
  Arena arena;
  uint32_t grid;
  const SeenLaunch *launch;
  unsigned block_size;
  Map by_key;
  VEC(SyncGroup *) groups;
};

unsigned shuffle_source(PtxCollective mode, unsigned lane, uint32_t b, uint32_t c, bool *is_valid) {
  int own = (int)lane, step = (int)(b % WARP_SIZE), segment = (int)((c >> 8) % WARP_SIZE);
  int limit = (own & segment) | ((int)(c % WARP_SIZE) & ~segment);
  int source = mode == PTX_SHUFFLE_UP     ? own - step
               : mode == PTX_SHUFFLE_DOWN ? own + step
               : mode == PTX_SHUFFLE_XOR  ? own ^ step
                                          : (own & segment) | (step & ~segment);
  *is_valid = mode == PTX_SHUFFLE_UP ? source >= limit : source <= limit;
  return *is_valid ? (unsigned)source : lane;
}

static void add_absence(Arrivals *arrivals, SeenAbsence absence) {
  EACH (known, arrivals->absences)
    if (known->probe == absence.probe && known->kind == absence.kind)
      return;
  if (absence.probe->findings.count || absence.probe->plan->suspects_barriers)
    PUSH(arrivals->arena, arrivals->absences, absence);
}

static GridArrivals *arrivals_in(Arrivals *arrivals, const SeenLaunch *launch, uint32_t grid) {
  EACH (known, arrivals->grids)
    if ((*known)->grid == grid)
      return *known;
  Arena arena = {0};
  GridArrivals *state = NEW(&arena, GridArrivals);
  *state = (GridArrivals){arena, grid, launch, .block_size = block_size(launch)};
  PUSH(arrivals->arena, arrivals->grids, state);
  return state;
}

static unsigned warps_in(const GridArrivals *state, GroupKey key) {
  return key.warp == WHOLE_BLOCK ? (state->block_size + WARP_SIZE - 1) / WARP_SIZE : 1;
}

static SyncGroup *group_of(GridArrivals *state, GroupKey key) {
  SyncGroup **group = (SyncGroup **)map_slot(&state->arena, &state->by_key, &key, sizeof key);
  if (!*group) {
    *group =
        arena_alloc(&state->arena, sizeof(SyncGroup) + warps_in(state, key) * sizeof(uint32_t));
    (*group)->key = key;
    PUSH(&state->arena, state->groups, *group);
  }
  return *group;
}

static void close_phase(Arrivals *arrivals, const GridArrivals *state, SyncGroup *group) {
  SeenAbsence absence = {ABSENT_FOR_GOOD, state->launch, group->probe, .block = group->key.block,
                         .present = group->first};
  bool is_short = false;
  for (unsigned i = 0; group->probe && i < warps_in(state, group->key); i++) {
    unsigned warp = group->key.warp == WHOLE_BLOCK ? i : group->key.warp;
    absence.absent[warp] =
        lanes_of_warp(state->block_size, warp) & group->key.mask & ~group->present[i];
    is_short |= absence.absent[warp] != 0;
    group->present[i] = 0;
  }
  if (is_short)
    add_absence(arrivals, absence);
  group->probe = NULL;
}

// The compiler may copy an instruction, so the source decides.
static bool is_same_place(const PtxLocation *a, const PtxLocation *b) {
  while (a && b && a != b && a->file == b->file && a->line == b->line && a->column == b->column) {
    a = a->inlined_at;
    b = b->inlined_at;
  }
  return a == b;
}

static void blame(Arrivals *arrivals, SeenAbsence absence, unsigned thread) {
  absence.absent[thread / WARP_SIZE] = 1U << thread % WARP_SIZE;
  add_absence(arrivals, absence);
}

// In a reduction most lanes read beyond the mask and discard the result, but not the first.
static void check_mask(Arrivals *arrivals, SeenAbsence absence, uint64_t operands) {
  const PtxInstruction *instruction = &absence.probe->statement->instruction;
  uint32_t mask = (uint32_t)operands;
  unsigned lane = absence.present % WARP_SIZE;
  if (!(mask >> lane & 1)) {
    absence.kind = ABSENT_FROM_OWN_MASK;
    blame(arrivals, absence, absence.present);
    return;
  }
  if (!ptx_is_shuffle(instruction))
    return;
  bool is_valid = false;
  PtxCollective mode = instruction->collective;
  unsigned source = shuffle_source(mode, lane, (uint32_t)(operands >> ARRIVAL_LANE_SHIFT),
                                   (uint32_t)(operands >> ARRIVAL_CLAMP_SHIFT), &is_valid);
  absence.kind = ABSENT_AS_SOURCE;
  if (!(mask >> source & 1) && (mode == PTX_SHUFFLE_INDEX || lane == (unsigned)__builtin_ctz(mask)))
    blame(arrivals, absence, absence.present - lane + source);
}

void note_arrival(Arrivals *arrivals, const SeenLaunch *launch, const Probe *probe,
                  const Event *event) {
  GridArrivals *state = arrivals_in(arrivals, launch, event->grid);
  if (event->thread >= state->block_size)
    return;
  bool is_of_warp = probe->statement->instruction.class == PTX_COLLECTIVE;
  SeenAbsence absence = {ABSENT_AT_OTHER_PLACE, launch, probe, .block = event->block,
                         .present = event->thread};
  if (is_of_warp && probe->findings.count)
    check_mask(arrivals, absence, event->address);
  unsigned warp = event->thread / WARP_SIZE;
  SyncGroup *group =
      group_of(state, is_of_warp ? (GroupKey){event->block, warp, (uint32_t)event->address}
                                 : (GroupKey){event->block, WHOLE_BLOCK, UINT32_MAX});
  uint32_t *present = &group->present[is_of_warp ? 0 : warp], own = 1U << event->thread % WARP_SIZE;
  if (*present & own)
    close_phase(arrivals, state, group);
  *present |= own;
  if (!group->probe) {
    group->probe = probe;
    group->first = event->thread;
  } else if (!is_same_place(group->probe->statement->location, probe->statement->location)) {
    absence.other = group->probe;
    blame(arrivals, absence, group->first);
    blame(arrivals,
          (SeenAbsence){ABSENT_AT_OTHER_PLACE, launch, group->probe, probe, event->block,
                        .present = group->first},
          event->thread);
  }
}

void close_arrivals(Arrivals *arrivals, uint32_t grid, bool has_ended) {
  for (size_t i = arrivals->grids.count; i--;) {
    GridArrivals *state = arrivals->grids.items[i];
    if (state->grid != grid)
      continue;
    EACH (group, state->groups)
      if (has_ended)
        close_phase(arrivals, state, *group);
    arrivals->grids.items[i] = arrivals->grids.items[--arrivals->grids.count];
    Arena arena = state->arena;
    arena_free(&arena);
  }
}
