// The header's mutex has no fences, and the lambda adds none.
#include "unfenced_mutex.cuh"

__device__ DeviceMutex loss_mutex;

__global__ void add_loss(double *loss, const double *batch) {
  if (threadIdx.x == 0)
    with_lock(loss_mutex, [=] { *loss += batch[blockIdx.x]; }); // expect: lock-fence
}
