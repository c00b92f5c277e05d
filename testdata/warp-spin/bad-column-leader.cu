// In a block of 16 by 16, `threadIdx.x == 0` lets two lanes of each warp through.
// confirm: hang warp-spin
__device__ int frameLock;
__device__ float brightness;

__global__ void addRows(const float *image, int pitch)
{
	int y = blockIdx.y * blockDim.y + threadIdx.y;
	if (threadIdx.x == 0)
	{
		float row = 0;
		for (int x = 0; x < pitch; x++) row += image[y * pitch + x];
		while (atomicCAS(&frameLock, 0, 1) != 0); // expect: warp-spin
		__threadfence();
		brightness += row;
		__threadfence();
		atomicExch(&frameLock, 0);
	}
}

int main()
{
	float *image;
	cudaMalloc(&image, 64 * 64 * sizeof(float));
	cudaMemset(image, 0, 64 * 64 * sizeof(float));
	dim3 threads(16, 16), blocks(1, 4);
	addRows<<<blocks, threads>>>(image, 64);
	return cudaDeviceSynchronize() != cudaSuccess;
}
