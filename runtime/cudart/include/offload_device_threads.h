//===- offload_device_threads.h - Indices, atomics and warps --------------===//
//
// Everything here is written with NVPTX's builtins. For OpenCL, offload-nvcc
// replaces each of those with a function of its device library.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_CUDA_DEVICE_THREADS_H
#define OFFLOAD_CUDA_DEVICE_THREADS_H

#include "cuda_runtime_api.h"

#include <__clang_cuda_builtin_vars.h>

#define __OFFLOAD_INLINE static __device__ __forceinline__

/// clang turns <<<...>>> into a call of this, which the plugin redirects.
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0,
                                                cudaStream_t = 0);

#define __OFFLOAD_INDEX(Name)                                                  \
  __device__ inline __cuda_builtin_##Name##_t::operator dim3() const {         \
    return dim3(x, y, z);                                                      \
  }                                                                            \
  __device__ inline __cuda_builtin_##Name##_t::operator uint3() const {        \
    return {x, y, z};                                                          \
  }
__OFFLOAD_INDEX(threadIdx)
__OFFLOAD_INDEX(blockIdx)
__OFFLOAD_INDEX(blockDim)
__OFFLOAD_INDEX(gridDim)
#undef __OFFLOAD_INDEX

//===----------------------------------------------------------------------===//
// Atomics
//===----------------------------------------------------------------------===//

// The forms for a block and for the system are the device's too.
#define __OFFLOAD_SCOPES(Define, Name, ...)                                    \
  Define(Name, __VA_ARGS__) Define(Name##_block, __VA_ARGS__)                  \
      Define(Name##_system, __VA_ARGS__)
#define __OFFLOAD_UPDATE(Name, T, Builtin)                                     \
  __OFFLOAD_INLINE T Name(T *__at, T __value) {                                \
    return Builtin(__at, __value, __ATOMIC_RELAXED);                           \
  }
#define __OFFLOAD_COMPARE_AND_SWAP(Name, T)                                    \
  __OFFLOAD_INLINE T Name(T *__at, T __old, T __value) {                       \
    __atomic_compare_exchange_n(__at, &__old, __value, false,                  \
                                __ATOMIC_RELAXED, __ATOMIC_RELAXED);           \
    return __old;                                                              \
  }
#define __OFFLOAD_ATOMICS(T)                                                   \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicAdd, T, __atomic_fetch_add)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicSub, T, __atomic_fetch_sub)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicMin, T, __atomic_fetch_min)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicMax, T, __atomic_fetch_max)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicAnd, T, __atomic_fetch_and)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicOr, T, __atomic_fetch_or)           \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicXor, T, __atomic_fetch_xor)         \
  __OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicExch, T, __atomic_exchange_n)       \
  __OFFLOAD_SCOPES(__OFFLOAD_COMPARE_AND_SWAP, atomicCAS, T)
__OFFLOAD_ATOMICS(int)
__OFFLOAD_ATOMICS(unsigned)
__OFFLOAD_ATOMICS(long long)
__OFFLOAD_ATOMICS(unsigned long long)
__OFFLOAD_SCOPES(__OFFLOAD_UPDATE, atomicAdd, float, __atomic_fetch_add)

#define __OFFLOAD_CALL(Name, T, Call)                                          \
  __OFFLOAD_INLINE T Name(T *__at, T __value) { return Call; }
__OFFLOAD_SCOPES(__OFFLOAD_CALL, atomicInc, unsigned,
                 __nvvm_atom_inc_gen_ui(__at, __value))
__OFFLOAD_SCOPES(__OFFLOAD_CALL, atomicDec, unsigned,
                 __nvvm_atom_dec_gen_ui(__at, __value))
__OFFLOAD_SCOPES(__OFFLOAD_CALL, atomicExch, float,
                 __int_as_float(atomicExch((int *)__at,
                                           __float_as_int(__value))))

// A template, since programs for older GPUs bring their own.
#define __OFFLOAD_ADD_DOUBLE(Name, T)                                          \
  template <class = void>                                                      \
  __device__ __forceinline__ T Name(T *__at, T __value) {                      \
    return __atomic_fetch_add(__at, __value, __ATOMIC_RELAXED);                \
  }
__OFFLOAD_SCOPES(__OFFLOAD_ADD_DOUBLE, atomicAdd, double)

#undef __OFFLOAD_ADD_DOUBLE
#undef __OFFLOAD_CALL
#undef __OFFLOAD_ATOMICS
#undef __OFFLOAD_COMPARE_AND_SWAP
#undef __OFFLOAD_UPDATE
#undef __OFFLOAD_SCOPES

//===----------------------------------------------------------------------===//
// Warps
//===----------------------------------------------------------------------===//

__OFFLOAD_INLINE unsigned __offload_lane() {
  return __nvvm_read_ptx_sreg_laneid();
}
__OFFLOAD_INLINE unsigned __activemask() { return __nvvm_activemask(); }
__OFFLOAD_INLINE void __syncwarp(unsigned __mask = ~0u) {
  __nvvm_bar_warp_sync(__mask);
}

__OFFLOAD_INLINE unsigned __ballot_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_ballot_sync(__mask, __vote);
}
__OFFLOAD_INLINE int __all_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_all_sync(__mask, __vote);
}
__OFFLOAD_INLINE int __any_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_any_sync(__mask, __vote);
}
__OFFLOAD_INLINE int __uni_sync(unsigned __mask, int __vote) {
  return __nvvm_vote_uni_sync(__mask, __vote);
}

