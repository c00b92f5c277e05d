#include "verifier/judge/footprints.h"

// Past the last page, at about 120 MiB, footprints stop growing.
enum { PAGE_BYTES = 512, WORD_BYTES = 64, MOST_PAGES = 1 << 19 };

struct FootprintPage {
  uint64_t address;
  uint64_t bytes[TOUCH_WAYS][PAGE_BYTES / WORD_BYTES]; // A bit for each.
};

static FootprintPage *page_at(const Footprints *all, const Footprint *footprint, uint64_t address) {
  uint32_t number = table_get(&all->numbers, address, footprint->launch);
  return number ? all->pages.items[number - 1] : NULL;
}

static FootprintPage *make_page(Footprints *all, Footprint *footprint, uint64_t address) {
  if (footprint->latest && footprint->latest->address == address)
    return footprint->latest;
  FootprintPage *page = page_at(all, footprint, address);
  if (!page && all->pages.count < MOST_PAGES) {
    page = NEW(all->arena, FootprintPage);
    page->address = address;
    PUSH(all->arena, all->pages, page);
    PUSH(all->arena, footprint->pages, page);
    *table_slot(&all->numbers, address, footprint->launch) = (uint32_t)all->pages.count;
  }
  return footprint->latest = page;
}

static uint64_t end_of_word(uint64_t at) {
  return (at | (WORD_BYTES - 1)) + 1;
}

// Those of `at`'s word that lie from there up to `end`.
static uint64_t bits_from(uint64_t at, uint64_t end) {
  uint64_t below_end = end < end_of_word(at) ? (UINT64_C(1) << end % WORD_BYTES) - 1 : UINT64_MAX;
  return below_end & UINT64_MAX << at % WORD_BYTES;
}

void add_to_footprint(Footprints *all, Footprint *footprint, MemoryRange range, TouchWay way) {
  uint64_t end = range.address + range.size;
  for (uint64_t at = range.address; at < end; at = end_of_word(at)) {
    FootprintPage *page = make_page(all, footprint, at - at % PAGE_BYTES);
    if (page)
      page->bytes[way][at % PAGE_BYTES / WORD_BYTES] |= bits_from(at, end);
  }
}

static uint64_t end_of(MemoryRows rows) {
  return rows.address + (rows.height - 1) * rows.pitch + rows.width;
}

// What is left at or after `from` of the first row that reaches so far; of no size if none does.
static MemoryRange row_from(MemoryRows rows, uint64_t from) {
  if (!rows.height || !rows.pitch || from >= end_of(rows))
    return (MemoryRange){0};
  uint64_t index =
      from < rows.address + rows.width ? 0 : (from - rows.address - rows.width) / rows.pitch + 1;
  uint64_t start = rows.address + index * rows.pitch;
  return start < from ? (MemoryRange){from, start + rows.width - from}
                      : (MemoryRange){start, rows.width};
}

static uint64_t find_in_page(const FootprintPage *page, MemoryRows rows, TouchWay way) {
  for (MemoryRange row = row_from(rows, page->address);
       row.size && row.address < page->address + PAGE_BYTES;) {
    uint64_t end = row.address + row.size, next = end_of_word(row.address);
    uint64_t bits =
        page->bytes[way][row.address % PAGE_BYTES / WORD_BYTES] & bits_from(row.address, end);
    if (bits)
      return next - WORD_BYTES + (unsigned)__builtin_ctzll(bits);
    row = row_from(rows, end < next ? end : next);
  }
  return 0;
}

uint64_t find_in_footprint(const Footprints *all, const Footprint *footprint, MemoryRows rows,
                           TouchWay way) {
  if (!rows.height)
    return 0;
  uint64_t first = rows.address - rows.address % PAGE_BYTES, found = 0;
  uint64_t spanned = (end_of(rows) - first + PAGE_BYTES - 1) / PAGE_BYTES;
  bool is_narrow = spanned < footprint->pages.count;
  for (size_t i = 0; !found && i < (is_narrow ? spanned : footprint->pages.count); i++) {
    const FootprintPage *page =
        is_narrow ? page_at(all, footprint, first + i * PAGE_BYTES) : footprint->pages.items[i];
    found = page ? find_in_page(page, rows, way) : 0;
  }
  return found;
}

uint64_t common_address(MemoryRows one, MemoryRows other) {
  for (MemoryRange row = row_from(one, 0); row.size;) {
    MemoryRange rival = row_from(other, row.address);
    if (!rival.size || range_holds(row, rival.address))
      return rival.address;
    row = row_from(one, rival.address);
  }
  return 0;
}
