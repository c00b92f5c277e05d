// cuBLAS's matrix products, as host functions in the handle's stream. The system's BLAS computes
// them. The declarations follow cublas_api.h, whose enumerations are plain integers here.
#include "verifier/sim/runtime/runtime.h"

#include <dlfcn.h>
#include <library_types.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  cudaStream_t stream;
  int has_scalars_on_device;
} Handle;

typedef struct {
  const void *start;
  cudaDataType type;
  int pitch;
  long long stride;
} Matrix;

typedef struct {
  int is_transposed[2];
  int m, n, k;
  const void *scalars[2];
  Matrix left, right, result;
  int count;
  cudaDataType scalar_type;
  bool is_listed; // Each matrix starts with an array of pointers.
  double kept[2]; // The scalars' bytes, if the host gave them.
} Product;

typedef void Multiply(const char *, const char *, const int *, const int *, const int *,
                      const double *, const double *, const int *, const double *, const int *,
                      const double *, double *, const int *);
static Multiply *multiply;

static size_t size_of(cudaDataType type) {
  return type == CUDA_R_64F                          ? 8
         : type == CUDA_R_32F                        ? 4
         : type == CUDA_R_16F || type == CUDA_R_16BF ? 2
                                                     : 0;
}

static int fraction_bits(cudaDataType type) {
  return type == CUDA_R_16F ? 10 : 7;
}

static double value_at(const void *start, cudaDataType type, size_t index) {
  if (size_of(type) > 2)
    return type == CUDA_R_64F ? ((const double *)start)[index] : ((const float *)start)[index];
  int bits = ((const uint16_t *)start)[index], width = fraction_bits(type), top = 0x7fff >> width;
  int exponent = bits >> width & top, fraction = bits & ((1 << width) - 1);
  double size = exponent == top ? (fraction ? NAN : INFINITY)
                : exponent      ? ldexp((1 << width) + fraction, exponent - top / 2 - width)
                                : ldexp(fraction, 1 - top / 2 - width);
  return bits >> 15 ? -size : size;
}

// The count of units carries into the exponent by itself.
static uint16_t half_of(double value, cudaDataType type) {
  int width = fraction_bits(type), top = 0x7fff >> width, least = 1 - top / 2;
  if (isnan(value))
    return INT16_MAX;
  int exponent = isfinite(value) && fabs(value) >= ldexp(1, least) ? ilogb(value) : least;
  double size = ldexp(exponent - least, width) + nearbyint(ldexp(fabs(value), width - exponent));
  return (uint16_t)((signbit(value) ? 0x8000 : 0) | (int)fmin(size, top << width));
}

static void *start_of(const Product *product, Matrix matrix, int index) {
  return product->is_listed
             ? ((void *const *)matrix.start)[index]
             : (char *)matrix.start + index * matrix.stride * (long long)size_of(matrix.type);
}

static double *widened(const Product *product, Matrix matrix, int index, int rows, int columns) {
  double *values = zeroed(((size_t)rows * (size_t)columns + 1) * sizeof(double));
  const void *start = start_of(product, matrix, index);
  for (size_t column = 0; column < (size_t)columns; column++)
    for (size_t row = 0; row < (size_t)rows; row++)
      values[column * (size_t)rows + row] =
          value_at(start, matrix.type, column * (size_t)matrix.pitch + row);
  return values;
}

static void store(const Product *product, int index, const double *values) {
  Matrix result = product->result;
  void *start = start_of(product, result, index);
  for (size_t i = 0, rows = (size_t)product->m; i < rows * (size_t)product->n; i++) {
    size_t at = i / rows * (size_t)result.pitch + i % rows;
    if (result.type == CUDA_R_64F)
      ((double *)start)[at] = values[i];
    else if (result.type == CUDA_R_32F)
      ((float *)start)[at] = (float)values[i];
    else
      ((uint16_t *)start)[at] = half_of(values[i], result.type);
  }
}

