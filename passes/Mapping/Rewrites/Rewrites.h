//===- Rewrites.h - The techniques of mapping -----------------------------===//
//
// A rewrite changes the tree of one variant, or says that it does not apply.
// The tree starts with a Parallel band for each dimension of the grid, above
// the code of one point. Rewrites change that code and the bands' steps, and a
// last step binds the bands to hardware. Recipes.def lists the combinations.
//
// Each is in a file of its own, which starts with an example.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_REWRITES_REWRITES_H
#define OFFLOAD_PASSES_MAPPING_REWRITES_REWRITES_H

#include "Mapping/Plan.h"

namespace offload {

/// A variant under construction.
struct Mapping {
  /// The node below the Parallel bands.
  Node &point();
  /// Makes a Parallel band take this many points at once.
  void setTile(unsigned Dimension, unsigned Points);

  const Plan &P;
  const Kernel &K;
  const TargetInfo &Target;
  Variant &V;
};

using Rewrite = bool (*)(Mapping &);

#define REWRITE(Function) bool Function(Mapping &Under);
#include "Mapping/Rewrites/Recipes.def"

/// Each tile goes to a thread, and neighbouring tiles to neighbouring threads.
void bindGrid(Mapping &Under);
/// Each tile goes to a work-group.
void bindGroups(Mapping &Under);
/// Each thread takes one contiguous part of the tiles.
void bindChunks(Mapping &Under);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_REWRITES_REWRITES_H
