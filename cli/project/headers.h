// Follows a file's includes as text, to learn what it needs before clang runs.
#ifndef CUDALINT_PROJECT_HEADERS_H
#define CUDALINT_PROJECT_HEADERS_H

#include "analyzer/parse/parse.h"

// What the files of one run share.
typedef struct {
  Map includes_by_path, headers_by_repository;
} HeaderIndex;

typedef struct {
  Strings own;         // The user's headers that it reaches, resolved.
  Strings pytorch;     // The names of PyTorch's and Python's that it asks for.
  const char *special; // One that is a pipe or a device, or NULL.
} Headers;

// With `guesses`, adds to the flags the folders where the project keeps headers that are missing.
Headers find_headers(HeaderIndex *index, Compilation *compilation, bool guesses);

#endif
