//===- Loops.h - Units written by hand, as the plugin would ---------------===//
//
// Each function is one loop in a region: it offers the unit to the runtime,
// runs the serial loop if told to, and returns the runtime's answer.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_LOOPS_H
#define OFFLOAD_TEST_RUNTIME_UNIT_LOOPS_H

#include "LoopKernels.h"

#include <cstddef>
#include <numeric>
#include <vector>

namespace test {

using offload::abi::Outcome;
using offload::abi::Word;
using Numbers = std::vector<uint64_t>;

/// enter_gpu() to exit_gpu().
class GpuRegion {
public:
  GpuRegion();
  GpuRegion(const GpuRegion &) = delete;
  ~GpuRegion() { offload::abi::__offload_exit(&Frame); }

  offload::abi::Frame Frame;
  bool IsEnding = false; ///< Gives triple UnitEndsRegion, from now on.
};

inline Numbers ramp(size_t Count, uint64_t First = 1) {
  Numbers Values(Count);
  std::iota(Values.begin(), Values.end(), First);
  return Values;
}

/// To[i] = 3 * From[i] + 1. \p Work is what the runtime is told that it costs.
/// The kernel stores a wrong value at \p FaultAt.
Outcome triple(GpuRegion &In, uint64_t *To, const uint64_t *From, Word Count,
               Word Work = 0, Word FaultAt = UINT64_MAX);

/// \p Steps times: each inner V from U's neighbours, then each inner U from V's.
Outcome relax(GpuRegion &In, uint64_t *U, uint64_t *V, Word Count, Word Steps);
void relaxSerially(uint64_t *U, uint64_t *V, Word Count, Word Steps);

/// Hash = 31 * Hash + From[i], which shows any change of order.
Outcome digest(GpuRegion &In, const uint64_t *From, Word Count, uint64_t &Hash);
uint64_t digestSerially(const uint64_t *From, Word Count, uint64_t Hash);

/// Values[i] = Total += Values[i].
Outcome runningSum(GpuRegion &In, uint64_t *Values, Word Count,
                   uint64_t &Total);

/// Bins[From[i] % BinCount] *= 3.
Outcome histogram(GpuRegion &In, uint64_t *Bins, Word BinCount,
                  const uint64_t *From, Word Count);

using kernels::Stop;
/// To[Index[i]] += i + 1, until an index is Stop.
Outcome scatter(GpuRegion &In, uint64_t *To, const uint64_t *Index, Word Count,
                Word Work = 0);
void scatterSerially(uint64_t *To, const uint64_t *Index, Word Count);

/// Rows[i][j] += i.
Outcome shiftRows(GpuRegion &In, uint64_t **Rows, Word Count, Word Width);

/// if (Wanted[i]) To[i] = Wanted[i].
Outcome copyNonzero(GpuRegion &In, uint64_t *To, const uint64_t *Wanted,
                    Word Count);

} // namespace test

#endif // OFFLOAD_TEST_RUNTIME_UNIT_LOOPS_H
