// Proves a hang. Over a span of rounds, each thread must stay blocked, or go round a loop with the
// same state in each turn; and no word that any thread reads may change.
#include "verifier/sim/machine/machine.h"

enum {
  WORD_IS_READ = 1,
  WORD_IS_CHANGED = 2,
  REPEATS_NEEDED = 2,
  FIRST_START = 8,
  MOST_WORDS = 1 << 20
};

bool pass_turn(const Step *step) {
  const SimOp *op = step->op;
  Warp *warp = step->warp;
  uint32_t survey = step->machine->survey.number;
  bool are_all_same = true;
  EACH_LANE (lane, step->lanes) {
    uint64_t state = (uintptr_t)op;
    EACH (slot, op->state)
      state = ((state ^ state >> 29) + row_of(step->frame, *slot)[lane]) * GOLDEN_RATIO;
    Lap *lap = &warp->laps[op->part][lane];
    bool is_same = lap->state == state;
    *lap = (Lap){state, survey, is_same && lap->survey == survey ? lap->repeats + 1 : 0};
    are_all_same &= is_same;
    bool is_idle = warp->idle >> lane & 1;
    if (lap->repeats >= REPEATS_NEEDED && !(is_idle && warp->waits[lane]->wait->findings.count))
      warp->waits[lane] = op;
    if (lap->repeats >= REPEATS_NEEDED)
      warp->idle |= 1U << lane;
    else if (is_idle && warp->waits[lane] == op)
      warp->idle &= ~(1U << lane);
  }
  return are_all_same;
}

static void close_survey(Survey *survey) {
  survey->is_open = false;
  if (survey->words.count)
    empty_table(&survey->words);
}

void restart_survey(Machine *machine) {
  close_survey(&machine->survey);
  machine->survey.quiet_rounds = 0;
  machine->survey.next_start = FIRST_START;
}

// What a loop that nothing can end reads makes no difference, and nor does a value that is kept.
void note_touch(const Step *step, uint64_t address, unsigned size, bool has_changed) {
  Survey *survey = &step->machine->survey;
  const SimOp *op = step->op;
  uint32_t use =
      (has_changed ? WORD_IS_CHANGED : 0) | (op->may_steer && !op->keeps_value ? WORD_IS_READ : 0);
  const ThreadBlock *block = step->warp->block;
  uint32_t owner = window_of(address) ? block->cluster[rank_of_owner(block, address)]->id : 0;
  address = owner ? offset_in_block(address) : address;
  for (uint64_t word = address / 4; use && survey->is_open && word <= (address + size - 1) / 4;
       word++) {
    uint32_t *uses = table_slot(&survey->words, word, owner);
    *uses |= use;
    if (*uses == (WORD_IS_READ | WORD_IS_CHANGED) || survey->words.count > MOST_WORDS)
      close_survey(survey);
  }
}

static void open_survey(Machine *machine, bool is_confirming) {
  machine->survey.number++;
  machine->survey.is_open = true;
  machine->survey.is_confirming = is_confirming;
  EACH_WARP (warp, machine)
    warp->moved = warp->idle = 0;
}

// In lock step, a path that could run never does while the one above it spins.
static bool is_stuck(const Machine *machine, const Warp *warp) {
  Lanes held = ~warp->moved;
  for (const LanePath *path = warp->paths; path < warp->paths + warp->path_count; path++)
    if (path->state == PATH_RUNS && (machine->schedule == SCHEDULE_NATIVE || !warp->idle))
      held &= ~path->lanes;
  return !(warp->alive & ~warp->idle & ~held);
}

// A survey costs time, so each starts twice as late as the last. It is taken twice, since a thread
// may have left its loop for what another did before that one came to rest.
bool proves_stall(Machine *machine) {
  Survey *survey = &machine->survey;
  if (++survey->quiet_rounds >= survey->next_start) {
    survey->next_start = 2 * survey->quiet_rounds;
    close_survey(survey);
    open_survey(machine, false);
    return false;
  }
  if (!survey->is_open)
    return false;
  EACH_WARP (warp, machine)
    if (!is_stuck(machine, warp))
      return false;
  if (survey->is_confirming)
    return true;
  open_survey(machine, true);
  return false;
}
