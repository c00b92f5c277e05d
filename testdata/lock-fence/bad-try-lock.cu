// A try-lock with no loop hands the cache line over with no fence.
struct Line { int busy; int tag; };

__global__ void refill(Line *cache, const int *tags, int *evicted) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  Line *line = &cache[tags[i] & 63];
  if (atomicCAS(&line->busy, 0, 1) != 0)
    return;
  evicted[i] = line->tag, line->tag = tags[i]; // expect: lock-fence
  atomicExch(&line->busy, 0);
}
