//===- Promotion.h - Accesses that can go to faster memory ----------------===//
//
// In a tile of a uniform kernel, two kinds of access are worth promoting:
//
//   for (k) c[i][j] += a[i][k] * b[k][j];
//
// A load that nothing in the kernel writes, and that a row or a column of
// points shares, such as a[i][k], can be made once and early. An element that
// one point has to itself, such as c[i][j], can stay in a register.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_PROMOTION_H
#define OFFLOAD_PASSES_MAPPING_PROMOTION_H

#include "Mapping/Uniformity.h"

namespace offload {

using Promotions = llvm::SmallVector<Promote, 2>;
using UniformityRef = std::shared_ptr<const Uniformity>;

/// What a tile on the fastest two dimensions of a grid can promote.
struct TileContents {
  /// Whether some loads serve a row of points, and others a column.
  bool isProduct() const;
  /// The bytes of the widest element that serves several points.
  unsigned widest(const Model &M) const;
  /// What one point keeps in registers from one iteration to the next.
  uint64_t carriedBytes(const Model &M) const;

  UniformityRef Facts;
  /// The first kind, with their space and size left open. In a kernel without
  /// loops, they are those that go across the rows of the grid.
  Promotions Loads;
  /// The second kind. They cover every store in a loop, which would otherwise
  /// have to test each time that its point exists.
  Promotions Held;
};

/// Nothing unless the kernel is small and uniform, and has such loads.
std::optional<TileContents> findTileContents(const Plan &P, const Kernel &K);

/// How one dimension of a tile is spread over threads and lanes.
struct TileSide {
  unsigned Threads = 1; ///< That have points. Others only help to load.
  unsigned Lanes = 1;   ///< The points of each thread...
  unsigned Run = 1;     ///< ...which come in runs of this many neighbours.

  unsigned size() const { return Threads * Lanes; }
};
using TileSides = std::array<TileSide, 2>;

/// Sizes the loads for strips of at most Longest iterations in shared memory.
/// Returns the strip's length, or zero if no useful one fits.
unsigned fitSharedMemory(const Model &M, Promotions &Loads,
                         const TileSides &Sides, unsigned GroupThreads,
                         unsigned Longest, const TargetInfo &Target);

/// Cuts the loops of the loads into strips, and fills shared memory before
/// each.
void promoteToShared(Node &Point, const Promotions &Loads, unsigned Strip);

/// Puts the code of a point below a Lockstep and the bands of a tile.
void layOutTile(Node &Point, Lockstep Tile, const TileSides &Sides);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_PROMOTION_H
