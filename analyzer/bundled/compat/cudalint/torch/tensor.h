// The host's side. Operations take any arguments, since only their results' types matter here.
#pragma once

#define __CUDALINT_ANY(Result, name, ...)                                                          \
  template <class _A = c10::IntArrayRef, class _B = c10::IntArrayRef, class... _Rest>              \
  Result name(_A && = {}, _B && = {}, _Rest &&...) __VA_ARGS__;

namespace c10 {
using std::make_optional, std::nullopt, std::nullopt_t, std::optional, std::string_view;
using DeviceIndex = int8_t;
enum class DeviceType : int8_t { CPU, CUDA, Meta };
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class Layout : int8_t { Strided, Sparse };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMeta = DeviceType::Meta;
constexpr Layout kStrided = Layout::Strided;

struct Device {
  Device(DeviceType, DeviceIndex = -1);
  Device(const char *);
  DeviceType type() const;
  DeviceIndex index() const;
  bool is_cuda() const, is_cpu() const, operator==(Device) const, operator!=(Device) const;
};
struct TypeMeta {
  operator ScalarType() const;
  ScalarType toScalarType() const, scalarType() const;
  size_t itemsize() const;
  bool is_cuda() const;
};
struct Scalar {
  template <class _T> Scalar(_T);
  template <class _T> _T to() const;
  double toDouble() const;
  float toFloat() const;
  int64_t toLong() const;
};
struct TensorOptions {
  template <class... _A> TensorOptions(_A &&...);
  template <class _A> TensorOptions dtype(_A) const;
  template <class... _A> TensorOptions device(Device, _A...) const;
  TensorOptions layout(Layout) const, requires_grad(bool) const, pinned_memory(bool) const,
      memory_format(MemoryFormat) const;
  TypeMeta dtype() const;
  Device device() const;
};
template <class _T> struct ArrayRef {
  ArrayRef();
  ArrayRef(const _T &);
  ArrayRef(const _T *, size_t);
  ArrayRef(std::initializer_list<_T>);
  ArrayRef(const std::vector<_T> &);
  const _T &operator[](size_t) const, &at(size_t) const, &front() const, &back() const;
  const _T *begin() const, *end() const, *data() const;
  size_t size() const;
  bool empty() const, equals(ArrayRef) const, operator==(ArrayRef) const, operator!=(ArrayRef) const;
  std::vector<_T> vec() const;
  ArrayRef slice(size_t, size_t = 0) const;
};
using IntArrayRef = ArrayRef<int64_t>;
struct DeviceGuard {
  template <class... _A> DeviceGuard(_A &&...);
};
using OptionalDeviceGuard = DeviceGuard;
const char *toString(ScalarType);
size_t elementSize(ScalarType);
template <class... _A> std::string str(const _A &...);
template <class _T> std::vector<_T> irange(_T);

namespace cuda {
using CUDAGuard = DeviceGuard;
using OptionalCUDAGuard = DeviceGuard;
struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1),
    getStreamFromPool(bool = false, DeviceIndex = -1);
void setCurrentCUDAStream(CUDAStream);
struct CUDAStreamGuard {
  CUDAStreamGuard(CUDAStream);
  ~CUDAStreamGuard();
};
DeviceIndex current_device(), device_count();
} // namespace cuda
} // namespace c10

