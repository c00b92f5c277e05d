// The lock is the top bit of a header word, set and cleared with relaxed atomics.
constexpr unsigned LOCKED = 1u << 31;
struct Page { unsigned header; int live; };

__global__ void retire(Page *pages, const int *page_of) {
  if (threadIdx.x != 0) return;
  Page &page = pages[page_of[blockIdx.x]];
  unsigned *header = &page.header;
again:
  if (atomicOr(header, LOCKED) & LOCKED) goto again;
  page.live--; // expect: lock-fence
  atomicAnd(header, ~LOCKED);
}
