#include "verifier/build/fatbin.h"

#include "common/nvcc/targets.h"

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

static bool is_compressed(const FatbinEntry *entry) {
  return entry->flags & (FATBIN_FLAG_LZ4 | FATBIN_FLAG_ZSTD);
}

static const char *expand(Arena *arena, const FatbinEntry *entry, const char *payload,
                          const char **ptx) {
  if (!is_compressed(entry)) {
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

typedef struct {
  FatbinEntry header;
  const char *payload;
  Target target;
} Entry;
typedef VEC(Entry) Entries;

static const char *list_entries(Arena *arena, const char *at, const char *end, Entries *entries) {
  while (at < end) {
    FatbinEntry entry;
    size_t left = (size_t)(end - at);
    if (left < sizeof entry)
      return "the fat binary ends inside an entry";
    memcpy(&entry, at, sizeof entry);
    if (entry.header_size < sizeof entry || entry.header_size > left ||
        entry.payload_size > left - entry.header_size)
      return "an entry runs past the end of the fat binary";
    int suffix = entry.flags & FATBIN_FLAG_SPECIFIC ? 'a'
                 : entry.flags & FATBIN_FLAG_FAMILY ? 'f'
                                                    : 0;
    PUSH(arena, *entries,
         (Entry){entry, at + entry.header_size, {entry.architecture, (char)suffix}});
    at += entry.header_size + entry.payload_size;
  }
  return NULL;
}

// Machine code runs only within its generation.
static const Entry *best_entry(Entries entries, unsigned kind, unsigned capability) {
  const Entry *best = NULL;
  EACH (entry, entries) {
    bool fits = (capability == ANY_CAPABILITY || runs_on(entry->target, capability)) &&
                (kind == FATBIN_KIND_PTX || entry->target.number / 10 == capability / 10);
    if (entry->header.kind == kind && fits && !(best && outranks(best->target, entry->target)))
      best = entry;
  }
  return best;
}

// The virtual architecture that a cubin was compiled from. CUDA 13 has it in the note .nv.cuinfo,
// and CUDA 12 in the ELF header's flags.
static unsigned source_of_cubin(Arena *arena, const Entry *cubin) {
  static const char note[] = "\xe8\x03\0\0NVIDIA Corp";
  enum { NOTE_VERSION_SIZE = 2, ABI_VERSION_AT = 8, OLD_ABI = 7, OLD_SOURCE_AT = 50 };
  const char *bytes = NULL;
  if (expand(arena, &cubin->header, cubin->payload, &bytes))
    return cubin->target.number;
  size_t size =
      is_compressed(&cubin->header) ? cubin->header.expanded_size : cubin->header.payload_size;
  const char *found = memmem(bytes, size, note, sizeof note);
  size_t at = size > ABI_VERSION_AT && bytes[ABI_VERSION_AT] == OLD_ABI ? OLD_SOURCE_AT
              : found ? (size_t)(found - bytes) + sizeof note + NOTE_VERSION_SIZE
                      : size;
  return at < size ? (uint8_t)bytes[at] : cubin->target.number;
}

// The driver prefers machine code. PTX for another target than that was made from is other code.
static const Entry *entry_that_runs(Arena *arena, Entries entries, unsigned capability) {
  const Entry *cubin = best_entry(entries, FATBIN_KIND_CUBIN, capability);
  const Entry *found = best_entry(entries, FATBIN_KIND_PTX, capability);
  if (!cubin || !found)
    return found;
  unsigned source = source_of_cubin(arena, cubin);
  found = NULL;
  EACH (entry, entries)
    if (entry->header.kind == FATBIN_KIND_PTX && entry->target.number == source &&
        entry->target.suffix == (source == cubin->target.number ? cubin->target.suffix : 0))
      found = entry;
  return found;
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
  Entries entries = {0};
  const char *first = image + header.header_size;
  const char *problem = list_entries(arena, first, first + header.entries_size, &entries);
  const Entry *entry = problem ? NULL : entry_that_runs(arena, entries, capability);
  return entry ? expand(arena, &entry->header, entry->payload, ptx) : problem;
}
