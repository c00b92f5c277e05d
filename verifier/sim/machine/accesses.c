// Loads, stores and atomics. The program's own threads may use the same memory meanwhile, so each
// word is read and written whole.
#include "verifier/sim/machine/machine.h"

#include <string.h>

static uint64_t read_word(const char *bytes, unsigned size) {
  return size == 4   ? __atomic_load_n((const uint32_t *)bytes, __ATOMIC_ACQUIRE)
         : size == 8 ? __atomic_load_n((const uint64_t *)bytes, __ATOMIC_ACQUIRE)
         : size == 2 ? __atomic_load_n((const uint16_t *)bytes, __ATOMIC_ACQUIRE)
                     : __atomic_load_n((const uint8_t *)bytes, __ATOMIC_ACQUIRE);
}

static void write_word(char *bytes, unsigned size, uint64_t value) {
  if (size == 4)
    __atomic_store_n((uint32_t *)bytes, (uint32_t)value, __ATOMIC_RELEASE);
  else if (size == 8)
    __atomic_store_n((uint64_t *)bytes, value, __ATOMIC_RELEASE);
  else if (size == 2)
    __atomic_store_n((uint16_t *)bytes, (uint16_t)value, __ATOMIC_RELEASE);
  else
    __atomic_store_n((uint8_t *)bytes, (uint8_t)value, __ATOMIC_RELEASE);
}

static bool replace_word(char *bytes, unsigned size, uint64_t old, uint64_t value) {
  return size == 4 ? __sync_bool_compare_and_swap((uint32_t *)bytes, (uint32_t)old, (uint32_t)value)
         : size == 8
             ? __sync_bool_compare_and_swap((uint64_t *)bytes, old, value)
             : __sync_bool_compare_and_swap((uint16_t *)bytes, (uint16_t)old, (uint16_t)value);
}

static uint64_t address_of(const Step *step, unsigned lane) {
  const SimOp *op = step->op;
  uint64_t address = row_of(step->frame, op->in[0])[lane] + (uint64_t)op->offset;
  return op->is_in_frame ? address_in(IN_LOCAL, step->frame->base + address)
         : op->window    ? address_in(op->window, address)
                         : address;
}

static uint64_t input_of(const Step *step, unsigned index, unsigned lane) {
  return row_of(step->frame, step->op->in[index])[lane];
}

static uint64_t poll(const Step *step, unsigned lane, uint64_t address, uint64_t value) {
  Warp *warp = step->warp;
  PolledWord *last = &warp->polls[lane];
  bool is_kept = warp->keeping >> lane & 1 && last->op == step->op && last->address == address;
  *last = (PolledWord){step->op, address, is_kept ? last->seen : value, value};
  warp->keeping = (warp->keeping & ~(1U << lane)) | (Lanes)step->op->keeps_value << lane;
  return last->seen;
}

static void finish(const Step *step, unsigned lane, uint64_t address, unsigned size, uint64_t value,
                   bool has_changed) {
  Machine *machine = step->machine;
  if (address >> WINDOW_SHIFT > IN_SHARED)
    return;
  machine->changes += has_changed;
  if (machine->survey.is_open)
    note_touch(step, address, size, has_changed);
  // The screen has not seen this access.
  if (window_of(address) == IN_SHARED)
    step->warp->block->screen = NULL;
  if (step->op->watching.treatment)
    log_access(step, lane, address, value, has_changed);
}

static void load(const Step *step, unsigned lane, uint64_t address, unsigned size) {
  const SimOp *op = step->op;
  const char *bytes = bytes_at(step, lane, address, size * op->output_count);
  uint64_t mixed = 0;
  for (size_t i = 0; bytes && i < op->output_count; i++) {
    uint64_t value = read_word(bytes + i * size, size);
    value = op->wait && !i ? poll(step, lane, address, value) : value;
    row_of(step->frame, op->out[i])[lane] =
        op->type.kind == TYPE_SIGNED ? extended(value, op->type) : value;
    mixed = mixed * 31 + value;
  }
  if (bytes)
    finish(step, lane, address, size * op->output_count, mixed, false);
}

static void store(const Step *step, unsigned lane, uint64_t address, unsigned size) {
  unsigned count = step->op->input_count - 1U;
  char *bytes = bytes_at(step, lane, address, size * count);
  uint64_t mixed = 0;
  bool has_changed = false;
  for (unsigned i = 0; bytes && i < count; i++, bytes += size) {
    uint64_t value = low_bits(input_of(step, i + 1, lane), 8 * size);
    has_changed |= read_word(bytes, size) != value;
    write_word(bytes, size, value);
    mixed = mixed * GOLDEN_RATIO + value;
  }
  if (bytes)
    finish(step, lane, address, size * count, mixed, has_changed);
}

// An addition of singles flushes subnormals in global memory, and keeps them in shared memory.
static void update(const Step *step, unsigned lane, uint64_t address, unsigned size) {
  static const SimOp flushing = {.type = {TYPE_FLOAT, 32, false},
                                 .variant = FLOAT_ADD,
                                 .qualifiers[Q_FTZ / 64] = UINT64_C(1) << Q_FTZ % 64};
  const SimOp *op = step->op;
  char *bytes = bytes_at(step, lane, address, size);
  if (!bytes)
    return;
  bool flushes = op->type.kind == TYPE_FLOAT && op->type.bits == 32 && !(address >> WINDOW_SHIFT);
  uint64_t in[MOST_INPUTS] = {0, input_of(step, 1, lane), input_of(step, 2, lane)}, value = 0;
  do {
    in[0] = read_word(bytes, size);
    value = low_bits(op->scalar(flushes ? &flushing : op, in), 8 * size);
  } while (value != in[0] && !replace_word(bytes, size, in[0], value));
  if (op->wait)
    poll(step, lane, address, in[0]);
  if (op->output_count)
    row_of(step->frame, op->out[0])[lane] = in[0];
  finish(step, lane, address, size, in[0], value != in[0]);
}

__attribute__((flatten)) void run_access(const Step *step) {
  const SimOp *op = step->op;
  Warp *warp = step->warp;
  unsigned size = op->type.bits / 8U << op->type.is_pair;
  EACH_LANE (lane, run_row_access(step, size) ? 0 : step->lanes) {
    uint64_t address = address_of(step, lane);
    if (op->kind == OP_LOAD)
      load(step, lane, address, size);
    else if (op->kind == OP_STORE)
      store(step, lane, address, size);
    else
      update(step, lane, address, size);
    // A thread sees its own writes.
    if (warp->keeping && op->kind != OP_LOAD && warp->polls[lane].address == address)
      warp->keeping &= ~(1U << lane);
  }
}

void log_gated_read(const Step *step) {
  const Recorder *recorder = step->machine->recorder;
  ThreadBlock *block = step->warp->block;
  unsigned size = recorder ? recorder->probes.items[step->op->watching.before]->operation.size : 0;
  Row addresses = {0};
  Lanes shared = 0;
  EACH_LANE (lane, recorder ? step->lanes : 0) {
    addresses[lane] = address_of(step, lane);
    shared |=
        (Lanes)(addresses[lane] - address_in(IN_SHARED, 0) + size <= block->grid->shared_size &&
                window_of(addresses[lane]) == IN_SHARED)
        << lane;
  }
  if (block->screen && shared == step->lanes && passes_screen(step, addresses, size))
    return;
  block->screen = shared ? NULL : block->screen;
  EACH_LANE (lane, recorder ? step->lanes : 0)
    if (window_of(addresses[lane]) <= IN_SHARED)
      log_access(step, lane, addresses[lane], 0, false);
}
