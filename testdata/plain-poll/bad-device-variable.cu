// One kernel polls a plain `__device__` variable that a kernel in another stream sets.
__device__ bool weightsLoaded = false;

__global__ void announce() { weightsLoaded = true; }

__global__ void infer(float *y)
{
    while (!weightsLoaded); // expect: plain-poll
    y[threadIdx.x] = 1.0f;
}

void start(float *y, cudaStream_t compute, cudaStream_t copy)
{
    infer<<<1, 64, 0, compute>>>(y);
    announce<<<1, 1, 0, copy>>>();
}
