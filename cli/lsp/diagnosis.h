// Lints one open buffer, in a process of its own.
#ifndef CUDALINT_LSP_DIAGNOSIS_H
#define CUDALINT_LSP_DIAGNOSIS_H

#include "cli/options.h"
#include "common/report/json.h"

#include <sys/types.h>

typedef struct {
  pid_t process; // 0 if none is running.
  int ending;    // Becomes readable when it has ended.
  int output;
} Diagnosis;

// `buffers` has the text of each, by URI.
Diagnosis start_diagnosis(const Options *options, json_t *buffers, const char *uri);
// Its "diagnostics" and "actions" are lists by URI, and "reads" is the set of the other buffers
// that it rests on.
json_t *await_diagnosis(Diagnosis *diagnosis, const char *uri);
void drop_diagnosis(Diagnosis *diagnosis);

#endif
