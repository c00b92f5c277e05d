// cuRAND's generators for the device. The library's generators for the host give the same numbers,
// which are then copied in the generator's stream. The declarations follow curand.h.
#include "verifier/sim/runtime/runtime.h"

#include <dlfcn.h>
#include <stdlib.h>

// CURAND_STATUS_LAUNCH_FAILURE
enum { COPY_FAILED = 201 };

static Map streams; // Of the generators that stand for one on the device; NULL for the others.

static void *curand_function(const char *name) {
  void *library = dlopen("libcurand.so.10", RTLD_NOW);
  void *function = library ? dlsym(library, name) : NULL;
  if (!function)
    lack_function(name);
  return function;
}

static cudaStream_t stream_for(const void *generator) {
  enter();
  cudaStream_t stream = map_get(&streams, &generator, sizeof generator);
  leave(cudaSuccess);
  return stream;
}

static void set_stream(const void *generator, cudaStream_t stream) {
  enter();
  *map_slot(&arena, &streams, &generator, sizeof generator) = stream;
  leave(cudaSuccess);
}

static int create(void **generator, int kind, cudaStream_t stream) {
  int (*create_on_host)(void **, int) = NULL;
  *(void **)&create_on_host = curand_function("curandCreateGeneratorHost");
  int status = create_on_host(generator, kind);
  if (!status)
    set_stream(*generator, stream);
  return status;
}

// NOLINTBEGIN(performance-no-int-to-ptr,bugprone-macro-parentheses)
EXPORTED int curandCreateGenerator(void **generator, int kind) {
  return create(generator, kind, cudaStreamLegacy);
}

EXPORTED int curandCreateGeneratorHost(void **generator, int kind) {
  return create(generator, kind, NULL);
}

EXPORTED int curandSetStream(void *generator, cudaStream_t stream) {
  if (stream_for(generator))
    set_stream(generator, stream ? stream : cudaStreamLegacy);
  return 0;
}

static int deliver(int status, void *to, void *staged, size_t size, cudaStream_t stream) {
  if (!status && cudaMemcpyAsync(to, staged, size, cudaMemcpyHostToDevice, stream))
    status = COPY_FAILED;
  free(staged);
  return status;
}

#define UNPACK(...) __VA_ARGS__
#define GENERATES(name, type, parameters, arguments)                                               \
  EXPORTED int name(void *generator, type *to, size_t count UNPACK parameters) {                   \
    __typeof__(name) *generate = NULL;                                                             \
    *(void **)&generate = curand_function(#name);                                                  \
    cudaStream_t stream = stream_for(generator);                                                   \
    type *made = stream ? zeroed((count + 1) * sizeof *to) : to;                                   \
    int status = generate(generator, made, count UNPACK arguments);                                \
    return stream ? deliver(status, to, made, count * sizeof *to, stream) : status;                \
  }
GENERATES(curandGenerate, unsigned, (), ())
GENERATES(curandGenerateLongLong, unsigned long long, (), ())
GENERATES(curandGenerateUniform, float, (), ())
GENERATES(curandGenerateUniformDouble, double, (), ())
GENERATES(curandGenerateNormal, float, (, float mean, float deviation), (, mean, deviation))
GENERATES(curandGenerateNormalDouble, double, (, double mean, double deviation),
          (, mean, deviation))
GENERATES(curandGenerateLogNormal, float, (, float mean, float deviation), (, mean, deviation))
GENERATES(curandGenerateLogNormalDouble, double, (, double mean, double deviation),
          (, mean, deviation))
GENERATES(curandGeneratePoisson, unsigned, (, double mean), (, mean))
// NOLINTEND(performance-no-int-to-ptr,bugprone-macro-parentheses)
