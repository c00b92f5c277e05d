// Which of a project's files bear on which: by an include, or by the launch of a kernel.
#ifndef CUDALINT_PROJECT_INDEX_H
#define CUDALINT_PROJECT_INDEX_H

#include "common/cache/store.h"
#include "common/report/sources.h"

typedef struct IndexedFile IndexedFile;
typedef VEC(IndexedFile *) IndexedFiles;

typedef struct {
  Sources *sources;
  IndexedFiles files;
  Map by_path;
  Map includers; // By the last part of an included name.
} ProjectIndex;

// The paths are resolved, as are all that the index gives. `cache` may be NULL; it keeps what was
// read of each file under `name`, until the file changes.
ProjectIndex open_index(Sources *sources, Cache *cache, const char *name, Strings paths);
// The sources that may include the header, those that launch its kernels first.
Strings includers_of(const ProjectIndex *index, const char *header);
// The sources that launch a kernel of this one, or define one that it launches.
Strings partners_of(const ProjectIndex *index, const char *path);

#endif
