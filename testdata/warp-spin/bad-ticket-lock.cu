// The lane that is served next shares a warp with the lanes that still wait.
// confirm: hang warp-spin
struct TicketLock {
    unsigned next;
    volatile unsigned serving;
};

__device__ TicketLock gate;
__device__ int order[64], filled;

__global__ void sign_in()
{
    const unsigned mine = atomicAdd(&gate.next, 1);
    while (gate.serving != mine) { } // expect: warp-spin
    __threadfence();
    order[filled++] = threadIdx.x;
    __threadfence();
    gate.serving = mine + 1;
}

int main()
{
    sign_in<<<1, 64>>>();
    return cudaDeviceSynchronize() != cudaSuccess;
}
