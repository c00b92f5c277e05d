// The calls that GCC's -fsanitize=thread puts before each access (gcc/sanitizer.def), and the
// wrappers for the linker's --wrap. Atomics are done here, with the strongest order.
#include "verifier/host/touches.h"

#include <string.h>

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the tools chose the names.
#define HOOK(result, name, ...) __attribute__((visibility("default"))) result name(__VA_ARGS__)
#define NOTE(address, size, kind) note_host_touch(address, size, kind, __builtin_return_address(0))

#define ACCESS(name, size, kind)                                                                   \
  HOOK(void, __tsan_##name, const void *address) {                                                 \
    NOTE(address, size, kind);                                                                     \
  }
#define IDLE(name)                                                                                 \
  HOOK(void, __tsan_##name, void) {                                                                \
  }
#define ACCESSES(size)                                                                             \
  ACCESS(read##size, size, PLAIN_READ)                                                             \
  ACCESS(write##size, size, PLAIN_WRITE)                                                           \
  ACCESS(volatile_read##size, size, STRONG_READ)                                                   \
  IDLE(volatile_write##size)

#define UPDATE(bits, name, builtin)                                                                \
  HOOK(uint##bits##_t, __tsan_atomic##bits##_##name, uint##bits##_t *word, uint##bits##_t value) { \
    NOTE(word, sizeof value, STRONG_READ);                                                         \
    return __atomic_##builtin(word, value, __ATOMIC_SEQ_CST);                                      \
  }
#define SWAP(bits, strength)                                                                       \
  HOOK(bool, __tsan_atomic##bits##_compare_exchange_##strength, uint##bits##_t *word,              \
       uint##bits##_t *old, uint##bits##_t value) {                                                \
    NOTE(word, sizeof value, STRONG_READ);                                                         \
    return __atomic_compare_exchange_n(word, old, value, false, __ATOMIC_SEQ_CST,                  \
                                       __ATOMIC_SEQ_CST);                                          \
  }
#define ATOMICS(bits)                                                                              \
  HOOK(uint##bits##_t, __tsan_atomic##bits##_load, const uint##bits##_t *word) {                   \
    NOTE(word, sizeof *word, STRONG_READ);                                                         \
    return __atomic_load_n(word, __ATOMIC_SEQ_CST);                                                \
  }                                                                                                \
  HOOK(void, __tsan_atomic##bits##_store, uint##bits##_t *word, uint##bits##_t value) {            \
    __atomic_store_n(word, value, __ATOMIC_SEQ_CST);                                               \
  }                                                                                                \
  UPDATE(bits, exchange, exchange_n)                                                               \
  UPDATE(bits, fetch_add, fetch_add)                                                               \
  UPDATE(bits, fetch_sub, fetch_sub)                                                               \
  UPDATE(bits, fetch_and, fetch_and)                                                               \
  UPDATE(bits, fetch_or, fetch_or)                                                                 \
  UPDATE(bits, fetch_xor, fetch_xor)                                                               \
  UPDATE(bits, fetch_nand, fetch_nand)                                                             \
  SWAP(bits, strong)                                                                               \
  SWAP(bits, weak)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)
IDLE(init)
IDLE(vptr_update)
IDLE(atomic_signal_fence)

HOOK(void, __tsan_atomic_thread_fence, void) {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

HOOK(void, __tsan_read_range, const void *address, size_t size) {
  NOTE(address, size, PLAIN_READ);
}

HOOK(void, __tsan_write_range, const void *address, size_t size) {
  NOTE(address, size, PLAIN_WRITE);
}

#define COPY(name)                                                                                 \
  HOOK(void *, __wrap_##name, void *to, const void *from, size_t size) {                           \
    NOTE(from, size, PLAIN_READ);                                                                  \
    NOTE(to, size, PLAIN_WRITE);                                                                   \
    return name(to, from, size);                                                                   \
  }
COPY(memcpy)
COPY(memmove)

HOOK(void *, __wrap_memset, void *to, int value, size_t size) {
  NOTE(to, size, PLAIN_WRITE);
  return memset(to, value, size);
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
