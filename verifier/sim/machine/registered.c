// Memory from cudaHostRegister lies in the program's own process. A kernel works on copies of its
// pages, and the bytes that have changed go back after each share of work.
#include "verifier/sim/machine/machine.h"

#include <string.h>
#include <sys/uio.h>

enum { PAGE = 4096 };

struct BorrowedPage {
  _Alignas(16) char bytes[PAGE];
  char original[PAGE];
  uint64_t address;
};

void register_memory(Machine *machine, MemoryRecord record) {
  PUSH(machine->arena, machine->memory.registered, record);
  if (machine->recorder)
    record_memory(machine->recorder, record);
}

void unregister_memory(Memory *memory, uint64_t address) {
  for (size_t i = memory->registered.count; i--;)
    if (memory->registered.items[i].address == address)
      memory->registered.items[i] = memory->registered.items[--memory->registered.count];
}

static struct iovec remote(uint64_t address, size_t size) {
  return (struct iovec){(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
}

static BorrowedPage *borrow(Machine *machine, uint64_t address) {
  Memory *memory = &machine->memory;
  for (size_t i = memory->borrowed_count; i--;)
    if (memory->borrowed.items[i]->address == address)
      return memory->borrowed.items[i];
  if (memory->borrowed_count == memory->borrowed.count)
    PUSH(&machine->scratch, memory->borrowed, NEW(&machine->scratch, BorrowedPage));
  BorrowedPage *page = memory->borrowed.items[memory->borrowed_count];
  struct iovec theirs = remote(address, PAGE);
  if (process_vm_readv(memory->process, &(struct iovec){page->bytes, PAGE}, 1, &theirs, 1, 0) !=
      PAGE) {
    stop_for_lack(machine, "the right to read the memory that the program has registered");
    return NULL;
  }
  memcpy(page->original, page->bytes, PAGE);
  page->address = address;
  memory->borrowed_count++;
  return page;
}

char *registered_bytes(Machine *machine, uint64_t address, unsigned size) {
  EACH (range, machine->memory.registered) {
    if (address - range->address >= range->size || size > range->address + range->size - address)
      continue;
    BorrowedPage *page = borrow(machine, address - address % PAGE);
    return page && address % PAGE + size <= PAGE ? page->bytes + address % PAGE : NULL;
  }
  return NULL;
}

void return_registered_memory(Machine *machine) {
  Memory *memory = &machine->memory;
  for (size_t i = 0; i < memory->borrowed_count; i++) {
    BorrowedPage *page = memory->borrowed.items[i];
    struct iovec ours[PAGE / 8], theirs[COUNT_OF(ours)];
    for (size_t start = 0, count = 0; start < PAGE;) {
      size_t end = start;
      while (end < PAGE && page->bytes[end] != page->original[end])
        end++;
      ours[count] = (struct iovec){page->bytes + start, end - start};
      theirs[count] = remote(page->address + start, end - start);
      count += end > start;
      start = end + 1;
      if (count == COUNT_OF(ours) || (count && start >= PAGE)) {
        process_vm_writev(memory->process, ours, count, theirs, count, 0);
        count = 0;
      }
    }
  }
  memory->borrowed_count = 0;
}
