#pragma once

struct DeviceMutex {
  int word;
  __device__ void lock() { while (atomicCAS(&word, 0, 1) != 0) {} }
  __device__ void unlock() { atomicExch(&word, 0); }
};

template <class Mutex, class F> __device__ void with_lock(Mutex &m, F f) {
  m.lock();
  f();
  m.unlock();
}
