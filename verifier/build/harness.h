// Writes a main for a file that has none.
#ifndef CUDALINT_BUILD_HARNESS_H
#define CUDALINT_BUILD_HARNESS_H

#include "verifier/judge/observation.h"

typedef struct {
  const Kernel *kernel;
  const char *text; // "push<<<2, 64>>>(_, 100)", where _ is a generated argument.
  const char *code; // The same, as C++.
  InputOrigin inputs;
} HarnessLaunch;

typedef VEC(HarnessLaunch) HarnessLaunches;

// Returns NULL, or why the value of --launch names no kernel of a file without main.
const char *check_launch_option(Arena *arena, const char *option, const Report *report);
// A launch for each of `options` that names a kernel of the file, and one for each other kernel
// that a finding names. With `wants_all` and no options, one for every kernel.
HarnessLaunches choose_launches(Arena *arena, const FileResult *file, const Report *report,
                                Strings options, bool wants_all);
bool launch_reaches(const HarnessLaunch *launch, const Finding *finding);
// Why no launch reaches the finding.
const char *why_not_driven(Arena *arena, const FileResult *file, const Finding *finding);
// C++ to follow the file's own text. The program's argument is the index of the launch to make.
const char *harness_source(Arena *arena, HarnessLaunches launches);

#endif
