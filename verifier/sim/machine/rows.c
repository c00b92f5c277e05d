// What a warp does to whole rows: masks, and loads and stores whose lanes all lie in one region.
#include "verifier/sim/machine/machine.h"

#define EACH_OF_ROW(lane) for (uint64_t lane = 0; lane < WARP_SIZE; lane++)

VECTORISED Lanes lanes_set_in(const uint64_t *row) {
  uint64_t lanes = 0;
#pragma omp simd reduction(| : lanes)
  EACH_OF_ROW (lane)
    lanes |= (row[lane] & 1) << lane;
  return (Lanes)lanes;
}

VECTORISED void narrow_row(uint32_t *to, const uint64_t *from) {
#pragma omp simd
  EACH_OF_ROW (lane)
    to[lane] = (uint32_t)from[lane];
}

VECTORISED void copy_lanes(uint64_t *to, const uint64_t *from, Lanes lanes) {
#pragma omp simd
  EACH_OF_ROW (lane)
    to[lane] ^= (to[lane] ^ from[lane]) & (0 - ((uint64_t)lanes >> lane & 1));
}

VECTORISED Lanes lanes_in_sample(const uint64_t *addresses, uint64_t base, uint64_t salt,
                                 unsigned level) {
  enum { LINE = 32 };
  uint64_t lanes = 0, limit = UINT64_MAX >> level;
#pragma omp simd reduction(| : lanes)
  EACH_OF_ROW (lane)
    lanes |= (uint64_t)(((addresses[lane] - base) / LINE + salt) * GOLDEN_RATIO <= limit) << lane;
  return (Lanes)lanes;
}

typedef struct {
  uint64_t lowest, highest, any_bits;
} Spread;

// A lane that takes no part gets the address of one that does.
VECTORISED static Spread find_addresses(const Step *step, uint64_t *addresses) {
  const SimOp *op = step->op;
  const uint64_t *bases = row_of(step->frame, op->in[0]), lanes = step->lanes;
  Window window = op->is_in_frame ? IN_LOCAL : op->window;
  uint64_t offset = (uint64_t)op->offset + (op->is_in_frame ? step->frame->base : 0);
  uint64_t kept = window ? UINT32_MAX : UINT64_MAX, mark = address_in(window, 0);
  uint64_t first = bases[__builtin_ctzll(lanes)], lowest = UINT64_MAX, highest = 0, any_bits = 0;
#pragma omp simd reduction(min : lowest) reduction(max : highest) reduction(| : any_bits)
  EACH_OF_ROW (lane) {
    uint64_t base = first ^ ((first ^ bases[lane]) & (0 - (lanes >> lane & 1)));
    uint64_t address = addresses[lane] = ((base + offset) & kept) | mark;
    lowest = address < lowest ? address : lowest;
    highest = address > highest ? address : highest;
    any_bits |= address;
  }
  return (Spread){lowest, highest, any_bits};
}

// Each lane's bytes are at `origin`, plus its address, plus its number times `stride`.
typedef struct {
  uintptr_t origin, stride;
  MemoryRange range;
} Region;

static Region region_at(const Step *step, uint64_t address) {
  const Warp *warp = step->warp;
  const Grid *grid = warp->block->grid;
  Memory *memory = &step->machine->memory;
  Window window = window_of(address);
  uint64_t start = address_in(window, 0);
  if (window == IN_SHARED)
    return (Region){(uintptr_t)warp->block->shared - start, 0, {start, grid->shared_size}};
  if (window == IN_LOCAL)
    return (Region){(uintptr_t)warp->stacks - start, warp->stack_size, {start, warp->stack_size}};
  if (window == IN_PARAMETERS)
    return (Region){
        (uintptr_t)grid->parameters - start, 0, {start, grid->executable->parameter_size}};
  const Allocation *found = find_allocation(memory, address);
  return found ? (Region){(uintptr_t)memory->bytes - memory->base,
                          0,
                          {found->record.address, found->record.size}}
               : (Region){0};
}

// NOLINTBEGIN(performance-no-int-to-ptr,bugprone-macro-parentheses)
#define WORD_AT(type, lane) ((type *)(region.origin + addresses[lane] + (lane) * region.stride))