// The forms from before CUDA 9 take the threads that happen to be together.
__OFFLOAD_INLINE unsigned __ballot(int __vote) {
  return __ballot_sync(__activemask(), __vote);
}
__OFFLOAD_INLINE int __all(int __vote) {
  return __all_sync(__activemask(), __vote);
}
__OFFLOAD_INLINE int __any(int __vote) {
  return __any_sync(__activemask(), __vote);
}

/// Applies \p __move to each 32 bits of a value.
template <class __T, class __Move>
__device__ __forceinline__ __T __offload_by_words(__T __value, __Move __move) {
  int __words[(sizeof(__T) + 3) / 4] = {};
  __builtin_memcpy(__words, (const void *)&__value, sizeof(__T));
#pragma unroll
  for (int &__word : __words)
    __word = __move(__word);
  __builtin_memcpy((void *)&__value, __words, sizeof(__T));
  return __value;
}

// The last operand of PTX's shfl packs the width, and the lane to clamp at. PTX
// leaves open what comes from a lane outside the mask, but programs count on
// zero, so that is what they get.
#define __OFFLOAD_MOVE(Mode, Clamp, Source)                                    \
  __OFFLOAD_INLINE int __offload_shuffle_##Mode(                               \
      unsigned __mask, int __word, unsigned __by, unsigned __width) {          \
    __word = __nvvm_shfl_sync_##Mode##_i32(__mask, __word, __by,               \
                                           (32 - __width) << 8 | Clamp);       \
    unsigned __own = __offload_lane(), __first = __own & -__width;             \
    __by %= 32;                                                                \
    unsigned __from = (Source);                                                \
    __from = __from < __first + __width && (Clamp || __from >= __first)        \
                 ? __from                                                      \
                 : __own;                                                      \
    return __mask == ~0u || __mask >> __from & 1 ? __word : 0;                 \
  }
__OFFLOAD_MOVE(idx, 31, __first + __by % __width)
__OFFLOAD_MOVE(up, 0, __own - __by)
__OFFLOAD_MOVE(down, 31, __own + __by)
__OFFLOAD_MOVE(bfly, 31, __own ^ __by)
#undef __OFFLOAD_MOVE

#define __OFFLOAD_SHUFFLE(T, Name, Mode, Lane)                                 \
  __OFFLOAD_INLINE T Name##_sync(unsigned __mask, T __value, Lane __lane,      \
                                 int __width = 32) {                           \
    return __offload_by_words(__value, [=](int __word) {                       \
      return __offload_shuffle_##Mode(__mask, __word, __lane, __width);        \
    });                                                                        \
  }                                                                            \
  __OFFLOAD_INLINE T Name(T __value, Lane __lane, int __width = 32) {          \
    return Name##_sync(__activemask(), __value, __lane, __width);              \
  }
#define __OFFLOAD_WARP_FUNCTIONS(T, Bits, Integer)                             \
  __OFFLOAD_SHUFFLE(T, __shfl, idx, int)                                       \
  __OFFLOAD_SHUFFLE(T, __shfl_up, up, unsigned)                                \
  __OFFLOAD_SHUFFLE(T, __shfl_down, down, unsigned)                            \
  __OFFLOAD_SHUFFLE(T, __shfl_xor, bfly, int)                                  \
  __OFFLOAD_INLINE unsigned __match_any_sync(unsigned __mask, T __value) {     \
    return __nvvm_match_any_sync_i##Bits(                                      \
        __mask, __builtin_bit_cast(Integer, __value));                         \
  }                                                                            \
  __OFFLOAD_INLINE unsigned __match_all_sync(unsigned __mask, T __value,       \
                                             int *__same) {                    \
    unsigned __equal = __match_any_sync(__mask, __value);                      \
    *__same = __equal == __ballot_sync(__mask, 1);                             \
    return *__same ? __mask : 0;                                               \
  }
