// No instantiation of this counter has a fence.
#pragma once

template <typename T> struct LockedSum {
  int lock;
  T value;

  __device__ void add_from_leader(const T &x) {
    if (threadIdx.x != 0) return;
    while (atomicCAS(&lock, 0, 1) != 0) {}
    value = value + x; // expect: lock-fence
    atomicExch(&lock, 0);
  }
};
