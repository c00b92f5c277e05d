// No barrier precedes the unlock, so the leader lets go while other warps still write.
__global__ void mergeHistogram(unsigned *global, const unsigned *partial, int *mutex)
{
    const bool leader = threadIdx.x == 0;
    if (leader) {
        while (atomicCAS(mutex, 0, 1) != 0);
        __threadfence();
    }
    __syncthreads();

    global[threadIdx.x] += partial[blockIdx.x * 256 + threadIdx.x]; // expect: lock-fence
    __threadfence();

    if (leader) atomicExch(mutex, 0);
}

void merge(unsigned *global, const unsigned *partial, int *mutex)
{
    mergeHistogram<<<30, 256>>>(global, partial, mutex);
}
