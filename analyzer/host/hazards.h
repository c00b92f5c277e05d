// What a rehearsal of the host's code finds: work whose order nothing settles.
#ifndef CUDALINT_HOST_HAZARDS_H
#define CUDALINT_HOST_HAZARDS_H

#include "analyzer/ir/ir.h"

typedef enum {
  HAZARD_BETWEEN_STREAMS,
  HAZARD_WITH_HOST,
  HAZARD_STRAY,   // On the default stream, in a function that has another.
  HAZARD_UNASKED, // The same in a PyTorch operator, which never asks for its stream.
} HazardKind;

// One side of a hazard.
typedef struct {
  Place place;
  const char *what;   // Such as "copy".
  const char *stream; // In words; NULL for the host.
  bool writes, frees;
} HazardSide;

typedef enum { WAIT_ABSENT, WAIT_UNRECORDED, WAIT_TOO_OLD, WAIT_ELSEWHERE } WaitFault;

typedef struct {
  HazardKind kind;
  HazardSide later, earlier; // A stray need have no earlier one.
  const char *memory;
  // The latest wait between the two, which does not cover the earlier one.
  Place wait;
  WaitFault wait_fault;
  bool earlier_seems_blocking; // As cudaMemset does, which returns before it has run.
  bool is_explained;           // One of the two is a stray.
  // For a stray.
  const char *given_stream;
  bool cannot_name_stream; // It is a blocking copy or fill.
  bool may_take_stream;    // Passing it leaves no other work behind.
} Hazard;

struct Hazards {
  VEC(Hazard) all;
  Strings wanted_kernels; // The link names of other files' kernels whose traffic matters.
};

// What a kernel of another file does with its pointers: a bit for each parameter.
typedef struct {
  const char *link_name;
  uint32_t reads, writes;
} ForeignKernel;
typedef VEC(ForeignKernel) ForeignKernels;

typedef struct {
  Functions functions; // The host's among these are followed, with all that they call.
  ForeignKernels foreign_kernels;
  bool has_stream_for_each_thread;
} RehearsalRequest;

// The result lasts as long as `arena`.
struct Hazards *rehearse(Arena *arena, const RehearsalRequest *request);

#endif
