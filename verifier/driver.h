// Writes a main for a file that has none.
#ifndef CUDALINT_DRIVER_H
#define CUDALINT_DRIVER_H

#include "verifier/observation.h"

typedef struct {
  const Kernel *kernel;
  const char *text; // "push<<<2, 64>>>(_, 100)", where _ is a generated argument.
  Inputs inputs;
} DriverLaunch;

typedef VEC(DriverLaunch) DriverLaunches;

// Returns NULL, or why the value of --launch names no kernel of a file without main.
const char *check_launch_option(Arena *arena, const char *option, const Report *report);
// A launch for each of `options` that names a kernel of the file, and one for each other kernel
// that a finding names, if its arguments can be generated.
DriverLaunches choose_launches(Arena *arena, const FileResult *file, const Report *report,
                               Strings options);
bool launch_reaches(const DriverLaunch *launch, const Finding *finding);
// Why no launch reaches the finding.
const char *why_not_driven(Arena *arena, const FileResult *file, const Finding *finding);
// C++ to follow the file's own text. The program's argument is the index of the launch to make.
const char *driver_source(Arena *arena, DriverLaunches launches);

#endif
