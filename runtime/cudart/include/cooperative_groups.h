//===- cooperative_groups.h - Blocks, tiles and coalesced threads ---------===//
//
// Groups of threads within a block, with their reductions and scans. A grid can
// be asked for ranks and sizes, but cannot synchronise.
//
//===----------------------------------------------------------------------===//

#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#include "cuda_runtime.h"

#ifdef __CUDA__
#define __OFFLOAD_INLINE __device__ __forceinline__

namespace cooperative_groups {
namespace details {

__OFFLOAD_INLINE unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__OFFLOAD_INLINE unsigned block_size() {
  return blockDim.x * blockDim.y * blockDim.z;
}

/// The lanes of the aligned run of \p __size that holds this thread.
__OFFLOAD_INLINE unsigned tile_mask(unsigned __size) {
  return __size >= 32 ? ~0u
                      : ((1u << __size) - 1) << (__offload_lane() & -__size);
}

/// The lane of a mask's \p __rank th thread.
__OFFLOAD_INLINE unsigned nth_lane(unsigned __mask, unsigned __rank) {
  for (; __rank; --__rank)
    __mask &= __mask - 1;
  return __ffs(__mask) - 1;
}

template <class __T>
__OFFLOAD_INLINE __T from_lane(unsigned __mask, __T __value, unsigned __lane) {
  return __offload_by_words(
      __value, [=](int __word) { return __shfl_sync(__mask, __word, __lane); });
}

} // namespace details

/// Any group: the whole block, or some lanes of one warp.
class thread_group {
public:
  __OFFLOAD_INLINE void sync() const {
    if (__lanes)
      __syncwarp(__lanes);
    else
      __syncthreads();
  }
  __OFFLOAD_INLINE unsigned num_threads() const {
    return __lanes ? __popc(__lanes) : details::block_size();
  }
  __OFFLOAD_INLINE unsigned size() const { return num_threads(); }
  __OFFLOAD_INLINE unsigned thread_rank() const {
    return __lanes ? __popc(__lanes & ((1u << __offload_lane()) - 1))
                   : details::rank_in_block();
  }

