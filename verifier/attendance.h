// Calls the roll at barriers and warp collectives. Each thread answers just before it waits, so a
// meeting is over once one of its threads answers again.
#ifndef CUDALINT_ATTENDANCE_H
#define CUDALINT_ATTENDANCE_H

#include "verifier/observation.h"

typedef struct Meetings Meetings;

// All zeroes, but for the arena, is the state at the start.
typedef struct {
  Arena *arena;
  VEC(Meetings *) grids; // Those that run.
  Absences absences;     // One for each probe and kind.
} Attendance;

// The address of a warp's event: the mask, and for a shuffle the low bits of its `b` and its `c`.
enum { ROLL_LANE_SHIFT = 32, ROLL_CLAMP_SHIFT = 37 };

void take_roll(Attendance *attendance, const Launch *launch, const Probe *probe,
               const Event *event);
// Only in a grid that `has_ended` is a thread known to have missed its last meeting.
void close_roll(Attendance *attendance, uint32_t grid, bool has_ended);

// The lane that shfl reads, after the PTX ISA. `is_valid` is false where it keeps its own value.
typedef enum { SHUFFLE_INDEX, SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_XOR } ShuffleMode;
ShuffleMode shuffle_mode(const PtxInstruction *shuffle);
unsigned shuffle_source(ShuffleMode mode, unsigned lane, uint32_t b, uint32_t c, bool *is_valid);

#endif
