// Nothing instantiates this kernel, and every instantiation locks once a lane.
#pragma once

template <typename T, typename Combine>
__global__ void fold_into(T *target, int *lock, const T *values, int n, Combine combine) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    while (atomicCAS(lock, 0, 1) != 0) {} // expect: warp-spin
    __threadfence();
    *target = combine(*target, values[i]);
    __threadfence();
    atomicExch(lock, 0);
  }
}
