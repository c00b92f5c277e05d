// The ray's position is in shared memory, and moves on every turn that does not end the loop.
__global__ void march(const float *field, float *out) {
  __shared__ float3 at[64];
  at[threadIdx.x] = make_float3(0, 0, 0);
  while (field[(int)at[threadIdx.x].z] > 0.01f) at[threadIdx.x].z += field[(int)at[threadIdx.x].z];
  out[threadIdx.x] = at[threadIdx.x].z;
}
