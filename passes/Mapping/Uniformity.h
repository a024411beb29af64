//===- Uniformity.h - Whether points of a grid can share a path -----------===//
//
// Uniformity analysis. Along some dimensions of the grid, all points may run
// the same instances and take the same branches:
//
//   for (i) for (j <= i) for (k < n) ...    uniform in i and j
//   for (i) for (k < i) ...                 not in i, which bounds k
//
// One thread can then run several points at once, as lanes, and the threads of
// a work-group meet the same barriers.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_UNIFORMITY_H
#define OFFLOAD_PASSES_MAPPING_UNIFORMITY_H

#include "Mapping/Plan.h"
#include "Scratch/ForwardSlice.h"

namespace offload {

struct Uniformity {
  struct Member {
    /// For each of Dims, the depth of the counter that equals it.
    llvm::SmallVector<unsigned, 2> Depths;
    /// For each counter, whether a host loop or the grid equals it.
    llvm::SmallVector<bool, 4> IsGiven;
    /// Those of any one point, with the counters at Depths set to zero.
    isl::set Instances;
    /// The values that differ along the first of Dims.
    ValueSet Varying;
  };

  const Member &of(const Statement &S) const {
    return Members.find(&S)->second;
  }
  /// The statement's loop that equals one of Dims.
  const llvm::Loop &loop(const Statement &S, unsigned Dim) const {
    return loopAt(S, of(S).Depths[Dim]);
  }

  Dimensions Dims; ///< One or two, the fastest first.
  /// Of the grid that run anything. They are convex, unless the kernel has no
  /// loops and there is one dimension.
  isl::set Points;
  std::map<const Statement *, Member> Members;
  size_t Instructions = 0; ///< Of one point.
};

/// Null unless the kernel is uniform along all of Dims.
std::shared_ptr<const Uniformity>
findUniformity(const Plan &P, const Kernel &K,
               llvm::ArrayRef<DimensionRef> Dims);

/// The innermost loop of one point that moves the statement's access, or null.
const llvm::Loop *movingLoop(const Model &M, const Access &A,
                             const Statement &S, const Uniformity &Facts);

/// Whether each instruction of the kernel has a vector form.
bool canWiden(const Model &M, const Kernel &K, const Uniformity &Facts);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_UNIFORMITY_H
