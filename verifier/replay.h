#ifndef CUDALINT_VERIFIER_REPLAY_H
#define CUDALINT_VERIFIER_REPLAY_H

#include "common/report/findings.h"
#include "verifier/options.h"

// The shell command that simulates the files of `program` again, with one seed.
const char *replay_command(Arena *arena, const VerifyOptions *options, const Report *program,
                           unsigned seed);
// The same for a finding of the deep tier.
const char *deep_replay_command(Arena *arena, const FileResult *file, Strings nvcc_flags);

#endif
