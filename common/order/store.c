#include "common/order/store.h"

#include "common/report/findings.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

void *reserve(size_t size) {
  void *items =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (items == MAP_FAILED)
    err(EXIT_TROUBLE, "the race detector has no memory");
  madvise(items, size, MADV_HUGEPAGE);
  return items;
}

size_t within_address_space(size_t wanted, unsigned share) {
  enum { MEBIBYTE = 1 << 20 };
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur / share < wanted ? limit.rlim_cur / share / MEBIBYTE * MEBIBYTE : wanted;
}

void discard(void *items, size_t size) {
  madvise(items, size, MADV_DONTNEED);
}

__attribute__((noinline, cold)) void grow_table(Table *table) {
  enum { SMALLEST = 256 };
  Table grown = {.count = table->count,
                 .capacity = table->capacity ? 2 * table->capacity : SMALLEST};
  grown.entries = reserve(grown.capacity * sizeof(TableEntry));
  for (size_t i = 0; i < table->capacity; i++)
    if (table->entries[i].value)
      *find_entry(&grown, table->entries[i].key, table->entries[i].subkey) = table->entries[i];
  empty_table(table);
  *table = grown;
}

void empty_table(Table *table) {
  if (table->entries)
    munmap(table->entries, table->capacity * sizeof(TableEntry));
  *table = (Table){0};
}
