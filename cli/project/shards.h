#ifndef CUDALINT_PROJECT_SHARDS_H
#define CUDALINT_PROJECT_SHARDS_H

#include "common/report/sources.h"

// Part `shard`, from 1, of `count`. A file stays with those that define the kernels it names, since
// a kernel is judged by its launches.
Strings shard_of(Sources *sources, Strings paths, unsigned shard, unsigned count);

#endif
