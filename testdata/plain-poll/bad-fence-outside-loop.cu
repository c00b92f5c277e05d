// The fences stand before and after the loop, and none is in it.
__global__ void receive(int *flag, const float *payload, float *out)
{
	__threadfence();
	while (flag[0] != 1) { } // expect: plain-poll
	__threadfence();
	out[threadIdx.x] = payload[threadIdx.x];
}
