// The branch that releases ends in `break`, so it lies outside the loop.
__global__ void track_nearest(const float *dist, int n, float *best, int *best_id, int *guard)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;

    for (;;) { // expect: warp-spin
        if (atomicCAS(guard, 0, 1) == 0) {
            __threadfence();
            if (dist[i] < *best) {
                *best = dist[i];
                *best_id = i;
            }
            __threadfence();
            atomicExch(guard, 0);
            break;
        }
    }
}