static void compute(void *data) {
  const Product *p = data;
  double alpha = value_at(p->scalars[0], p->scalar_type, 0),
         beta = value_at(p->scalars[1], p->scalar_type, 0);
  int rows[] = {p->is_transposed[0] ? p->k : p->m, p->is_transposed[1] ? p->n : p->k};
  for (int i = 0; i < p->count; i++) {
    double *left = widened(p, p->left, i, rows[0], p->m + p->k - rows[0]),
           *right = widened(p, p->right, i, rows[1], p->n + p->k - rows[1]),
           *result = widened(p, p->result, i, p->m, p->n);
    multiply(p->is_transposed[0] ? "T" : "N", p->is_transposed[1] ? "T" : "N", &p->m, &p->n, &p->k,
             &alpha, left, &(int){rows[0] + !rows[0]}, right, &(int){rows[1] + !rows[1]}, &beta,
             result, &p->m);
    store(p, i, result);
    free(left);
    free(right);
    free(result);
  }
}

static int enqueue_product(const char *name, const Handle *handle, Product product) {
  enter();
  void *library = multiply ? NULL : dlopen("libblas.so.3", RTLD_NOW);
  if (library)
    *(void **)&multiply = dlsym(library, "dgemm_");
  if (!multiply)
    name = arena_printf(&arena, "%s without libblas.so.3, which OpenBLAS provides", name);
  Product *kept = NEW(&arena, Product);
  *kept = product;
  for (size_t i = 0; !handle->has_scalars_on_device && i < COUNT_OF(kept->kept); i++)
    kept->scalars[i] = memcpy(&kept->kept[i], product.scalars[i], size_of(product.scalar_type));
  leave(cudaSuccess);
  if (!multiply || !size_of(product.left.type) || !size_of(product.right.type) ||
      !size_of(product.result.type))
    return skip_function(name);
  return product.m > 0 && product.n > 0 ? (int)cudaLaunchHostFunc(handle->stream, compute, kept)
                                        : 0;
}

// CUBLAS_COMPUTE_16F and its pedantic form, the same two for 64F, or an old caller's type of data.
static cudaDataType scalar_type_for(int computation) {
  return computation == 64 || computation == 65 || computation == CUDA_R_16F   ? CUDA_R_16F
         : computation == 70 || computation == 71 || computation == CUDA_R_64F ? CUDA_R_64F
                                                                               : CUDA_R_32F;
}

#define HEAD const Handle *handle, int flips_a, int flips_b, int m, int n, int k, const void *alpha
#define PRODUCT(a_type, b_type, c_type, a_step, b_step, c_step, ...)                               \
  enqueue_product(__func__, handle,                                                                \
                  (Product){{flips_a, flips_b},                                                    \
                            m,                                                                     \
                            n,                                                                     \
                            k,                                                                     \
                            {alpha, beta},                                                         \
                            {a, a_type, a_pitch, a_step},                                          \
                            {b, b_type, b_pitch, b_step},                                          \
                            {c, c_type, c_pitch, c_step},                                          \
                            __VA_ARGS__})
#define PRODUCTS(single, letter, type)                                                             \
  EXPORTED int single(HEAD, const void *a, int a_pitch, const void *b, int b_pitch,                \
                      const void *beta, void *c, int c_pitch) {                                    \
    return PRODUCT(type, type, type, 0, 0, 0, 1, .scalar_type = (type));                           \
  }                                                                                                \
  EXPORTED int cublas##letter##gemmBatched(HEAD, const void *a, int a_pitch, const void *b,        \
                                           int b_pitch, const void *beta, void *c, int c_pitch,    \
                                           int count) {                                            \
    return PRODUCT(type, type, type, 0, 0, 0, count, type, .is_listed = true);                     \
  }                                                                                                \
  EXPORTED int cublas##letter##gemmStridedBatched(                                                 \
      HEAD, const void *a, int a_pitch, long long a_step, const void *b, int b_pitch,              \
      long long b_step, const void *beta, void *c, int c_pitch, long long c_step, int count) {     \
    return PRODUCT(type, type, type, a_step, b_step, c_step, count, .scalar_type = (type));        \
  }
