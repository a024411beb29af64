//===- cuda_runtime_api.h - The C functions of CUDA's runtime API ---------===//
//
// liboffload_cudart defines all of these. A function that is missing here is
// not supported, and offload-nvcc says so where a program calls it.
//
//===----------------------------------------------------------------------===//

#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"

#define CUDART_VERSION 12000
#define CUDA_VERSION CUDART_VERSION

#ifdef __cplusplus
#define __OFFLOAD_OR(Default) = Default
extern "C" {
#else
#define __OFFLOAD_OR(Default)
#endif
#pragma GCC visibility push(default)

// Errors and versions.
cudaError_t cudaGetLastError(void);
cudaError_t cudaPeekAtLastError(void);
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaDriverGetVersion(int *);
cudaError_t cudaRuntimeGetVersion(int *);

// Devices.
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaSetDevice(int);
cudaError_t cudaChooseDevice(int *, const struct cudaDeviceProp *);
cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *, int);
cudaError_t cudaDeviceGetAttribute(int *, enum cudaDeviceAttr, int);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaDeviceReset(void);
cudaError_t cudaThreadSynchronize(void);
cudaError_t cudaThreadExit(void);
cudaError_t cudaDeviceSetLimit(enum cudaLimit, size_t);
cudaError_t cudaDeviceGetLimit(size_t *, enum cudaLimit);
cudaError_t cudaDeviceCanAccessPeer(int *, int, int);
cudaError_t cudaDeviceEnablePeerAccess(int, unsigned);
cudaError_t cudaDeviceDisablePeerAccess(int);

// Hints, which change no result and are ignored.
cudaError_t cudaSetDeviceFlags(unsigned);
cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache);
cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig);
cudaError_t cudaFuncSetCacheConfig(const void *, enum cudaFuncCache);
cudaError_t cudaMemAdvise(const void *, size_t, enum cudaMemoryAdvise, int);
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int,
                                 cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

// Allocation.
cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMallocAsync(void **, size_t, cudaStream_t);
cudaError_t cudaMallocPitch(void **, size_t *, size_t, size_t);
cudaError_t cudaMalloc3D(struct cudaPitchedPtr *, struct cudaExtent);
cudaError_t cudaMallocHost(void **, size_t);
cudaError_t cudaHostAlloc(void **, size_t, unsigned);
cudaError_t cudaFree(void *);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaHostRegister(void *, size_t, unsigned);
cudaError_t cudaHostUnregister(void *);
cudaError_t cudaMemGetInfo(size_t *, size_t *);
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *,
                                     const void *);

// Not every device has these two, so they take the caller's file and line.
cudaError_t __offload_cuda_malloc_managed(void **, size_t, unsigned,
                                          const char *, int);
cudaError_t __offload_cuda_map_host(void **, void *, unsigned, const char *,
                                    int);

// Copies and fills.
cudaError_t cudaMemcpy(void *, const void *, size_t, enum cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *, const void *, size_t, enum cudaMemcpyKind,
                            cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemcpyPeer(void *, int, const void *, int, size_t);
cudaError_t cudaMemcpyPeerAsync(void *, int, const void *, int, size_t,
                                cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemcpy2D(void *, size_t, const void *, size_t, size_t, size_t,
                         enum cudaMemcpyKind);
cudaError_t cudaMemcpy2DAsync(void *, size_t, const void *, size_t, size_t,
                              size_t, enum cudaMemcpyKind,
                              cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *);
cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *,
                              cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemset2D(void *, size_t, int, size_t, size_t);
cudaError_t cudaMemset2DAsync(void *, size_t, int, size_t, size_t,
                              cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemset3D(struct cudaPitchedPtr, int, struct cudaExtent);

// Symbols.
cudaError_t cudaGetSymbolAddress(void **, const void *);
cudaError_t cudaGetSymbolSize(size_t *, const void *);
cudaError_t
cudaMemcpyToSymbol(const void *, const void *, size_t, size_t __OFFLOAD_OR(0),
                   enum cudaMemcpyKind __OFFLOAD_OR(cudaMemcpyHostToDevice));
cudaError_t
cudaMemcpyFromSymbol(void *, const void *, size_t, size_t __OFFLOAD_OR(0),
                     enum cudaMemcpyKind __OFFLOAD_OR(cudaMemcpyDeviceToHost));
cudaError_t cudaMemcpyToSymbolAsync(const void *, const void *, size_t, size_t,
                                    enum cudaMemcpyKind,
                                    cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaMemcpyFromSymbolAsync(void *, const void *, size_t, size_t,
                                      enum cudaMemcpyKind,
                                      cudaStream_t __OFFLOAD_OR(0));

// Streams and events.
cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *, unsigned, int);
cudaError_t cudaDeviceGetStreamPriorityRange(int *, int *);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t,
                                unsigned __OFFLOAD_OR(0));
cudaError_t cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void *,
                                  unsigned);
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *);
cudaError_t cudaEventCreate(cudaEvent_t *);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned);
cudaError_t cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *, cudaEvent_t, cudaEvent_t);

// Kernels.
cudaError_t cudaLaunchKernel(const void *, dim3, dim3, void **,
                             size_t __OFFLOAD_OR(0),
                             cudaStream_t __OFFLOAD_OR(0));
cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *, const void *);
cudaError_t cudaFuncSetAttribute(const void *, enum cudaFuncAttribute, int);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *,
                                                          int, size_t);
cudaError_t __offload_cuda_best_block(int *, int *, const void *, size_t, int);

#pragma GCC visibility pop
#ifdef __cplusplus
} // extern "C"

template <class __T>
inline cudaError_t cudaMallocManaged(__T **__result, size_t __bytes,
                                     unsigned __flags = cudaMemAttachGlobal,
                                     const char *__file = __builtin_FILE(),
                                     int __line = __builtin_LINE()) {
  return __offload_cuda_malloc_managed((void **)__result, __bytes, __flags,
                                       __file, __line);
}

template <class __T>
inline cudaError_t
cudaHostGetDevicePointer(__T **__result, void *__host, unsigned __flags,
                         const char *__file = __builtin_FILE(),
                         int __line = __builtin_LINE()) {
  return __offload_cuda_map_host((void **)__result, __host, __flags, __file,
                                 __line);
}
#else
#define cudaMallocManaged(...)                                                 \
  __offload_cuda_malloc_managed(__VA_ARGS__, __FILE__, __LINE__)
#define cudaHostGetDevicePointer(...)                                          \
  __offload_cuda_map_host(__VA_ARGS__, __FILE__, __LINE__)
#endif
#undef __OFFLOAD_OR

#endif // __CUDA_RUNTIME_API_H__
