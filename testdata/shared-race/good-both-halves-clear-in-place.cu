// Two groups map one tile to a constant. The map ignores what it reads, and both store the same.
struct Zero {
  template <class T> __device__ static T apply(T) { return 0; }
};

template <class Map> __device__ void map_in_place(float *tile) {
  for (int i = threadIdx.x % 128; i < 512; i += 128)
    tile[i] = Map::apply(tile[i]);
}

__global__ void __launch_bounds__(256) clear(float *out) {
  __shared__ float tile[512];
  map_in_place<Zero>(tile);
  __syncthreads();
  out[blockIdx.x * 256 + threadIdx.x] = tile[511 - threadIdx.x];
}