  __OFFLOAD_INLINE explicit thread_group(unsigned __mask) : __lanes(__mask) {}
  unsigned __lanes; ///< Zero for the block.
};

class thread_block : public thread_group {
public:
  __OFFLOAD_INLINE thread_block() : thread_group(0) {}
  static __OFFLOAD_INLINE void sync() { __syncthreads(); }
  static __OFFLOAD_INLINE unsigned num_threads() {
    return details::block_size();
  }
  static __OFFLOAD_INLINE unsigned size() { return num_threads(); }
  static __OFFLOAD_INLINE unsigned thread_rank() {
    return details::rank_in_block();
  }
  static __OFFLOAD_INLINE dim3 group_index() { return blockIdx; }
  static __OFFLOAD_INLINE dim3 thread_index() { return threadIdx; }
  static __OFFLOAD_INLINE dim3 dim_threads() { return blockDim; }
  static __OFFLOAD_INLINE dim3 group_dim() { return blockDim; }
};

/// Tiles of several warps have shared memory of their own, so this is empty.
template <unsigned = 1024> struct block_tile_memory {};

__OFFLOAD_INLINE thread_block this_thread_block() { return {}; }
template <unsigned __Size>
__OFFLOAD_INLINE thread_block this_thread_block(block_tile_memory<__Size> &) {
  return {};
}

class grid_group {
  using __count = unsigned long long;

public:
  static __OFFLOAD_INLINE __count num_blocks() {
    return __count(gridDim.x) * gridDim.y * gridDim.z;
  }
  static __OFFLOAD_INLINE __count block_rank() {
    return (__count(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x +
           blockIdx.x;
  }
  static __OFFLOAD_INLINE __count num_threads() {
    return num_blocks() * details::block_size();
  }
  static __OFFLOAD_INLINE __count size() { return num_threads(); }
  static __OFFLOAD_INLINE __count thread_rank() {
    return block_rank() * details::block_size() + details::rank_in_block();
  }
  static __OFFLOAD_INLINE dim3 dim_blocks() { return gridDim; }
  static __OFFLOAD_INLINE dim3 group_dim() { return gridDim; }
  static __OFFLOAD_INLINE dim3 block_index() { return blockIdx; }
  static __OFFLOAD_INLINE bool is_valid() { return false; }
  __device__ void sync() const __attribute__((
      unavailable("synchronising a grid is not supported by offload-nvcc")));
};

__OFFLOAD_INLINE grid_group this_grid() { return {}; }

/// Some lanes of one warp. Ranks count them from the lowest.
class coalesced_group : public thread_group {
public:
  __OFFLOAD_INLINE coalesced_group(unsigned __mask, unsigned __rank = 0,
                                   unsigned __count = 1)
      : thread_group(__mask), __meta_rank(__rank), __meta_size(__count) {}

  __OFFLOAD_INLINE void sync() const { __syncwarp(__lanes); }
  __OFFLOAD_INLINE unsigned meta_group_rank() const { return __meta_rank; }
  __OFFLOAD_INLINE unsigned meta_group_size() const { return __meta_size; }

  template <class __T>
  __OFFLOAD_INLINE __T shfl(__T __value, unsigned __rank) const {
    return details::from_lane(__lanes, __value,
                              details::nth_lane(__lanes, __rank % size()));
  }
  template <class __T>
  __OFFLOAD_INLINE __T shfl_down(__T __value, unsigned __by) const {
    unsigned __own = thread_rank();
    return shfl(__value, __own + __by < size() ? __own + __by : __own);
  }
  template <class __T>
  __OFFLOAD_INLINE __T shfl_up(__T __value, unsigned __by) const {
    unsigned __own = thread_rank();
    return shfl(__value, __own >= __by ? __own - __by : __own);
  }
  __OFFLOAD_INLINE int any(int __vote) const {
    return __any_sync(__lanes, __vote);
  }
  __OFFLOAD_INLINE int all(int __vote) const {
    return __all_sync(__lanes, __vote);
  }
  __OFFLOAD_INLINE unsigned ballot(int __vote) const {
    return __ranks(__ballot_sync(__lanes, __vote));
  }
  template <class __T> __OFFLOAD_INLINE unsigned match_any(__T __value) const {
    return __ranks(__match_any_sync(__lanes, __value));
  }
  template <class __T>
  __OFFLOAD_INLINE unsigned match_all(__T __value, int &__same) const {
    return __ranks(__match_all_sync(__lanes, __value, &__same));
  }

private:
  /// Turns a bit for each lane into a bit for each rank.
  __OFFLOAD_INLINE unsigned __ranks(unsigned __bits) const {
    unsigned __packed = 0, __next = 1;
    for (unsigned __rest = __lanes; __rest; __rest &= __rest - 1, __next *= 2)
      __packed |= __bits & __rest & -__rest ? __next : 0;
    return __packed;
  }

  unsigned __meta_rank, __meta_size;
};

__OFFLOAD_INLINE coalesced_group coalesced_threads() { return __activemask(); }

namespace details {

/// A tile of up to one warp.
template <unsigned __Size> class warp_tile : public thread_group {
public:
  __OFFLOAD_INLINE warp_tile() : thread_group(tile_mask(__Size)) {}
  __OFFLOAD_INLINE operator coalesced_group() const { return __lanes; }

  static __OFFLOAD_INLINE void sync() { __syncwarp(tile_mask(__Size)); }

#define __OFFLOAD_SHUFFLE(Name, Mode, Clamp)                                   \
  template <class __T>                                                         \
  static __OFFLOAD_INLINE __T Name(__T __value, unsigned __lane) {             \
    return __offload_by_words(__value, [=](int __word) {                       \
      return __nvvm_shfl_sync_##Mode##_i32(tile_mask(__Size), __word, __lane,  \
                                           (32 - __Size) << 8 | Clamp);        \
    });                                                                        \
  }
  __OFFLOAD_SHUFFLE(shfl, idx, 31)
  __OFFLOAD_SHUFFLE(shfl_up, up, 0)
  __OFFLOAD_SHUFFLE(shfl_down, down, 31)
  __OFFLOAD_SHUFFLE(shfl_xor, bfly, 31)
#undef __OFFLOAD_SHUFFLE

  __OFFLOAD_INLINE int any(int __vote) const {
    return __any_sync(__lanes, __vote);
  }
  __OFFLOAD_INLINE int all(int __vote) const {
    return __all_sync(__lanes, __vote);
  }
  __OFFLOAD_INLINE unsigned ballot(int __vote) const {
    return __ranks(__ballot_sync(__lanes, __vote));
  }
  template <class __T> __OFFLOAD_INLINE unsigned match_any(__T __value) const {
    return __ranks(__match_any_sync(__lanes, __value));
  }
  template <class __T>
  __OFFLOAD_INLINE unsigned match_all(__T __value, int &__same) const {
    return __ranks(__match_all_sync(__lanes, __value, &__same));
  }

  template <class __T, class __Op>
  static __OFFLOAD_INLINE __T __reduce(__T __value, __Op __op) {
#pragma unroll
    for (unsigned __step = __Size / 2; __step; __step /= 2)
      __value = __op(__value, shfl_xor(__value, __step));
    return __value;
  }

private:
  __OFFLOAD_INLINE unsigned __ranks(unsigned __bits) const {
    return (__bits & __lanes) >> (__offload_lane() & -__Size);
  }
};

/// A tile of several warps, which meet in shared memory.
template <unsigned __Size> class wide_tile {
  static constexpr unsigned __warps = __Size / 32;

public:
  template <class __Parent>
  static __OFFLOAD_INLINE void __prepare(const __Parent &__parent) {
    __parent.sync();
    if (!__offload_lane())
      __arrivals()[rank_in_block() / 32] = 0;
    __parent.sync();
  }

  /// Each warp counts its arrivals, and waits for the others to catch up.
  static __OFFLOAD_INLINE void sync() {
    __syncwarp();
    if (!__offload_lane()) {
      __threadfence_block();
      volatile int *__own = __arrivals() + rank_in_block() / 32;
      int __count = *__own + 1;
      *__own = __count;
      for (unsigned __i = 0; __i < __warps; ++__i)
        while (__arrivals()[__first_warp() + __i] < __count)
          ;
      __threadfence_block();
    }
    __syncwarp();
  }

  template <class __T>
  static __OFFLOAD_INLINE __T shfl(__T __value, unsigned __rank) {
    __publish(from_lane(~0u, __value, __rank % 32));
    __value = __published(__value, __rank % __Size / 32);
    sync();
    return __value;
  }
  static __OFFLOAD_INLINE int any(int __vote) {
    return __reduce(__vote != 0, [](bool __a, bool __b) { return __a || __b; });
  }
  static __OFFLOAD_INLINE int all(int __vote) { return !any(!__vote); }

  template <class __T, class __Op>
  static __OFFLOAD_INLINE __T __reduce(__T __value, __Op __op) {
    __publish(warp_tile<32>::__reduce(__value, __op));
    __value = __published(__value, 0);
    for (unsigned __i = 1; __i < __warps; ++__i)
      __value = __op(__value, __published(__value, __i));
    sync();
    return __value;
  }

private:
  static __OFFLOAD_INLINE unsigned __first_warp() {
    return rank_in_block() / __Size * __warps;
  }
  static __OFFLOAD_INLINE volatile int *__arrivals() {
    __shared__ int __counts[32];
    return __counts;
  }
  template <class __T>
  static __OFFLOAD_INLINE volatile int *__slot(unsigned __warp) {
    __shared__ int __words[32][(sizeof(__T) + 3) / 4];
    return __words[__warp];
  }
  /// Makes lane 0's value known to the tile.
  template <class __T> static __OFFLOAD_INLINE void __publish(__T __value) {
    volatile int *__to = __slot<__T>(rank_in_block() / 32);
    if (!__offload_lane())
      __offload_by_words(__value, [&](int __word) {
        *__to++ = __word;
        return __word;
      });
    sync();
  }
  template <class __T>
  static __OFFLOAD_INLINE __T __published(__T __like, unsigned __warp) {
    volatile int *__from = __slot<__T>(__first_warp() + __warp);
    return __offload_by_words(__like, [&](int) -> int { return *__from++; });
  }
};

template <unsigned __Size>
using tile = typename std::conditional<__Size <= 32, warp_tile<__Size>,
                                       wide_tile<__Size>>::type;

} // namespace details

template <unsigned __Size, class __Parent = void>
class thread_block_tile : public details::tile<__Size> {
  static_assert(__Size && __Size <= 1024 && !(__Size & (__Size - 1)),
                "a tile's size is a power of two, up to 1024");

public:
  __OFFLOAD_INLINE thread_block_tile(unsigned __rank, unsigned __count)
      : __meta_rank(__rank), __meta_size(__count) {}
  template <class __Other>
  __OFFLOAD_INLINE
  thread_block_tile(const thread_block_tile<__Size, __Other> &__same)
      : thread_block_tile(__same.meta_group_rank(), __same.meta_group_size()) {}

