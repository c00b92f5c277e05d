#include "verifier/attendance.h"

#include <string.h>

enum { WHOLE_BLOCK = UINT32_MAX };

typedef struct {
  uint32_t block, warp, mask;
} GroupKey;

// The open meeting of a block, or of the lanes that one mask names.
typedef struct {
  GroupKey key;
  const Probe *probe; // Of the first to come; NULL if none is open.
  unsigned first;
  uint32_t present[]; // For each warp of the group.
} Group;

struct Meetings {
  Arena arena;
  uint32_t grid;
  const Launch *launch;
  unsigned block_size;
  Map by_key;
  VEC(Group *) groups;
};

ShuffleMode shuffle_mode(const PtxInstruction *shuffle) {
  return ptx_has_qualifier(shuffle, "up")     ? SHUFFLE_UP
         : ptx_has_qualifier(shuffle, "down") ? SHUFFLE_DOWN
         : ptx_has_qualifier(shuffle, "bfly") ? SHUFFLE_XOR
                                              : SHUFFLE_INDEX;
}

unsigned shuffle_source(ShuffleMode mode, unsigned lane, uint32_t b, uint32_t c, bool *is_valid) {
  int own = (int)lane, step = (int)(b % WARP_SIZE), segment = (int)((c >> 8) % WARP_SIZE);
  int limit = (own & segment) | ((int)(c % WARP_SIZE) & ~segment);
  int source = mode == SHUFFLE_UP     ? own - step
               : mode == SHUFFLE_DOWN ? own + step
               : mode == SHUFFLE_XOR  ? own ^ step
                                      : (own & segment) | (step & ~segment);
  *is_valid = mode == SHUFFLE_UP ? source >= limit : source <= limit;
  return *is_valid ? (unsigned)source : lane;
}

static void add_absence(Attendance *attendance, Absence absence) {
  EACH (known, attendance->absences)
    if (known->probe == absence.probe && known->kind == absence.kind)
      return;
  if (absence.probe->findings.count)
    PUSH(attendance->arena, attendance->absences, absence);
}

static Meetings *meetings_of(Attendance *attendance, const Launch *launch, uint32_t grid) {
  EACH (known, attendance->grids)
    if ((*known)->grid == grid)
      return *known;
  Arena arena = {0};
  Meetings *meetings = NEW(&arena, Meetings);
  *meetings = (Meetings){arena, grid, launch, .block_size = block_size(launch)};
  PUSH(attendance->arena, attendance->grids, meetings);
  return meetings;
}

static unsigned warps_in(const Meetings *meetings, GroupKey key) {
  return key.warp == WHOLE_BLOCK ? (meetings->block_size + WARP_SIZE - 1) / WARP_SIZE : 1;
}

static Group *group_of(Meetings *meetings, GroupKey key) {
  Group **group = (Group **)map_slot(&meetings->arena, &meetings->by_key, &key, sizeof key);
  if (!*group) {
    *group =
        arena_alloc(&meetings->arena, sizeof(Group) + warps_in(meetings, key) * sizeof(uint32_t));
    (*group)->key = key;
    PUSH(&meetings->arena, meetings->groups, *group);
  }
  return *group;
}

static void close_meeting(Attendance *attendance, const Meetings *meetings, Group *group) {
  Absence absence = {ABSENT_FOR_GOOD, meetings->launch, group->probe, .block = group->key.block,
                     .present = group->first};
  bool is_short = false;
  for (unsigned i = 0; group->probe && i < warps_in(meetings, group->key); i++) {
    unsigned warp = group->key.warp == WHOLE_BLOCK ? i : group->key.warp;
    absence.absent[warp] =
        lanes_of_warp(meetings->block_size, warp) & group->key.mask & ~group->present[i];
    is_short |= absence.absent[warp] != 0;
    group->present[i] = 0;
  }
  if (is_short)
    add_absence(attendance, absence);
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

static void blame(Attendance *attendance, Absence absence, unsigned thread) {
  absence.absent[thread / WARP_SIZE] = 1U << thread % WARP_SIZE;
  add_absence(attendance, absence);
}

// In a reduction most lanes read beyond the mask and discard the result, but not the first.
static void check_mask(Attendance *attendance, Absence absence, uint64_t operands) {
  const PtxInstruction *instruction = &absence.probe->statement->instruction;
  uint32_t mask = (uint32_t)operands;
  unsigned lane = absence.present % WARP_SIZE;
  if (!(mask >> lane & 1)) {
    absence.kind = ABSENT_FROM_OWN_MASK;
    blame(attendance, absence, absence.present);
    return;
  }
  if (strcmp(instruction->opcode, "shfl") != 0)
    return;
  bool is_valid = false;
  ShuffleMode mode = shuffle_mode(instruction);
  unsigned source = shuffle_source(mode, lane, (uint32_t)(operands >> ROLL_LANE_SHIFT),
                                   (uint32_t)(operands >> ROLL_CLAMP_SHIFT), &is_valid);
  absence.kind = ABSENT_AS_SOURCE;
  if (!(mask >> source & 1) && (mode == SHUFFLE_INDEX || lane == (unsigned)__builtin_ctz(mask)))
    blame(attendance, absence, absence.present - lane + source);
}

void take_roll(Attendance *attendance, const Launch *launch, const Probe *probe,
               const Event *event) {
  Meetings *meetings = meetings_of(attendance, launch, event->grid);
  if (event->thread >= meetings->block_size)
    return;
  bool is_of_warp = probe->statement->instruction.class == PTX_COLLECTIVE;
  Absence absence = {ABSENT_AT_OTHER_PLACE, launch, probe, .block = event->block,
                     .present = event->thread};
  if (is_of_warp && probe->findings.count)
    check_mask(attendance, absence, event->address);
  unsigned warp = event->thread / WARP_SIZE;
  Group *group =
      group_of(meetings, is_of_warp ? (GroupKey){event->block, warp, (uint32_t)event->address}
                                    : (GroupKey){event->block, WHOLE_BLOCK, UINT32_MAX});
  uint32_t *present = &group->present[is_of_warp ? 0 : warp], own = 1U << event->thread % WARP_SIZE;
  if (*present & own)
    close_meeting(attendance, meetings, group);
  *present |= own;
  if (!group->probe) {
    group->probe = probe;
    group->first = event->thread;
  } else if (!is_same_place(group->probe->statement->location, probe->statement->location)) {
    absence.other = group->probe;
    blame(attendance, absence, group->first);
    blame(attendance,
          (Absence){ABSENT_AT_OTHER_PLACE, launch, group->probe, probe, event->block,
                    .present = group->first},
          event->thread);
  }
}

void close_roll(Attendance *attendance, uint32_t grid, bool has_ended) {
  for (size_t i = attendance->grids.count; i--;) {
    Meetings *meetings = attendance->grids.items[i];
    if (meetings->grid != grid)
      continue;
    EACH (group, meetings->groups)
      if (has_ended)
        close_meeting(attendance, meetings, *group);
    attendance->grids.items[i] = attendance->grids.items[--attendance->grids.count];
    Arena arena = meetings->arena;
    arena_free(&arena);
  }
}
