// The __nv_atomic_* functions, which are built into nvcc from CUDA 12.8 on.
#pragma once

enum {
  __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM
};

#define __CUDALINT_SCOPE int scope = __NV_THREAD_SCOPE_SYSTEM
#define __CUDALINT_VALUE __cudalint::value<_T>
#define __CUDALINT_BUILTIN(Result, name, ...)                                                      \
  template <class _T> __device__ Result __nv_atomic_##name(_T *ptr, __VA_ARGS__, __CUDALINT_SCOPE);
#define __CUDALINT_UPDATE(op)                                                                      \
  __CUDALINT_BUILTIN(__CUDALINT_VALUE, fetch_##op, __CUDALINT_VALUE val, int __order)              \
  __CUDALINT_BUILTIN(void, op, __CUDALINT_VALUE val, int __order)

__CUDALINT_BUILTIN(__CUDALINT_VALUE, load_n, int __order)
__CUDALINT_BUILTIN(void, load, __CUDALINT_VALUE *ret, int __order)
__CUDALINT_BUILTIN(void, store_n, __CUDALINT_VALUE val, int __order)
__CUDALINT_BUILTIN(void, store, const __CUDALINT_VALUE *val, int __order)
__CUDALINT_BUILTIN(__CUDALINT_VALUE, exchange_n, __CUDALINT_VALUE val, int __order)
__CUDALINT_BUILTIN(void, exchange, const __CUDALINT_VALUE *val, __CUDALINT_VALUE *ret, int __order)
__CUDALINT_BUILTIN(bool, compare_exchange_n, __CUDALINT_VALUE *__expected, __CUDALINT_VALUE __desired,
                   bool __weak, int __success, int __failure)
__CUDALINT_BUILTIN(bool, compare_exchange, __CUDALINT_VALUE *__expected,
                   const __CUDALINT_VALUE *__desired, bool __weak, int __success, int __failure)
__CUDALINT_UPDATE(add)
__CUDALINT_UPDATE(sub)
__CUDALINT_UPDATE(and)
__CUDALINT_UPDATE(or)
__CUDALINT_UPDATE(xor)
__CUDALINT_UPDATE(min)
__CUDALINT_UPDATE(max)
__device__ void __nv_atomic_thread_fence(int __order, __CUDALINT_SCOPE);

#undef __CUDALINT_UPDATE
#undef __CUDALINT_BUILTIN
#undef __CUDALINT_VALUE
#undef __CUDALINT_SCOPE
