#include "verifier/judge/outcome.h"

#include "verifier/judge/evidence.h"

void note_shortfall(Run *run, RunStatus status, const char *reason) {
  run->is_needed = true;
  if (status <= run->status)
    return;
  run->status = status;
  run->reason = reason;
}

void note_ending(Arena *arena, Run *run, const Observation *observation) {
  const SeenLaunch *unfinished = NULL, *unwatched = NULL;
  bool has_fault = false, has_watched = false;
  EACH (launch, observation->launches) {
    has_fault |= launch->fault != 0;
    has_watched |= launch->count && !launch->obstacle;
    unfinished = launch->is_unfinished ? launch : unfinished;
    unwatched = launch->count && launch->obstacle ? launch : unwatched;
  }
  const char *interruption = describe_interruption(arena, observation);
  run->is_needed = true;
  // After a lack, a program's own checks are bound to fail.
  if (observation->trouble && observation->is_simulated && observation->launches.count)
    note_shortfall(run, RUN_STOPPED, observation->trouble);
  else if (has_fault || observation->ending == ENDING_SIGNAL)
    note_shortfall(run, RUN_FAILED, interruption);
  else if (observation->ending == ENDING_EXIT && observation->status)
    note_shortfall(run, RUN_FAILED,
                   arena_printf(arena, "the program exited with %d", observation->status));
  else if (observation->trouble)
    note_shortfall(
        run, has_watched || observation->ending == ENDING_GIVEN_UP ? RUN_STOPPED : RUN_NOT_RUN,
        observation->trouble);
  else if (interruption)
    note_shortfall(run, RUN_STOPPED, interruption);
  else if (unfinished)
    note_shortfall(run, RUN_STOPPED,
                   arena_printf(arena, "the program ended while %s was still running",
                                describe_launch(arena, unfinished)));
  else if (unwatched && !has_watched)
    note_shortfall(run, RUN_NOT_RUN,
                   arena_printf(arena, "no kernel was watched: %s", unwatched->obstacle));
}
