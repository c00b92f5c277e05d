// A `goto` makes the loop, and its test is a plain load.
__device__ int g_turn;

__global__ void take_turns(int *order)
{
	if (threadIdx.x)
		return;
wait:	if (g_turn != blockIdx.x) goto wait; // expect: plain-poll
	order[blockIdx.x] = clock();
	atomicAdd(&g_turn, 1);
}
