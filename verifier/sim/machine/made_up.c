#include "verifier/sim/machine/made_up.h"

#include <string.h>

enum { PAGE_SIZE = 1024, MOST_PAGES = 1 << 17, REGION_SHIFT = 36, POINTEE_SHIFT = 26 };
// The pointers that memory holds lead here, past the regions of all arguments.
#define FIRST_POINTEE (UINT64_C(1) << 48)

uint64_t made_up_pointer(size_t index) {
  return ((uint64_t)index + 1) << REGION_SHIFT;
}

size_t argument_near(uint64_t address) {
  return address >= FIRST_POINTEE ? SIZE_MAX : ((address >> (REGION_SHIFT - 1)) + 1) / 2 - 1;
}

static uint64_t noise(uint64_t address) {
  uint64_t mixed = (address ^ address >> 31) * UINT64_C(0x9e3779b97f4a7c15);
  return (mixed ^ mixed >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 40;
}

// From a half to two, in whichever format has that size.
static uint64_t real_bits(uint64_t size, uint64_t random) {
  return size == sizeof(double)  ? UINT64_C(0x3fe0000000000000) + ((random & 0xffffff) << 29)
         : size == sizeof(float) ? 0x3f000000 + (random & 0xffffff)
                                 : (0x3c00 + (random & 0x3ff)) >> (size == 1 ? 8 : 0);
}

static uint64_t element_at(MadeUpMemory *memory, ArgumentRole role, uint64_t size,
                           uint64_t address) {
  if (role == ARGUMENT_HAS_POINTERS)
    return FIRST_POINTEE + (memory->pointers_made++ << POINTEE_SHIFT);
  if (memory->filling == FILL_ZEROES || (memory->filling == FILL_BITS && noise(address) & 1))
    return 0;
  if (role == ARGUMENT_HAS_REALS)
    return real_bits(size, noise(address));
  uint64_t count = (UINT64_C(1) << POINTEE_SHIFT) / size, index = address / size % count;
  const uint64_t integers[FILLINGS] = {[FILL_RISING] = index,
                                       [FILL_BITS] = 1,
                                       [FILL_SIZES] = memory->size,
                                       [FILL_SPACED] = index * memory->size,
                                       [FILL_FALLING] = count - index};
  return size == 1 ? 1 : integers[memory->filling];
}

static char *new_page(MadeUpMemory *memory, uint64_t start) {
  size_t index = argument_near(start);
  const Argument *pointer =
      index < memory->scenario->arguments.count ? &memory->scenario->arguments.items[index] : NULL;
  bool is_typed =
      pointer && is_pointer_argument(pointer) && pointer->number > 0 && pointer->number <= 8;
  uint64_t size = is_typed ? (uint64_t)pointer->number : sizeof(int);
  char *page = arena_alloc(&memory->arena, PAGE_SIZE);
  for (uint64_t at = 0; at + size <= PAGE_SIZE; at += size) {
    uint64_t element =
        element_at(memory, is_typed ? pointer->role : ARGUMENT_HAS_INTEGERS, size, start + at);
    memcpy(page + at, &element, size);
  }
  return page;
}

char *made_up_bytes(MadeUpMemory *memory, uint64_t address) {
  if (memory->pages.count == MOST_PAGES)
    return NULL;
  uint32_t *number = table_slot(&memory->by_page, address / PAGE_SIZE, 0);
  if (!*number) {
    PUSH(&memory->arena, memory->pages, new_page(memory, address / PAGE_SIZE * PAGE_SIZE));
    *number = (uint32_t)memory->pages.count;
  }
  return memory->pages.items[*number - 1] + address % PAGE_SIZE;
}

void free_made_up_memory(MadeUpMemory *memory) {
  empty_table(&memory->by_page);
  arena_free(&memory->arena);
}