PRODUCTS(cublasHgemm, H, CUDA_R_16F)
PRODUCTS(cublasSgemm_v2, S, CUDA_R_32F)
PRODUCTS(cublasDgemm_v2, D, CUDA_R_64F)

// With any steps, the two vectors are rows, so the product is turned round.
#define VECTOR_PRODUCT(name, type)                                                                 \
  EXPORTED int name(const Handle *handle, int flips, int rows, int columns, const void *alpha,     \
                    const void *b, int b_pitch, const void *a, int a_pitch, const void *beta,      \
                    void *c, int c_pitch) {                                                        \
    int flips_a = false, flips_b = !flips, m = 1, n = flips ? columns : rows,                      \
        k = rows + columns - n;                                                                    \
    return a_pitch < 1 || c_pitch < 1                                                              \
               ? skip_function(__func__)                                                           \
               : PRODUCT(type, type, type, 0, 0, 0, 1, .scalar_type = (type));                     \
  }
VECTOR_PRODUCT(cublasSgemv_v2, CUDA_R_32F)
VECTOR_PRODUCT(cublasDgemv_v2, CUDA_R_64F)

// The choice of algorithm, which follows, changes nothing.
EXPORTED int cublasGemmEx(HEAD, const void *a, cudaDataType a_type, int a_pitch, const void *b,
                          cudaDataType b_type, int b_pitch, const void *beta, void *c,
                          cudaDataType c_type, int c_pitch, int computation) {
  return PRODUCT(a_type, b_type, c_type, 0, 0, 0, 1, .scalar_type = scalar_type_for(computation));
}

EXPORTED int cublasGemmStridedBatchedEx(HEAD, const void *a, cudaDataType a_type, int a_pitch,
                                        long long a_step, const void *b, cudaDataType b_type,
                                        int b_pitch, long long b_step, const void *beta, void *c,
                                        cudaDataType c_type, int c_pitch, long long c_step,
                                        int count, int computation) {
  return PRODUCT(a_type, b_type, c_type, a_step, b_step, c_step, count,
                 .scalar_type = scalar_type_for(computation));
}

EXPORTED int cublasCreate_v2(Handle **handle) {
  enter();
  *handle = NEW(&arena, Handle);
  return (int)leave(cudaSuccess);
}

EXPORTED int cublasSetStream_v2(Handle *handle, cudaStream_t stream) {
  handle->stream = stream;
  return 0;
}

EXPORTED int cublasGetStream_v2(const Handle *handle, cudaStream_t *stream) {
  *stream = handle->stream;
  return 0;
}

EXPORTED int cublasSetPointerMode_v2(Handle *handle, int mode) {
  handle->has_scalars_on_device = mode;
  return 0;
}

EXPORTED int cublasGetPointerMode_v2(const Handle *handle, int *mode) {
  *mode = handle->has_scalars_on_device;
  return 0;
}

EXPORTED int cublasSetMatrix(int rows, int columns, int size, const void *from, int from_pitch,
                             void *to, int to_pitch) {
  return (int)cudaMemcpy2D(to, (size_t)to_pitch * (size_t)size, from,
                           (size_t)from_pitch * (size_t)size, (size_t)rows * (size_t)size,
                           (size_t)columns, cudaMemcpyDefault);
}

EXPORTED int cublasGetMatrix(int rows, int columns, int size, const void *from, int from_pitch,
                             void *to, int to_pitch) {
  return cublasSetMatrix(rows, columns, size, from, from_pitch, to, to_pitch);
}

EXPORTED int cublasSetVector(int count, int size, const void *from, int from_step, void *to,
                             int to_step) {
  return cublasSetMatrix(1, count, size, from, from_step, to, to_step);
}

EXPORTED int cublasGetVector(int count, int size, const void *from, int from_step, void *to,
                             int to_step) {
  return cublasSetVector(count, size, from, from_step, to, to_step);
}
