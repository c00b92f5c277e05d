#include "verifier/fatbin.h"

#include <lz4.h>
#include <stdbool.h>
#include <zstd.h>

enum { MAX_PTX_BYTES = 1 << 30 };

static bool expand_lz4(const FatbinEntry *entry, const char *payload, char *text) {
  return LZ4_decompress_safe(payload, text, (int)entry->compressed_size,
                             (int)entry->expanded_size) == (int)entry->expanded_size;
}

static bool expand_zstd(const FatbinEntry *entry, const char *payload, char *text) {
  return ZSTD_decompress(text, entry->expanded_size, payload, entry->compressed_size) ==
         entry->expanded_size;
}

static const char *expand(Arena *arena, const FatbinEntry *entry, const char *payload,
                          const char **ptx) {
  if (!(entry->flags & (FATBIN_FLAG_LZ4 | FATBIN_FLAG_ZSTD))) {
    *ptx = arena_strndup(arena, payload, entry->payload_size);
    return NULL;
  }
  if (entry->compressed_size > entry->payload_size || entry->compressed_size > MAX_PTX_BYTES ||
      entry->expanded_size > MAX_PTX_BYTES)
    return "the fat binary gives an impossible size for its PTX";
  char *text = arena_alloc(arena, entry->expanded_size + 1);
  if (!(entry->flags & FATBIN_FLAG_ZSTD ? expand_zstd : expand_lz4)(entry, payload, text))
    return "the PTX in the fat binary does not decompress";
  *ptx = text;
  return NULL;
}

static const char *read_entries(Arena *arena, const char *at, const char *end, unsigned capability,
                                const char **ptx) {
  FatbinEntry best = {0};
  const char *best_payload = NULL;
  while (at < end) {
    FatbinEntry entry;
    size_t left = (size_t)(end - at);
    if (left < sizeof entry)
      return "the fat binary ends inside an entry";
    memcpy(&entry, at, sizeof entry);
    if (entry.header_size < sizeof entry || entry.header_size > left ||
        entry.payload_size > left - entry.header_size)
      return "an entry runs past the end of the fat binary";
    if (entry.kind == FATBIN_KIND_PTX && entry.architecture <= capability &&
        entry.architecture >= best.architecture) {
      best = entry;
      best_payload = at + entry.header_size;
    }
    at += entry.header_size + entry.payload_size;
  }
  return best_payload ? expand(arena, &best, best_payload, ptx) : NULL;
}

const char *extract_ptx(Arena *arena, const char *image, size_t size, unsigned capability,
                        const char **ptx) {
  *ptx = NULL;
  FatbinHeader header = {0};
  memcpy(&header, image, size < sizeof header ? size : sizeof header);
  if (header.magic != FATBIN_MAGIC) {
    if (size < 4 || memcmp(image, "\177ELF", 4) != 0)
      *ptx = arena_strndup(arena, image, size);
    return NULL;
  }
  if (header.header_size < sizeof header || header.header_size > size ||
      header.entries_size > size - header.header_size)
    return "the fat binary is cut short";
  const char *entries = image + header.header_size;
  return read_entries(arena, entries, entries + header.entries_size, capability, ptx);
}
