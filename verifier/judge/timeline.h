// Follows the host's steps in one process, and finds the copies, fills, frees and host accesses
// that nothing orders against other work on the same bytes. Whether the two overlapped in time
// plays no part.
#ifndef CUDALINT_JUDGE_TIMELINE_H
#define CUDALINT_JUDGE_TIMELINE_H

#include "verifier/judge/footprints.h"
#include "verifier/judge/observation.h"

typedef struct TimedStep TimedStep;
typedef VEC(TimedStep *) TimedSteps;

typedef struct {
  TimedStep *earlier, *later;
} StepPair;

typedef struct {
  Arena *arena;
  StreamOrder order;
  TimedSteps steps;        // Those that touch memory. The order numbers them from 1.
  VEC(TimedSteps) pending; // For each stream that has any, what the host has not waited for.
  TimedSteps frees;        // Likewise, from all streams.
  VEC(StepPair) unordered; // Those with no launch are known to clash.
  Table launches;          // Their numbers, by the back end's.
  Map pooled;              // The step that allocated each address.
  Footprints footprints;
  CallStacks stacks;
} Timeline;

void add_stack(Timeline *timeline, const char *text);
void add_step(Timeline *timeline, const HostStep *step);
// The latest step has order that no stream shows, and may pass it on to the host.
void doubt_timeline(Timeline *timeline);
// NULL if no launch has that serial number.
TimedStep *launch_numbered(const Timeline *timeline, uint32_t serial);
// Whether all other steps, past and to come, are ordered against it.
bool overlaps_nothing(const TimedStep *launch);
// Notes that the launch has come to the probe, which is NULL for an access that faults. Returns
// whether the addresses matter.
bool needs_footprint(TimedStep *launch, const SeenLaunch *seen, const Probe *probe);
void add_launch_access(Timeline *timeline, TimedStep *launch, const Probe *probe,
                       MemoryRange range);
// For a race that the detector found between two launches.
SeenClash clash_of_launches(const TimedStep *first, const TimedStep *second, const SeenRace *race);
void close_timeline(Timeline *timeline, Observation *observation);

#endif