__OFFLOAD_WARP_FUNCTIONS(int, 32, unsigned)
__OFFLOAD_WARP_FUNCTIONS(unsigned, 32, unsigned)
__OFFLOAD_WARP_FUNCTIONS(float, 32, unsigned)
__OFFLOAD_WARP_FUNCTIONS(long, 64, long)
__OFFLOAD_WARP_FUNCTIONS(unsigned long, 64, long)
__OFFLOAD_WARP_FUNCTIONS(long long, 64, long)
__OFFLOAD_WARP_FUNCTIONS(unsigned long long, 64, long)
__OFFLOAD_WARP_FUNCTIONS(double, 64, long)
#undef __OFFLOAD_WARP_FUNCTIONS
#undef __OFFLOAD_SHUFFLE

/// Combines the values of the lanes in \p __mask, in their order.
template <class __T, class __Op>
__device__ __T __offload_reduce_lanes(unsigned __mask, __T __value, __Op __op) {
  unsigned __rest = __ballot_sync(__mask, 1);
  auto __next = [&] {
    int __lane = __ffs(__rest) - 1;
    __rest &= __rest - 1;
    return __offload_by_words(__value, [=](int __word) {
      return __shfl_sync(__mask, __word, __lane);
    });
  };
  __T __total = __next();
  while (__rest)
    __total = __op(__total, __next());
  return __total;
}

#if __CUDA_ARCH__ >= 800
#define __OFFLOAD_REDUCE(T, Name, Mode, Combined)                              \
  __OFFLOAD_INLINE T __reduce_##Name##_sync(unsigned __mask, T __value) {      \
    return __nvvm_redux_sync_##Mode(__value, __mask);                          \
  }
#else
#define __OFFLOAD_REDUCE(T, Name, Mode, Combined)                              \
  __OFFLOAD_INLINE T __reduce_##Name##_sync(unsigned __mask, T __value) {      \
    return __offload_reduce_lanes(__mask, __value,                             \
                                  [](T __a, T __b) -> T { return Combined; }); \
  }
#endif
__OFFLOAD_REDUCE(int, add, add, unsigned(__a) + __b)
__OFFLOAD_REDUCE(int, min, min, min(__a, __b))
__OFFLOAD_REDUCE(int, max, max, max(__a, __b))
__OFFLOAD_REDUCE(unsigned, add, add, __a + __b)
__OFFLOAD_REDUCE(unsigned, min, umin, min(__a, __b))
__OFFLOAD_REDUCE(unsigned, max, umax, max(__a, __b))
__OFFLOAD_REDUCE(unsigned, and, and, (__a & __b))
__OFFLOAD_REDUCE(unsigned, or, or, __a | __b)
__OFFLOAD_REDUCE(unsigned, xor, xor, __a ^ __b)
#undef __OFFLOAD_REDUCE

//===----------------------------------------------------------------------===//
// Bits, and hints for the caches
//===----------------------------------------------------------------------===//

__OFFLOAD_INLINE unsigned __funnelshift_lc(unsigned __low, unsigned __high,
                                           unsigned __shift) {
  return ((unsigned long)__high << 32 | __low) << min(__shift, 32u) >> 32;
}
__OFFLOAD_INLINE unsigned __funnelshift_rc(unsigned __low, unsigned __high,
                                           unsigned __shift) {
  return ((unsigned long)__high << 32 | __low) >> min(__shift, 32u);
}
__OFFLOAD_INLINE unsigned __funnelshift_l(unsigned __low, unsigned __high,
                                          unsigned __shift) {
  return __funnelshift_lc(__low, __high, __shift & 31);
}
__OFFLOAD_INLINE unsigned __funnelshift_r(unsigned __low, unsigned __high,
                                          unsigned __shift) {
  return __funnelshift_rc(__low, __high, __shift & 31);
}

__OFFLOAD_INLINE void __nanosleep(unsigned) {}

#define __OFFLOAD_LOAD(Name)                                                   \
  template <class __T> __device__ __forceinline__ __T Name(const __T *__at) {  \
    return *__at;                                                              \
  }
__OFFLOAD_LOAD(__ldg)
__OFFLOAD_LOAD(__ldca)
__OFFLOAD_LOAD(__ldcs)
__OFFLOAD_LOAD(__ldlu)
#undef __OFFLOAD_LOAD

#undef __OFFLOAD_INLINE

#endif // OFFLOAD_CUDA_DEVICE_THREADS_H
