//===- cuda_runtime.h - CUDA's runtime API, and its language --------------===//
//
// Adds the C++ overloads to cuda_runtime_api.h, and in a .cu file all that
// device code may call. offload-nvcc includes it before every .cu file.
//
//===----------------------------------------------------------------------===//

#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"

#ifdef __CUDA__
#include "offload_device_math.h"

#include "offload_device_threads.h"
#endif

#ifdef __cplusplus

template <class __T> cudaError_t cudaMalloc(__T **__result, size_t __bytes) {
  return cudaMalloc((void **)__result, __bytes);
}

template <class __T>
cudaError_t cudaMallocAsync(__T **__result, size_t __bytes, cudaStream_t __on) {
  return cudaMallocAsync((void **)__result, __bytes, __on);
}

template <class __T>
cudaError_t cudaMallocPitch(__T **__result, size_t *__pitch, size_t __width,
                            size_t __height) {
  return cudaMallocPitch((void **)__result, __pitch, __width, __height);
}

template <class __T>
cudaError_t cudaHostAlloc(__T **__result, size_t __bytes, unsigned __flags) {
  return cudaHostAlloc((void **)__result, __bytes, __flags);
}

template <class __T>
cudaError_t cudaMallocHost(__T **__result, size_t __bytes,
                           unsigned __flags = 0) {
  return cudaHostAlloc((void **)__result, __bytes, __flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *__result, unsigned __flags) {
  return cudaEventCreateWithFlags(__result, __flags);
}

// A symbol is the variable itself, and the runtime knows it by its address.
#define __OFFLOAD_SYMBOL (const void *)__builtin_addressof(__symbol)

template <class __T>
cudaError_t cudaGetSymbolAddress(void **__result, const __T &__symbol) {
  return cudaGetSymbolAddress(__result, __OFFLOAD_SYMBOL);
}

template <class __T>
cudaError_t cudaGetSymbolSize(size_t *__result, const __T &__symbol) {
  return cudaGetSymbolSize(__result, __OFFLOAD_SYMBOL);
}

template <class __T>
cudaError_t cudaMemcpyToSymbol(const __T &__symbol, const void *__from,
                               size_t __bytes, size_t __offset = 0,
                               cudaMemcpyKind __kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol(__OFFLOAD_SYMBOL, __from, __bytes, __offset,
                            __kind);
}

template <class __T>
cudaError_t
cudaMemcpyFromSymbol(void *__to, const __T &__symbol, size_t __bytes,
                     size_t __offset = 0,
                     cudaMemcpyKind __kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(__to, __OFFLOAD_SYMBOL, __bytes, __offset,
                              __kind);
}

template <class __T>
cudaError_t
cudaMemcpyToSymbolAsync(const __T &__symbol, const void *__from, size_t __bytes,
                        size_t __offset = 0,
                        cudaMemcpyKind __kind = cudaMemcpyHostToDevice,
                        cudaStream_t __on = 0) {
  return cudaMemcpyToSymbolAsync(__OFFLOAD_SYMBOL, __from, __bytes, __offset,
                                 __kind, __on);
}

template <class __T>
cudaError_t cudaMemcpyFromSymbolAsync(
    void *__to, const __T &__symbol, size_t __bytes, size_t __offset = 0,
    cudaMemcpyKind __kind = cudaMemcpyDeviceToHost, cudaStream_t __on = 0) {
  return cudaMemcpyFromSymbolAsync(__to, __OFFLOAD_SYMBOL, __bytes, __offset,
                                   __kind, __on);
}
#undef __OFFLOAD_SYMBOL

template <class __T>
cudaError_t cudaLaunchKernel(__T *__kernel, dim3 __grid, dim3 __block,
                             void **__arguments, size_t __shared = 0,
                             cudaStream_t __on = 0) {
  return cudaLaunchKernel((const void *)__kernel, __grid, __block, __arguments,
                          __shared, __on);
}

template <class __T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *__result, __T *__kernel) {
  return cudaFuncGetAttributes(__result, (const void *)__kernel);
}

template <class __T>
cudaError_t cudaFuncSetAttribute(__T *__kernel, cudaFuncAttribute __which,
                                 int __value) {
  return cudaFuncSetAttribute((const void *)__kernel, __which, __value);
}

template <class __T>
cudaError_t cudaFuncSetCacheConfig(__T *__kernel, cudaFuncCache __cache) {
  return cudaFuncSetCacheConfig((const void *)__kernel, __cache);
}

template <class __T>
cudaError_t
cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *__blocks, __T __kernel,
                                              int __threads, size_t __shared) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      __blocks, (const void *)__kernel, __threads, __shared);
}

template <class __T>
cudaError_t
cudaOccupancyMaxPotentialBlockSize(int *__blocks, int *__threads, __T __kernel,
                                   size_t __shared = 0, int __limit = 0) {
  return __offload_cuda_best_block(__blocks, __threads, (const void *)__kernel,
                                   __shared, __limit);
}

#endif // __cplusplus
#endif // __CUDA_RUNTIME_H__
