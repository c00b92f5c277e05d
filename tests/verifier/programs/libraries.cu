// Each mode uses a part of CUDA beyond plain launches, and asserts what it should give.
#include <cassert>
#include <cstring>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <cuda.h>
#include <curand.h>
#include <string>
#include <vector>

__global__ void number(int *words) { words[threadIdx.x] = threadIdx.x; }
__global__ void sample(cudaTextureObject_t texture, float *out) {
  out[0] = tex2D<float>(texture, 1.5f, 0.5f);
  out[1] = tex2D<float>(texture, 1.0f, 1.0f);
  out[2] = tex2D<float>(texture, -7.0f, 9.0f);
}
__global__ void paint(cudaSurfaceObject_t surface) {
  surf2Dwrite(1.0f + threadIdx.x + 2 * threadIdx.y, surface, threadIdx.x * 4, threadIdx.y);
}

static void images() {
  cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, 2, 2, cudaArraySurfaceLoadStore);
  cudaTextureDesc how{{cudaAddressModeClamp, cudaAddressModeClamp}, cudaFilterModeLinear};
  cudaTextureObject_t texture;
  cudaSurfaceObject_t surface;
  cudaCreateTextureObject(&texture, &resource, &how, nullptr);
  cudaCreateSurfaceObject(&surface, &resource);
  float *out;
  cudaMallocHost(&out, 12);
  paint<<<1, dim3(2, 2)>>>(surface);
  sample<<<1, 1>>>(texture, out);
  assert(!cudaDeviceSynchronize() && out[0] == 2 && out[1] == 2.5f && out[2] == 3);
}

static void registered() {
  std::vector<int> words(1024);
  int *mapped;
  cudaHostRegister(words.data(), 4096, cudaHostRegisterMapped);
  cudaHostGetDevicePointer(&mapped, words.data(), 0);
  number<<<1, 64>>>(mapped);
  assert(!cudaDeviceSynchronize() && words[63] == 63 && !words[64]);
}

static void driver() {
  const char *ptx = ".version 8.0\n.target sm_75\n.address_size 64\n"
                    ".visible .entry put(.param .u64 to) { .reg .b64 %rd;\n"
                    "ld.param.u64 %rd, [to]; st.u32 [%rd], 42; ret; }\n";
  const std::string head(ptx, std::strstr(ptx, ".visible"));
  std::string parts[] = {head + ".extern .global .u32 answer;\n"
                                ".visible .entry put(.param .u64 to) { .reg .b64 %rd; .reg .b32 %r;\n"
                                "ld.param.u64 %rd, [to]; ld.global.u32 %r, [answer]; st.u32 [%rd], %r; ret; }\n",
                         head + ".visible .global .u32 answer = 7;\n"};
  CUcontext context;
  CUmodule module;
  CUfunction put;
  CUdeviceptr to;
  void *arguments[] = {&to};
  int word = 0;
  assert(!cuInit(0) && !cuDevicePrimaryCtxRetain(&context, 0) && !cuCtxSetCurrent(context));
  assert(!cuModuleLoadData(&module, ptx) && !cuModuleGetFunction(&put, module, "put"));
  assert(!cuMemAlloc(&to, 4) && !cuLaunchKernel(put, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
  assert(!cuMemcpyDtoH(&word, to, 4) && word == 42);

  CUlinkState link;
  void *image;
  size_t size;
  assert(!cuLinkCreate(0, nullptr, nullptr, &link));
  for (std::string &part : parts)
    assert(!cuLinkAddData(link, CU_JIT_INPUT_PTX, &part[0], part.size() + 1, "", 0, 0, 0));
  assert(!cuLinkComplete(link, &image, &size));
  std::string stored((char *)image, size);
  assert(!cuLinkDestroy(link) && !cuModuleLoadData(&module, stored.data()));
  assert(!cuModuleGetFunction(&put, module, "put"));
  assert(!cuLaunchKernel(put, 1, 1, 1, 1, 1, 1, 0, 0, arguments, 0));
  assert(!cuMemcpyDtoH(&word, to, 4) && word == 7);
}

static void product() {
  float host[12] = {1, 2, 3, 4, 5, 6, 7, 8}, *all, one = 1, zero = 0;
  cublasHandle_t handle;
  cublasCreate(&handle);
  cudaMalloc(&all, sizeof host);
  cudaMemcpy(all, host, sizeof host, cudaMemcpyDefault);
  cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 2, &one, all, 2, all + 4, 2, &zero, all + 8, 2);
  cudaMemcpy(host, all, sizeof host, cudaMemcpyDefault);
  assert(host[8] == 17 && host[9] == 39 && host[10] == 23 && host[11] == 53);
  cublasSgemv(handle, CUBLAS_OP_N, 2, 3, &one, all, 2, all + 1, 2, &zero, all + 8, 3);
  cudaMemcpy(host, all, sizeof host, cudaMemcpyDefault);
  assert(host[8] == 44 && host[9] == 39 && host[11] == 56);
}

static void scan() {
  int *words, *room, last;
  size_t size = 1 << 20;
  cudaMalloc(&words, 4096);
  cudaMalloc(&room, size);
  number<<<1, 1024>>>(words);
  cub::DeviceScan::InclusiveSum(room, size, words, words, 1024);
  cudaMemcpy(&last, words + 1023, 4, cudaMemcpyDefault);
  assert(last == 1023 * 512);
}

static void random_numbers() {
  float *on_device, got[64], wanted[64];
  curandGenerator_t generators[2];
  cudaMalloc(&on_device, sizeof got);
  assert(!curandCreateGenerator(generators, CURAND_RNG_PSEUDO_DEFAULT));
  assert(!curandCreateGeneratorHost(generators + 1, CURAND_RNG_PSEUDO_DEFAULT));
  assert(!curandGenerateNormal(generators[0], on_device, 64, 100, 1));
  assert(!curandGenerateNormal(generators[1], wanted, 64, 100, 1));
  cudaMemcpy(got, on_device, sizeof got, cudaMemcpyDefault);
  assert(got[63] > 90 && !memcmp(got, wanted, sizeof got));
}

// Each level writes its digit; the tail comes after all that its parent launched.
__global__ void append(int *word, int digit) {
  *word = *word * 10 + digit;
  if (digit == 1) append<<<1, 1, 0, cudaStreamTailLaunch>>>(word, 5);
  if (digit < 3) append<<<1, 1>>>(word, digit + 1);
  if (digit == 1) append<<<1, 1>>>(word, 4);
}

static void children() {
  int *word, got;
  cudaMalloc(&word, 4);
  cudaMemset(word, 0, 4);
  append<<<1, 1>>>(word, 1);
  append<<<1, 1>>>(word, 6);
  assert(!cudaMemcpy(&got, word, 4, cudaMemcpyDefault) && got == 123456);
}

int main(int, char **arguments) {
  std::string mode = arguments[1];
  (mode == "images" ? images : mode == "registered" ? registered : mode == "driver" ? driver
   : mode == "product" ? product : mode == "random" ? random_numbers
   : mode == "children" ? children : scan)();
}
