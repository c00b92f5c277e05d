// Takes the PTX out of a fat binary. NVIDIA does not document the format: this layout was read off
// the output of nvcc, against which the tests check it.
#ifndef CUDALINT_BUILD_FATBIN_H
#define CUDALINT_BUILD_FATBIN_H

#include "common/base/arena.h"

#include <stdint.h>
#include <string.h>

#define FATBIN_MAGIC 0xba55ed50u

typedef struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t entries_size;
} FatbinHeader;

enum { FATBIN_KIND_PTX = 1, FATBIN_KIND_CUBIN = 2 };
enum {
  FATBIN_FLAG_LZ4 = 0x2000,
  FATBIN_FLAG_ZSTD = 0x8000,
  FATBIN_FLAG_SPECIFIC = 0x100000, // As in sm_90a.
  FATBIN_FLAG_FAMILY = 0x200000,   // As in sm_100f.
};
enum { ANY_CAPABILITY = 0 };

// The payload follows after `header_size` bytes.
typedef struct {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t payload_size; // With padding.
  uint32_t compressed_size, options_offset;
  uint16_t minor, major;
  uint32_t architecture, name_offset, name_size;
  uint64_t flags, reserved, expanded_size;
} FatbinEntry;

static inline size_t fatbin_size(const void *fatbin) {
  FatbinHeader header;
  memcpy(&header, fatbin, sizeof header);
  return header.header_size + header.entries_size;
}

// `image` is a fat binary, a cubin or PTX text. Sets `ptx` to the PTX of the code that the driver
// would run on a GPU of this capability, or to NULL. Returns NULL, or what is wrong.
const char *extract_ptx(Arena *arena, const char *image, size_t size, unsigned capability,
                        const char **ptx);

#endif