  static __host__ __device__ constexpr unsigned num_threads() { return __Size; }
  static __host__ __device__ constexpr unsigned size() { return __Size; }
  static __OFFLOAD_INLINE unsigned thread_rank() {
    return details::rank_in_block() % __Size;
  }
  __OFFLOAD_INLINE unsigned meta_group_rank() const { return __meta_rank; }
  __OFFLOAD_INLINE unsigned meta_group_size() const { return __meta_size; }

private:
  unsigned __meta_rank, __meta_size;
};

template <unsigned __Size, class __Parent>
__OFFLOAD_INLINE thread_block_tile<__Size, __Parent>
tiled_partition(const __Parent &__parent) {
  if constexpr (__Size > 32)
    details::wide_tile<__Size>::__prepare(__parent);
  return {__parent.thread_rank() / __Size,
          (__parent.size() + __Size - 1) / __Size};
}

/// \p __size is a power of two, up to 32.
__OFFLOAD_INLINE coalesced_group tiled_partition(const thread_group &__parent,
                                                 unsigned __size) {
  unsigned __tile = __parent.thread_rank() / __size;
  unsigned __count = (__parent.size() + __size - 1) / __size;
  if (!__parent.__lanes)
    return {details::tile_mask(__size), __tile, __count};
  unsigned __mask = 0, __rank = 0;
  for (unsigned __rest = __parent.__lanes; __rest; __rest &= __rest - 1)
    __mask |= __rank++ / __size == __tile ? __rest & -__rest : 0;
  return {__mask, __tile, __count};
}

__OFFLOAD_INLINE thread_block_tile<1> this_thread() { return {0, 1}; }

template <class __Group, class __Label>
__OFFLOAD_INLINE coalesced_group labeled_partition(const __Group &__parent,
                                                   __Label __label) {
  unsigned __mask = __match_any_sync(__parent.__lanes, (unsigned long)__label);
  unsigned __first = __mask & -__mask;
  unsigned __leaders =
      __ballot_sync(__parent.__lanes, __first == 1u << __offload_lane());
  return coalesced_group(__mask, __popc(__leaders & (__first - 1)),
                         __popc(__leaders));
}

template <class __Group>
__OFFLOAD_INLINE coalesced_group binary_partition(const __Group &__parent,
                                                  bool __side) {
  unsigned __ayes = __ballot_sync(__parent.__lanes, __side);
  return {__side ? __ayes : __parent.__lanes & ~__ayes, __side, 2};
}

template <class __Group> __OFFLOAD_INLINE void sync(const __Group &__group) {
  __group.sync();
}
__device__ void sync(const grid_group &) __attribute__((
    unavailable("synchronising a grid is not supported by offload-nvcc")));
template <class __Group>
__OFFLOAD_INLINE unsigned long long thread_rank(const __Group &__group) {
  return __group.thread_rank();
}
template <class __Group>
__OFFLOAD_INLINE unsigned long long group_size(const __Group &__group) {
  return __group.size();
}

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

#define __OFFLOAD_OPERATOR(Name, Result)                                       \
  template <class __T> struct Name {                                           \
    __OFFLOAD_INLINE __T operator()(__T __a, __T __b) const { return Result; } \
  };
__OFFLOAD_OPERATOR(plus, __a + __b)
__OFFLOAD_OPERATOR(less, __b < __a ? __b : __a)
__OFFLOAD_OPERATOR(greater, __a < __b ? __b : __a)
__OFFLOAD_OPERATOR(bit_and, (__a & __b))
__OFFLOAD_OPERATOR(bit_or, __a | __b)
__OFFLOAD_OPERATOR(bit_xor, __a ^ __b)
#undef __OFFLOAD_OPERATOR

template <unsigned __Size, class __Parent, class __T, class __Op>
__OFFLOAD_INLINE __T reduce(const thread_block_tile<__Size, __Parent> &__tile,
                            __T __value, __Op __op) {
  return __tile.__reduce(__value, __op);
}

template <class __T, class __Op>
__OFFLOAD_INLINE __T reduce(const coalesced_group &__group, __T __value,
                            __Op __op) {
  return __offload_reduce_lanes(__group.__lanes, __value, __op);
}

template <class __Group, class __T, class __Op = plus<__T>>
__OFFLOAD_INLINE __T inclusive_scan(const __Group &__group, __T __value,
                                    __Op __op = {}) {
  for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
    __T __before = __group.shfl_up(__value, __step);
    if (__group.thread_rank() >= __step)
      __value = __op(__before, __value);
  }
  return __value;
}

template <class __Group, class __T, class __Op = plus<__T>>
__OFFLOAD_INLINE __T exclusive_scan(const __Group &__group, __T __value,
                                    __Op __op = {}) {
  __value = __group.shfl_up(inclusive_scan(__group, __value, __op), 1);
  return __group.thread_rank() ? __value : __T();
}

} // namespace cooperative_groups

#undef __OFFLOAD_INLINE
#endif // __CUDA__
#endif // _COOPERATIVE_GROUPS_H_
