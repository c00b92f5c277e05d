// PTX keeps an mbarrier's word opaque. Ours has the phase on top, and below it three counts.
#include "verifier/sim/machine/machine.h"

#include <string.h>

typedef struct {
  int64_t bytes : 21, pending : 21;
  uint64_t count : 20, is_open : 1, phase : 1;
} MbarrierWord;
_Static_assert(sizeof(MbarrierWord) == sizeof(uint64_t), "an mbarrier has eight bytes");

// What one instruction does to it.
typedef struct {
  int32_t arrivals, dropped, bytes;
  bool opens;
} Change;

#pragma GCC diagnostic ignored "-Wconversion" // Of bit-fields, whose counts wrap as a GPU's do.

static MbarrierWord word_from(uint64_t bits) {
  MbarrierWord word;
  memcpy(&word, &bits, sizeof word);
  return word;
}

static void store_word(Machine *machine, char *place, MbarrierWord word) {
  if (word.count && word.pending <= 0 && !word.bytes && !word.is_open) {
    word.phase ^= 1;
    word.pending += word.count;
  }
  memcpy(place, &word, sizeof word);
  machine->changes++;
  restart_survey(machine);
}

// Returns the word as it was.
static uint64_t change_word(const Step *step, unsigned lane, uint64_t address, Change change) {
  char *place = bytes_at(step, lane, address, sizeof(uint64_t));
  uint64_t old = 0;
  if (!place)
    return 0;
  memcpy(&old, place, sizeof old);
  MbarrierWord word = word_from(old);
  ThreadBlock *block = step->warp->block;
  if (change.opens && !word.is_open)
    PUSH(step->machine->arena, step->machine->open_phases,
         (OpenPhase){block->cluster[rank_of_owner(block, address)], offset_in_block(address)});
  word.is_open |= change.opens;
  word.pending -= change.arrivals;
  word.count -= change.dropped;
  word.bytes += change.bytes;
  store_word(step->machine, place, word);
  return old;
}

void deliver_bytes(const Step *step, unsigned lane, uint64_t mbarrier, uint32_t bytes) {
  change_word(
      step, lane, mbarrier,
      (Change){.bytes = -(int32_t)bytes,
               .opens = !bytes && step->op->statement->instruction.async == PTX_TENSOR_COPY});
}

bool complete_open_phase(Machine *machine) {
  EACH (open, machine->open_phases) {
    char *place = open->block->shared + open->offset;
    MbarrierWord word;
    memcpy(&word, place, sizeof word);
    if (word.pending > 0)
      continue;
    word.is_open = word.bytes = 0;
    store_word(machine, place, word);
    memmove(open, open + 1, (size_t)(&LAST(machine->open_phases) - open) * sizeof *open);
    machine->open_phases.count--;
    return true;
  }
  return false;
}

static bool has_passed(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  uint64_t address = inputs->of[PTX_ON_MBARRIER], given = inputs->of[PTX_NUMBER], bits = 0;
  const char *place = bytes_at(step, lane, address, sizeof bits);
  if (place)
    memcpy(&bits, place, sizeof bits);
  if (step->op->wait)
    step->warp->polls[lane] = (PolledWord){step->op, address, 0, 0};
  return place &&
         word_from(bits).phase != (has(step->op, Q_PARITY) ? given & 1 : word_from(given).phase);
}

static Change change_by(const Step *step, const AsyncInputs *inputs) {
  const PtxInstruction *instruction = &step->op->statement->instruction;
  bool arrives = instruction->async == PTX_ARRIVE ||
                 (instruction->async == PTX_TRACK && ptx_arrives_when_done(instruction));
  int32_t arrivals = ptx_part(instruction, PTX_NUMBER) ? (int32_t)inputs->of[PTX_NUMBER] : arrives;
  int32_t bytes = (int32_t)inputs->of[PTX_BYTES];
  return (Change){arrivals, has(step->op, Q_ARRIVE_DROP) ? arrivals : 0,
                  .bytes = instruction->async == PTX_DELIVER ? -bytes : bytes};
}

void run_mbarrier(const Step *step, unsigned lane, const AsyncInputs *inputs) {
  PtxAsync async = step->op->statement->instruction.async;
  uint64_t address = inputs->of[PTX_ON_MBARRIER], result = 0;
  if (async == PTX_TEST) {
    result = has_passed(step, lane, inputs);
  } else if (async == PTX_INIT) {
    char *place = bytes_at(step, lane, address, sizeof result);
    if (place)
      store_word(step->machine, place,
                 (MbarrierWord){.pending = (int64_t)inputs->of[PTX_NUMBER],
                                .count = inputs->of[PTX_NUMBER]});
  } else if (!inputs->of[PTX_RECEIVERS]) {
    result = change_word(step, lane, address, change_by(step, inputs));
  }
  EACH_LANE (rank, (Lanes)inputs->of[PTX_RECEIVERS])
    change_word(step, lane, address_in_block(address, rank), change_by(step, inputs));
  if (step->op->output_count)
    row_of(step->frame, step->op->out[0])[lane] = result;
  if ((async != PTX_TEST || result) && !step->machine->has_stopped)
    log_async(step, lane, inputs);
}

void count_pending(const Step *step) {
  EACH_LANE (lane, step->lanes) {
    int64_t pending = word_from(row_of(step->frame, step->op->in[0])[lane]).pending;
    row_of(step->frame, step->op->out[0])[lane] = (uint64_t)pending;
  }
}
