// All that a cached thing was made from: the files that were read, and those that were looked for
// in vain, since a header that appears earlier on the search path changes the result too.
#ifndef CUDALINT_CACHE_INPUTS_H
#define CUDALINT_CACHE_INPUTS_H

#include "common/cache/store.h"
#include "common/report/sources.h"

#include <time.h>

typedef struct {
  Cache *cache;
  time_t started;  // No later than the first read.
  Strings records; // Three strings each: kind, path and value.
  Map probed, absent_by_folder;
  Strings folders;
  bool is_unsettled; // Something moved while we read, so nothing may be saved.
} Inputs;

Inputs start_inputs(Cache *cache);
// `text` is what was read from it.
void depend_on_text(Inputs *inputs, const char *path, const char *text, size_t size);
// On its size and time alone, or on its absence.
void depend_on_time(Inputs *inputs, const char *path);
// On there being no such file under the folder. False if there is one.
bool depend_on_absence(Inputs *inputs, const char *folder, const char *name);
// On the inputs that another entry lists.
void depend_on_entry(Inputs *inputs, const char *key);
// An entry of the inputs, followed by `payload`.
Strings entry_of(Inputs *inputs, const char *payload);
// The payload of the entry, if its inputs are as they were; else NULL. `sources` may be NULL.
const char *load_payload(Cache *cache, const char *key, Sources *sources);

#endif
