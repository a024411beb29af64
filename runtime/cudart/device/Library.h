//===- Library.h - What the device library's math files share -------------===//
//
// clang declares libdevice's functions, so each definition is checked against
// the declaration that programs see.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_CUDART_DEVICE_LIBRARY_H
#define OFFLOAD_RUNTIME_CUDART_DEVICE_LIBRARY_H

#define __device__ __attribute__((device))
#define CUDA_VERSION 12000
#include <__clang_cuda_libdevice_declares.h>

#define DEVICE __device__
#define LIBDEVICE extern "C" __device__

constexpr double Pi = 3.14159265358979323846, Ln2 = 0.69314718055994530942,
                 Ln10 = 2.30258509299404568402, Sqrt2 = 1.41421356237309504880;
constexpr double Infinity = __builtin_inf(), NotANumber = __builtin_nan("");

#endif // OFFLOAD_RUNTIME_CUDART_DEVICE_LIBRARY_H
