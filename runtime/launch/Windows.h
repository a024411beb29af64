//===- Windows.h - Learning where data-dependent subscripts land ----------===//
//
// In `sum += x[col[i]]` nothing says which part of x the loop reads. Kernels
// check each such address against a window, which starts empty. After a miss
// the unit is undone, the window is widened, and the unit runs again.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_WINDOWS_H
#define OFFLOAD_RUNTIME_LAUNCH_WINDOWS_H

#include "abi/Abi.h"
#include "support/RangeSet.h"

namespace offload::rt {

/// What one thread has seen a unit's checked arrays reach. It is relative to
/// their bases, so it carries over to a swapped or reallocated array.
class Windows {
public:
  /// The hull of the addresses that were missed.
  Range known(size_t Array, Address Base) const;

  /// How far to go beyond \p Size bytes that are known to be needed. It grows
  /// with each miss, which keeps the number of attempts small.
  uint64_t slack(size_t Array, uint64_t Size) const;

  void learn(const abi::Unit &Unit, const abi::Call &Call,
             const abi::Miss *Misses);

  /// Forgets windows that were learned on a far larger problem. A short list of
  /// indices into the same arrays is no other problem, unless all are short.
  void expireFor(const abi::Call &Call);
  void clear();

  bool empty() const { return Hints.empty(); }
  /// Changes whenever a window does.
  uint64_t version() const { return Version; }

private:
  struct Hint {
    int64_t Begin = 0, End = 0;
    unsigned Misses = 0;
    Address Base = 0; ///< At the latest miss.
  };
  std::vector<Hint> Hints;
  abi::Word Work = 0;
  unsigned SmallRuns = 0; ///< In a row.
  uint64_t Version = 0;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_WINDOWS_H
