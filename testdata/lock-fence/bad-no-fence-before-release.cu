// The next holder can get the lock before the new tail is visible.
typedef struct {
	unsigned lock;
	unsigned tail;
} ring_t;

static __device__ unsigned ring_reserve(ring_t *r, unsigned n)
{
	unsigned end;

	while (atomicExch(&r->lock, 1))
		;
	__threadfence();
	end = r->tail += n; // expect: lock-fence
	atomicExch(&r->lock, 0);
	return end - n;
}

__global__ void reserve(ring_t *r, unsigned *starts)
{
	if (threadIdx.x == 0)
		starts[blockIdx.x] = ring_reserve(r, blockDim.x);
}
