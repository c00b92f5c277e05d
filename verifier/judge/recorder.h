// Takes the events of one process, from either back end, and turns them into races and absences.
#ifndef CUDALINT_JUDGE_RECORDER_H
#define CUDALINT_JUDGE_RECORDER_H

#include "verifier/judge/arrivals.h"
#include "verifier/judge/timeline.h"

// A long chain of launches would make each question about its first ones slow.
enum { MOST_LAUNCHES_REMEMBERED = 1000 };

// A grid as the detector numbers them. One with no launch stands for a point in a stream.
typedef struct {
  const SeenLaunch *launch;
  unsigned cluster_size;
  TimedStep *step; // That launched it; NULL if that is not known.
} GridOrigin;

typedef struct {
  Arena *arena;
  const RunRequest *request;
  Detector *detector;
  Arrivals arrivals;
  Timeline timeline;
  Probes probes;
  size_t probes_added; // To the detector.
  VEC(GridOrigin) origins;
  VEC(MemoryRecord) memory;
  size_t faults_looked_at, races_looked_at;
  bool *is_confirmed; // For each finding.
  bool lacks_order;   // The program has order that the events do not show.
  RaceTally tally;
} Recorder;

void open_recorder(Arena *arena, Recorder *recorder, const RunRequest *request);
uint32_t record_grid(Recorder *recorder, GridOrigin origin, bool has_narrow_scopes);
void record_memory(Recorder *recorder, MemoryRecord record);
// Its `operation` is the number of a probe.
void record_event(Recorder *recorder, const Event *event);
// Of one instruction of one warp, in one space.
void record_events(Recorder *recorder, const Event *events, size_t count);
// For those that the back end has itself found harmless.
void count_events(Recorder *recorder, uint32_t probe, unsigned count);
// An access that faults, as one to memory that another stream has freed does.
void record_stray_access(Recorder *recorder, uint32_t grid, MemoryRange range);
// All zeroes if its init was not seen.
SeenMbarrier mbarrier_seen(const Recorder *recorder, uint32_t grid, uint32_t block,
                           uint32_t address);
// Brings `is_confirmed` up to date. Returns whether no more events could change a verdict.
bool has_seen_enough(Recorder *recorder);
// Adds all that was seen to the observation, and frees the detector.
void close_recorder(Recorder *recorder, Observation *observation);

#endif
