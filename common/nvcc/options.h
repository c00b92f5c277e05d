// The words that nvcc knows, after `nvcc --help` of CUDA 13.0.
#ifndef CUDALINT_NVCC_OPTIONS_H
#define CUDALINT_NVCC_OPTIONS_H

#include <stdbool.h>

typedef enum {
  FLAG_FOLDER,
  FLAG_SYSTEM_FOLDER,
  FLAG_DEFINITION,
  FLAG_FORCED_INCLUDE,
  FLAG_STANDARD,
  FLAG_ARCH,
  FLAG_GENCODE,
  FLAG_LIBRARY,
  FLAG_HOST,
  FLAG_RESPONSE_FILE,
  FLAG_LANGUAGE,
  FLAG_RELOCATION,
  FLAG_PROGRAM, // It may be a path.
  FLAG_BUILD,   // It bears on what is built, and not on how the source is read.
  FLAG_OUTPUT,  // It says which files are written, or what is said meanwhile.
} FlagKind;

typedef struct {
  const char *short_name, *long_name;
  FlagKind kind;
} ValueFlag;

// NULL unless the flag takes a value. Leaves `value` NULL when that is the next word.
const ValueFlag *match_flag(const char *word, const char **value);
// Whether the word after this one is its value.
bool nvcc_flag_takes_next_word(const char *word);
// Whether a command line may give this flag before `--`.
bool is_source_flag(const char *word);

// Of the flags that take no value, as FLAG_BUILD and FLAG_OUTPUT.
bool is_build_switch(const char *word);
bool is_output_switch(const char *word);
// Whether it has the form of one of gcc's, which nvcc can hand on.
bool is_host_switch(const char *word);

#endif
