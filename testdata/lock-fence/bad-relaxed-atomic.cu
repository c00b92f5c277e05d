// Both ends of the lock are `memory_order_relaxed`.
#include <cuda/atomic>

struct Inventory {
  cuda::atomic<bool, cuda::thread_scope_device> taken;
  int stock;
};

__global__ void withdraw(Inventory *inventory, int amount) {
  if (threadIdx.x != 0)
    return;
  while (inventory->taken.exchange(true, cuda::std::memory_order_relaxed)) {
  }
  inventory->stock -= amount; // expect: lock-fence
  inventory->taken.store(false, cuda::std::memory_order_relaxed);
}
