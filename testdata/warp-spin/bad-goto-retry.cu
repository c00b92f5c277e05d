// The retry loop is a `goto`, and the release follows it.
__global__ void allocate(int *lock, unsigned *brk, const unsigned *sizes, unsigned *offsets)
{
	unsigned me = blockIdx.x * blockDim.x + threadIdx.x;
retry:
	if (atomicCAS(lock, 0, 1) != 0) goto retry; // expect: warp-spin
	__threadfence();
	offsets[me] = (*brk + 15) & ~15u;
	*brk = offsets[me] + sizes[me];
	__threadfence();
	atomicExch(lock, 0);
}
