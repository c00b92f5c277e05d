// It waits before it uses any memory, so what runs ahead of it does not matter.
// flags: -arch=sm_90
template <class T> struct Scale {
  template <int FACTOR> __device__ static void by(T *value) { *value *= FACTOR; }
};

// nvcc needs no `template` before `by`.
template <class T, int FACTOR> __global__ void scale(T *v) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  Scale<T>::by<FACTOR>(v + blockIdx.x * blockDim.x + threadIdx.x);
}

void launch(float *v) {
  cudaLaunchAttribute early = {cudaLaunchAttributeProgrammaticStreamSerialization};
  early.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config = {dim3(8), dim3(128), 0, 0, &early, 1};
  cudaLaunchKernelEx(&config, scale<float, 2>, v);
}
