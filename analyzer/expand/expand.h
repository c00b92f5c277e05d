// Expansion: from a kernel or a host function down, inlines calls, turns variables and structs into
// SSA values and folds constants, all in one pass.
#ifndef CUDALINT_EXPAND_H
#define CUDALINT_EXPAND_H

#include "analyzer/ir/ir.h"

// A constant that a launch passes: a whole argument, or the field of one that `path` names.
typedef struct {
  unsigned parameter;
  Strings path;
  int64_t number;
  bool is_alias; // It is the same pointer as the earlier argument `number`.
} KnownArgument;

// What one launch fixes. A size of 0 is not known.
typedef struct {
  uint32_t grid[AXES], block[AXES];
  VEC(KnownArgument) arguments;
} LaunchShape;

typedef struct {
  Graph *graph;
  Functions skipped; // Called, but too large to inline. Each should become a root.
  const char *loss;  // Why the graph leaves out code that matters; NULL if it does not.
} Expansion;

// `shape` may be NULL.
Expansion expand(Arena *arena, Function *root, Side side, const LaunchShape *shape);
// Lowers the function and all that it calls.
const Summary *summary_of(Function *function, Side side);

#endif
