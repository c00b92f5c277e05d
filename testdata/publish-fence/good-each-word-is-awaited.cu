// Both bounds are stored atomically and awaited, so neither announces the other.
__device__ void post(int *word, int value) {
  asm volatile("st.relaxed.sys.global.s32 [%0], %1;" ::"l"(word), "r"(value) : "memory");
}

__device__ int await(const volatile int *word) {
  int value;
  while ((value = *word) == 0) {
  }
  return value;
}

__global__ void exchange(int **channels, int stride, int *out) {
  int *first = channels[0] + blockIdx.x / 2, *last = first + stride, *items = last + stride;
  if (blockIdx.x % 2 == 0) {
    post(first, 1);
    post(last, 9);
  } else {
    int begin = await(first), end = await(last);
    out[blockIdx.x] = items[begin] + items[end];
  }
}

void launch(int **channels, int stride, int *out) { exchange<<<8, 1>>>(channels, stride, out); }
