// Every fourth lane takes the write side of the lock.
struct RwLock {
  int state;
  __device__ void write_lock() { while (atomicCAS(&state, 0, -1) != 0) {} __threadfence(); } // expect: warp-spin
  __device__ void write_unlock() { __threadfence(); atomicExch(&state, 0); }
};
__global__ void update(RwLock *lock, int *value) {
  if (threadIdx.x % 4) return;
  lock->write_lock();
  ++*value;
  lock->write_unlock();
}