// The program's own threads may use the same memory meanwhile, so each word moves whole.
#define MOVERS(type)                                                                               \
  static void load_##type(Region region, const uint64_t *addresses, uint64_t *values) {            \
    _Pragma("GCC unroll 8") EACH_OF_ROW (lane) values[lane] =                                      \
        __atomic_load_n(WORD_AT(type, lane), __ATOMIC_ACQUIRE);                                    \
  }                                                                                                \
  static Lanes store_##type(Region region, const uint64_t *addresses, const uint64_t *values,      \
                            Lanes lanes) {                                                         \
    Lanes changed = 0;                                                                             \
    EACH_LANE (lane, lanes) {                                                                      \
      type *word = WORD_AT(type, lane);                                                            \
      changed |= (Lanes)(__atomic_load_n(word, __ATOMIC_RELAXED) != (type)values[lane]) << lane;   \
      __atomic_store_n(word, (type)values[lane], __ATOMIC_RELEASE);                                \
    }                                                                                              \
    return changed;                                                                                \
  }
MOVERS(uint8_t)
MOVERS(uint16_t)
MOVERS(uint32_t)
MOVERS(uint64_t)
// NOLINTEND(performance-no-int-to-ptr,bugprone-macro-parentheses)

static void load_row(const Step *step, Region region, const uint64_t *addresses, unsigned size) {
  static void (*const loads[])(Region, const uint64_t *, uint64_t *) = {
      load_uint8_t, load_uint16_t, load_uint32_t, load_uint64_t};
  const SimOp *op = step->op;
  for (unsigned i = 0; i < op->output_count; i++, region.origin += size) {
    Row spare;
    uint64_t *results = row_of(step->frame, op->out[i]);
    uint64_t *values = step->lanes == step->warp->alive ? results : spare;
    loads[__builtin_ctz(size)](region, addresses, values);
    if (op->type.kind == TYPE_SIGNED)
      EACH_OF_ROW (lane)
        values[lane] = extended(values[lane], op->type);
    if (values == spare)
      copy_lanes(results, spare, step->lanes);
  }
}

static Lanes store_row(const Step *step, Region region, const uint64_t *addresses, unsigned size) {
  static Lanes (*const stores[])(Region, const uint64_t *, const uint64_t *, Lanes) = {
      store_uint8_t, store_uint16_t, store_uint32_t, store_uint64_t};
  Lanes changed = 0;
  for (unsigned i = 1; i < step->op->input_count; i++, region.origin += size)
    changed |= stores[__builtin_ctz(size)](region, addresses, row_of(step->frame, step->op->in[i]),
                                           step->lanes);
  return changed;
}

bool run_row_access(const Step *step, unsigned size) {
  const SimOp *op = step->op;
  if (op->kind == OP_ATOMIC || op->wait || op->watching.after || step->warp->keeping ||
      size > sizeof(uint64_t))
    return false;
  Row addresses;
  Spread spread = find_addresses(step, addresses);
  Region region = region_at(step, spread.lowest);
  unsigned whole = size * (op->kind == OP_LOAD ? op->output_count : op->input_count - 1U);
  if (spread.any_bits & (whole - 1) || !range_holds(region.range, spread.lowest) ||
      !range_holds(region.range, spread.highest) ||
      !range_holds(region.range, spread.highest + whole - 1))
    return false;
  bool is_logged = op->watching.before && step->machine->recorder &&
                   !(step->warp->block->screen && window_of(spread.lowest) == IN_SHARED &&
                     passes_screen(step, addresses, whole));
  Lanes changed = 0;
  if (op->kind == OP_LOAD)
    load_row(step, region, addresses, size);
  else
    changed = store_row(step, region, addresses, size);
  if (window_of(spread.lowest) > IN_SHARED)
    return true;
  step->machine->changes += (unsigned)__builtin_popcount(changed);
  EACH_LANE (lane, step->machine->survey.is_open ? step->lanes : 0)
    note_touch(step, addresses[lane], whole, changed >> lane & 1);
  if (is_logged)
    log_row(step, addresses, size);
  return true;
}
