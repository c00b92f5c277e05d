// A helper that nothing calls keeps the larger of two keys, with its tag, in a warp's scratch memory.
__device__ void keep_larger(volatile float *keys, volatile int *tags, unsigned lane) {
  float other = keys[lane + 16];
  int tag = tags[lane + 16];
  __syncwarp();
  if (keys[lane] < other) keys[lane] = other, tags[lane] = tag;
  __syncwarp();
  if (lane < 8 && keys[lane] < keys[lane + 8]) {
    keys[lane] = keys[lane + 8];
    tags[lane] = tags[lane + 8];
  }
}
