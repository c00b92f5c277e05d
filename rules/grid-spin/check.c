// A hand-made barrier of the grid, under a launch that does not make all its blocks resident.
#include "analyzer/facts/samples.h"
#include "rules/rules.h"

// Any GPU in use holds this many blocks at once.
enum { SMALL_GRID = 32 };

static bool runs_in_every_block(Subject *subject, const Value *access) {
  unsigned blocks = 0, running = 0;
  const WarpSample *previous = NULL;
  EACH (sample, threads_of(subject)->samples) {
    if (sample->world != ROOMY_WORLD)
      continue;
    blocks += !previous || previous->block != sample->block;
    running |= sample->footprints[access->id] ? 1U << (blocks - 1) : 0;
    previous = sample;
  }
  return blocks > 1 && running == (1U << blocks) - 1;
}

// Each block raises one counter, or sets a flag of its own that all the others go through.
static bool awaits_arrival(const Subject *subject, const Value *arrival, const Poll *poll) {
  const Value *word = poll->read->operands[0];
  bool counts =
      arrival->op == OP_ATOMIC && arrival->update >= UPDATE_ADD && arrival->update <= UPDATE_DEC;
  if (word->varies & VARIES_BY_BLOCK)
    return false;
  if (arrival->operands[0]->varies & VARIES_BY_BLOCK)
    return may_alias(arrival->operands[0], poll->read->operands[0]) &&
           (word->varies & VARIES_BY_THREAD || word->defined_in);
  return counts && (may_alias(arrival->operands[0], poll->read->operands[0]) ||
                    is_set_by_last(subject, arrival, poll->read));
}

static const Value *find_arrival(Subject *subject, const Wait *wait, const Poll *poll) {
  if (lock_awaited_by(subject, wait, poll->read) ||
      space_of(subject, poll->read->operands[0]) == SPACE_SHARED)
    return NULL;
  EACH (write, subject->writes) {
    if (*write == poll->read || !stands_before(*write, poll->read) ||
        !awaits_arrival(subject, *write, poll) || !runs_in_every_block(subject, *write))
      continue;
    // One block that waits for the rest holds up none of them, unless they then wait for it.
    EACH (other, subject->waits)
      if (other->polls.count && stands_before(*write, other->polls.items->read) &&
          runs_in_every_block(subject, other->polls.items->read))
        return *write;
  }
  return NULL;
}

static void report_spin(Check *check, const Wait *wait, const Poll *poll, const Value *arrival,
                        const Launch *launch) {
  const uint32_t *grid = launch->shape.grid;
  uint64_t blocks = (uint64_t)grid[0] * grid[1] * grid[2];
  const char *size = blocks
                         ? arena_printf(check->arena, "has %llu blocks", (unsigned long long)blocks)
                     : launch->is_sized_by_problem ? "grows with the problem"
                                                   : "is not cooperative";
  Finding *finding = report(
      check,
      blocks > SMALL_GRID || (!blocks && launch->is_sized_by_problem) ? SEVERITY_WARNING
                                                                      : SEVERITY_NOTE,
      span_for(wait->loop->header->loop_place),
      "this loop waits on %s for every block of a launch that %s; it never ends once the blocks do "
      "not all fit on the GPU",
      quoted_name(check, poll->read), size);
  finding->fix = "launch it with cudaLaunchCooperativeKernel, with a grid bounded by the occupancy";
  const char *name = name_of(check->arena, poll->read->operands[0]);
  add_site(check, finding, SITE_LOOP, wait->loop->header->loop_place, NULL);
  add_site(check, finding, SITE_POLL, poll->read->place, name);
  add_site(check, finding, SITE_WRITER, arrival->place, name);
  add_note(check, finding, span_for(arrival->place), "each block announces itself here");
  add_note(check, finding, launch->at, "the kernel is launched here");
  add_call_notes(check, finding);
}

void check_grid_spin(Check *check) {
  EACH (launch, check->subject->launches) {
    if (launch->cooperation != LAUNCH_IS_PLAIN || launch->is_bounded_by_device)
      continue;
    EACH (wait, check->subject->waits) {
      EACH (poll, wait->polls) {
        const Value *arrival = wait->is_bounded ? NULL : find_arrival(check->subject, wait, poll);
        if (arrival && !is_in_library_code(wait->loop->header->loop_place))
          report_spin(check, wait, poll, arrival, launch);
      }
    }
  }
}
