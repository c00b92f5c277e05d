// Files built into the binary by cmake/Embed.cmake. Each list ends with a NULL name.
#ifndef CUDALINT_BASE_EMBEDDED_H
#define CUDALINT_BASE_EMBEDDED_H

#include <stddef.h>

typedef struct {
  const char *name, *text;
  size_t size;
} EmbeddedFile;

extern const EmbeddedFile embedded_models[];
extern const EmbeddedFile embedded_pages[];
extern const EmbeddedFile embedded_headers[];

#endif
