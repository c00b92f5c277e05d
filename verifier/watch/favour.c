// An array is handed off if a thread writes to it and then signals, with no barrier between.
#include "verifier/watch/favour.h"

#include "verifier/watch/operations.h"

static bool is_global_access(const PtxInstruction *instruction) {
  return is_shareable_access(instruction) && space_accessed(instruction) != PTX_SPACE_SHARED;
}

static bool has_same_array(const Probe *one, const Probe *other) {
  return (one->variable || one->parameter) && one->variable == other->variable &&
         one->parameter == other->parameter;
}

static void favour_array(Probe *write, Probes probes, size_t first) {
  for (size_t i = first; i < probes.count; i++)
    probes.items[i]->is_favoured |= has_same_array(write, probes.items[i]);
  write->is_favoured = true;
}

void favour_hand_offs(const PtxFunction *function, const Watching *watchings, Probes probes,
                      size_t first) {
  bool signal_follows = false;
  for (size_t i = function->statements.count; i--;) {
    const PtxInstruction *instruction = &function->statements.items[i].instruction;
    signal_follows &= instruction->class != PTX_BARRIER;
    if (!is_global_access(instruction) || instruction->class == PTX_LOAD || !watchings[i].before)
      continue;
    Probe *write = probes.items[watchings[i].before];
    if (watchings[i].treatment == LOG_ALWAYS)
      signal_follows = true;
    else if (signal_follows && !write->is_favoured)
      favour_array(write, probes, first);
  }
  for (size_t i = first; i < probes.count; i++) {
    Probe *probe = probes.items[i];
    probe->is_favoured =
        (probe->is_favoured || probe->is_data) && is_global_access(&probe->statement->instruction);
  }
}
