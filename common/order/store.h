// The detector's memory: arrays that never move, and hash tables, which can all be emptied at once.
#ifndef CUDALINT_ORDER_STORE_H
#define CUDALINT_ORDER_STORE_H

#include <stddef.h>
#include <stdint.h>

// Element 0 is never handed out, so that 0 can mean none.
#define POOL(type)                                                                                 \
  struct {                                                                                         \
    type *items;                                                                                   \
    uint32_t last;                                                                                 \
  }

// Zeroed address space, which costs memory only where it is touched.
void *reserve(size_t size);
// `wanted`, or that share of the limit that `ulimit -v` sets, if that is less.
size_t within_address_space(size_t wanted, unsigned share);
// Gives the memory back, and leaves the address space.
void discard(void *items, size_t size);

typedef struct {
  uint64_t key;
  uint32_t subkey, value;
} TableEntry;

// From two keys to a number that is not 0. All zeroes is the empty table.
typedef struct {
  TableEntry *entries;
  size_t count, capacity;
} Table;

void grow_table(Table *table);
void empty_table(Table *table);

static inline TableEntry *find_entry(const Table *table, uint64_t key, uint32_t subkey) {
  uint64_t hash = (key + subkey * UINT64_C(0xbf58476d1ce4e5b9)) * UINT64_C(0x9e3779b97f4a7c15);
  for (size_t at = hash >> 32;; at++) {
    TableEntry *entry = &table->entries[at & (table->capacity - 1)];
    if (!entry->value || (entry->key == key && entry->subkey == subkey))
      return entry;
  }
}

static inline uint32_t table_get(const Table *table, uint64_t key, uint32_t subkey) {
  return table->count ? find_entry(table, key, subkey)->value : 0;
}

// If the slot holds 0, the caller must fill it before the table is used again.
static inline uint32_t *table_slot(Table *table, uint64_t key, uint32_t subkey) {
  if (table->count * 2 >= table->capacity)
    grow_table(table);
  TableEntry *entry = find_entry(table, key, subkey);
  if (!entry->value) {
    *entry = (TableEntry){key, subkey, 0};
    table->count++;
  }
  return &entry->value;
}

#endif
