// `unlock` fences and `lock` does not, so the holder can read a stale maximum.
class Mutex {
    int *m_state;

public:
    __device__ void lock() { while (atomicCAS(m_state, 0, 1) != 0); }
    __device__ void unlock() { __threadfence(); atomicExch(m_state, 0); }
};

__global__ void keepLargest(Mutex mutex, const double *candidates, double *largest)
{
    if (threadIdx.x != 0) return;
    mutex.lock();
    *largest = fmax(*largest, candidates[blockIdx.x]); // expect: lock-fence
    mutex.unlock();
}