namespace at {
namespace cuda {
using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(int);
int warp_size();
struct CUDAEvent {
  CUDAEvent(unsigned flags = 0);
  operator cudaEvent_t() const;
  void record(), record(const CUDAStream &), block(const CUDAStream &), synchronize() const;
  bool query() const;
};
template <class _T> C10_HOST_DEVICE _T ATenCeilDiv(_T a, _T b) { return (a + b - 1) / b; }
} // namespace cuda

#define __CUDALINT_OPERATIONS(X)                                                                   \
  X(abs) X(add) X(add_) X(addmm) X(all) X(any) X(argmax) X(argsort) X(as_strided) X(bmm) X(cat)    \
  X(clamp) X(clone) X(contiguous) X(copy_) X(cpu) X(cumsum) X(detach) X(div) X(div_) X(exp)        \
  X(expand) X(expand_as) X(fill_) X(flatten) X(flip) X(gather) X(index) X(index_select) X(log)     \
  X(masked_fill_) X(matmul) X(max) X(mean) X(min) X(mm) X(mul) X(mul_) X(narrow) X(new_empty)      \
  X(new_full) X(new_ones) X(new_zeros) X(nonzero) X(permute) X(pow) X(repeat) X(reshape)           \
  X(resize_) X(select) X(sigmoid) X(slice) X(softmax) X(sqrt) X(squeeze) X(stack) X(sub) X(sum)    \
  X(t) X(tanh) X(to) X(toType) X(transpose) X(type_as) X(unsqueeze) X(view) X(view_as) X(zero_)
#define __CUDALINT_FACTORIES(X)                                                                    \
  X(arange) X(empty) X(empty_like) X(empty_strided) X(eye) X(from_blob) X(full) X(full_like)       \
  X(ones) X(ones_like) X(rand) X(randn) X(tensor) X(zeros) X(zeros_like)

struct Tensor {
  template <class _T = void> _T *data_ptr() const;
  template <class _T = void> _T *mutable_data_ptr() const;
  template <class _T = void> const _T *const_data_ptr() const;
  template <class _T> _T *data() const;
  template <class _T = Scalar> _T item() const;
  template <class _T, size_t _N> TensorAccessor<_T, _N> accessor() const;
  template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits>
  PackedTensorAccessor32<_T, _N, _Traits> packed_accessor32() const;
  template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits>
  PackedTensorAccessor64<_T, _N, _Traits> packed_accessor64() const;
  template <class _T, size_t _N, template <class> class _Traits = DefaultPtrTraits, class _I = int64_t>
  PackedTensorAccessor<_T, _N, _Traits, _I> packed_accessor() const;
  int64_t size(int64_t) const, stride(int64_t) const, numel() const, dim() const,
      ndimension() const, element_size() const, itemsize() const, nbytes() const,
      storage_offset() const;
  DeviceIndex get_device() const;
  IntArrayRef sizes() const, strides() const;
  ScalarType scalar_type() const;
  TypeMeta dtype() const, type() const;
  Device device() const;
  Layout layout() const;
  TensorOptions options() const;
  MemoryFormat suggest_memory_format() const;
  bool defined() const, is_cuda() const, is_cpu() const, is_complex() const, is_sparse() const,
      is_floating_point() const, requires_grad() const, is_same_size(const Tensor &) const,
      is_contiguous(MemoryFormat = MemoryFormat::Contiguous) const;
  void record_stream(cuda::CUDAStream) const;
  Tensor cuda() const, operator[](int64_t) const, operator-() const;
  std::vector<Tensor> chunk(int64_t, int64_t = 0) const, split(int64_t, int64_t = 0) const;
  std::tuple<Tensor, Tensor> sort(int64_t = -1, bool = false) const;
#define __CUDALINT_TENSOR_OPERATOR(op)                                                             \
  template <class _T> Tensor operator op(const _T &) const;                                        \
  template <class _T> Tensor &operator op##=(const _T &);                                          \
  friend Tensor operator op(double, const Tensor &);
  __CUDALINT_TENSOR_OPERATOR(+) __CUDALINT_TENSOR_OPERATOR(-)
  __CUDALINT_TENSOR_OPERATOR(*) __CUDALINT_TENSOR_OPERATOR(/)
#define __CUDALINT_METHOD(name) __CUDALINT_ANY(Tensor, name, const)
  __CUDALINT_OPERATIONS(__CUDALINT_METHOD)
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

#define __CUDALINT_FUNCTION(name)                                                                  \
  template <class _A = IntArrayRef, class... _Rest> Tensor name(const Tensor &, _A && = {}, _Rest &&...); \
  Tensor name(TensorList, int64_t);
#define __CUDALINT_FACTORY(name) __CUDALINT_ANY(Tensor, name)
__CUDALINT_OPERATIONS(__CUDALINT_FUNCTION)
__CUDALINT_FACTORIES(__CUDALINT_FACTORY)
TensorOptions dtype(ScalarType), device(Device);
optional<Device> device_of(const Tensor &);

using CheckedFrom = const char *;
struct TensorArg {
  TensorArg(const Tensor &, const char *, int);
};
void checkAllSameGPU(CheckedFrom, ArrayRef<TensorArg>), checkAllSameType(CheckedFrom, ArrayRef<TensorArg>),
    checkAllContiguous(CheckedFrom, ArrayRef<TensorArg>);
} // namespace at

namespace pybind11 {
struct module_ {
  template <class... _A> module_ &def(_A &&...);
  template <class... _A> module_ &impl(_A &&...);
};
using module = module_;
struct arg {
  arg(const char *);
  template <class _T> arg operator=(_T &&);
};
} // namespace pybind11
namespace py = pybind11;

namespace torch {
using namespace at;
using Dtype = ScalarType;
using Library = pybind11::module_;
struct CustomClassHolder {};
namespace headeronly {
using namespace at;
}
namespace stable {
using at::Tensor;
} // namespace stable
} // namespace torch
