// Where a Python interpreter keeps its packages and headers. This is read off the disk, since the
// interpreter may be any program that a repository names.
#ifndef CUDALINT_PROJECT_PYTHON_H
#define CUDALINT_PROJECT_PYTHON_H

#include "common/base/arena.h"

typedef struct {
  Strings package_folders; // In the order of its search.
  const char *headers;     // The folder of Python.h, or NULL.
} Python;

// `program` is a path, or a name on PATH. False if there is no such file.
bool find_python(Arena *arena, const char *program, Python *python);

#endif
