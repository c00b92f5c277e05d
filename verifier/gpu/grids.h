// Ties the grids of the log to the launches that the host made, and gives the detector their order.
#ifndef CUDALINT_GPU_GRIDS_H
#define CUDALINT_GPU_GRIDS_H

#include "common/order/streams.h"
#include "verifier/gpu/transfers.h"
#include "verifier/judge/work.h"

typedef struct {
  const Work *work;
  Prerequisites prerequisites;
  uint32_t point;       // Stands for it in the detector, as a grid with no events.
  uint32_t marker;      // The id of the grid that marked its beginning.
  uint32_t only_grid;   // One more than its number, if it is one kernel that has logged.
  uint32_t predecessor; // The launch that it may overlap, though the markers keep them apart; or 0.
  bool has_begun;
} Submission;

typedef struct {
  uint32_t id, number; // The GPU's, and the detector's.
  Serials candidates;  // The running launches that it may be part of.
  const Probe *probe;  // Its first.
} RunningGrid;

typedef struct {
  Arena *arena;
  Recorder *recorder;
  StreamOrder order;
  Transfers transfers;
  VEC(Submission) submissions; // By serial number, from 1.
  Serials running;
  VEC(RunningGrid) grids;
  bool launches_interleave;
  unsigned launches_remembered;
} Grids;

void note_order(Grids *grids, const OrderRecord *record, const Work *work);
// False if the launch has not been announced yet.
bool begin_launch(Grids *grids, uint32_t serial, uint32_t marker);
void end_launch(Grids *grids, uint32_t serial);
// False for a grid that belongs to no known launch, whose order is unknown.
bool find_grid(Grids *grids, uint32_t id, const Probe *probe, unsigned cluster_size,
               uint32_t *number);

#endif
