// Sorts the linted files into programs.
#ifndef CUDALINT_BUILD_PROGRAMS_H
#define CUDALINT_BUILD_PROGRAMS_H

#include "common/report/findings.h"
#include "verifier/build/nvcc.h"

typedef struct {
  Report report;      // Its files, with the one that has main first, and copies of their findings.
  VEC(size_t) origin; // For each of those findings, its place in the whole report.
} Program;

typedef VEC(Program) Programs;

// If one file has main, all are one program. Otherwise each file is its own.
Programs find_programs(Arena *arena, const Report *report);
// All the files and findings, for a program that is already built.
Program whole_program(Arena *arena, const Report *report);
// The lowest architecture that its files state, or 0.
unsigned stated_target(const Program *program);
// Its files, each with its own flags and then `more`. `capability` is the GPU's, or 0 without one.
Build build_of(Arena *arena, const Program *program, Strings more, unsigned capability);

#endif
