// Kernels for the generated harness.
struct Table {
  int *flag;
};

__global__ void locked_add(int *flag, float *sum, int n, float step) {
  if (threadIdx.x >= n)
    return;
  while (atomicCAS(flag, 0, 1) != 0) { // flagged
  }
  __threadfence();
  *sum += step;
  __threadfence();
  atomicExch(flag, 0);
}

__global__ void takes_permit(int *flag) {
  while (atomicCAS(flag, 1, 0) != 1) { // flagged
  }
  __threadfence();
  atomicExch(flag, 1);
}

__global__ void takes_table(Table table) {
  while (atomicCAS(table.flag, 0, 1) != 0) { // flagged
  }
  __threadfence();
  atomicExch(table.flag, 0);
}

#ifdef NEEDS_VOLTA
__global__ void matches(unsigned *masks) {
  masks[threadIdx.x] = __match_any_sync(~0U, masks[threadIdx.x]);
}
#endif

// The driver must link without the rest of the library.
int blocks_defined_elsewhere();

void add_all(int *flag, float *sum) {
  locked_add<<<blocks_defined_elsewhere(), 32>>>(flag, sum, 32, 1);
}
