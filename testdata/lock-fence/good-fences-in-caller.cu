// The header's mutex has no fences, so the caller supplies them.
#include "unfenced_mutex.cuh"

__global__ void add_loss(DeviceMutex *mutex, double *loss, const double *batch) {
  if (threadIdx.x == 0)
    with_lock(*mutex, [=] {
      __threadfence();
      *loss += batch[blockIdx.x];
      __threadfence();
    });
}
