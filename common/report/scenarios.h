// A launch worth running, as far as the source tells: what is fixed, and what each open argument is
// for. The analyzer writes it, and the deep tier and the verifier's harness make the rest up.
#ifndef CUDALINT_REPORT_SCENARIOS_H
#define CUDALINT_REPORT_SCENARIOS_H

#include "common/base/arena.h"

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum {
  ARGUMENT_IS_FIXED,  // To `number`.
  ARGUMENT_IS_SIZE,   // A test or a loop depends on it.
  ARGUMENT_IS_EXTENT, // It bounds the index of a thread in the grid, along the axis `number`.
  ARGUMENT_IS_STRIDE, // Only addresses in global memory depend on it.
  ARGUMENT_IS_MODE,   // It is compared with `number`.
  ARGUMENT_IS_REAL,
  ARGUMENT_IS_TENSOR_MAP,
  ARGUMENT_HAS_INTEGERS, // A pointer, as are the rest, to elements of `number` bytes.
  ARGUMENT_HAS_REALS,
  ARGUMENT_HAS_POINTERS,
  ARGUMENT_ROLES
} ArgumentRole;

// A parameter, or one scalar within it.
typedef struct {
  const char *name;
  unsigned parameter, offset;
  unsigned size; // 0 for the whole of a parameter whose type rests on a template's.
  ArgumentRole role;
  int64_t number;
} Argument;
typedef VEC(Argument) Arguments;

typedef struct {
  const char *spelling; // Of the kernel. The arguments of a template that nothing uses are guessed.
  const char *symbol;   // As clang mangles it; NULL for such a guess.
  uint32_t grid[3], block[3];
  bool knows_grid, knows_block;
  bool suits_several_warps; // If the block is guessed, the kernel shows that it is meant for that.
  bool is_cooperative, uses_dynamic_shared;
  bool tests_data;
  Arguments arguments;
} Scenario;
typedef VEC(Scenario) Scenarios;

static inline bool is_pointer_argument(const Argument *argument) {
  return argument->role >= ARGUMENT_HAS_INTEGERS;
}

// The value of an argument that is a whole number. All sizes are `size`.
int64_t number_for_argument(const Scenario *scenario, const Argument *argument, unsigned size,
                            bool takes_modes);
bool has_argument(const Scenario *scenario, ArgumentRole role);
// "k<<<2, dim3(32, 8)>>>"
const char *describe_shape(Arena *arena, const char *kernel, const uint32_t *grid,
                           const uint32_t *block);

json_t *scenario_to_json(const Scenario *scenario);
bool scenario_from_json(Arena *arena, json_t *json, Scenario *scenario);

#endif
