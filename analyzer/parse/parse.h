// Runs libclang on a file, and lists its functions.
#ifndef CUDALINT_PARSE_H
#define CUDALINT_PARSE_H

#include "analyzer/ir/ir.h"
#include "common/cache/inputs.h"
#include "common/nvcc/flags.h"

// A file, and how to read it.
typedef struct {
  const char *path;
  const char
      *focus; // If set, a header of that file, whose functions are linted in place of its own.
  SourceFlags flags;
  Target target;           // See choose_target().
  const char *toolkit;     // NULL to use the bundled declarations.
  Strings torch_stand_ins; // The headers of PyTorch that ours stand in for.
  Sources *sources;
  bool is_eager_to_precompile;
} Compilation;

typedef struct {
  const Compilation *compilation;
  const char *text;
  Target target;  // Of the device code; none parses the host side.
  Inputs *inputs; // Gets what was read. NULL to use no cache.
} ParseRequest;

// A test of __CUDA_ARCH__ against a number holds for the targets on one side of some cuts.
typedef struct {
  VEC(unsigned) cuts; // Each is the first value above it, such as 800.
  bool are_open;      // Some test is not of that form, and may tell any two targets apart.
} TargetTests;

typedef struct {
  // The functions that the main file defines, and the kernels of the user's headers. Lowering adds
  // the lambdas and the instantiated kernels that it meets.
  Functions functions;
  VEC(Definition *) definitions; // Of the user's functions, wherever they stand.
  const char *loss;              // Why device code or a launch was not understood; NULL if all was.
  VEC(Gap) unread;               // The errors that may have cost device code.
  unsigned architecture;         // The number of the request's target.
  unsigned errors;               // That the compiler gave.
  bool has_main;
  bool tests_architecture; // The user's code names __CUDA_ARCH__, or a macro that rests on it.
  TargetTests target_tests;
  bool mentions_cooperative; // A lowered function names the cooperative launch attribute.
  bool mentions_early_start; // The same for that of a programmatic dependent launch.
} Unit;

// Returns NULL, or why the file could not be parsed at all.
const char *parse_unit(Arena *arena, const ParseRequest *request, Unit **unit);
void close_unit(Unit *unit);

#endif
