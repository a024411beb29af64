//===- Staging.h - A tile's loads, kept in shared memory ------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_STAGING_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_STAGING_H

#include "CodeGen/Kernel/Body.h"

namespace offload {

/// Emits the filling and the reading of a TilePlan's stages.
class Staging {
public:
  Staging(Entry &E, AccessEmitter &Accesses, const TilePlan &Tile);

  /// Has the whole group load a statement's stages along one loop, for the
  /// strip that starts at iteration First. The statement's counters must be
  /// bound, and those of the stages' axes and loop are bound anew.
  void fill(unsigned Statement, const llvm::Loop *Along, llvm::Value *First);

  /// Cuts the copy of a loop into strips, each of which starts with a fill.
  void cutIntoStrips(unsigned Statement, const BodyEmitter::InnerLoop &Copy,
                     const isl::pw_aff &LastCount);

  void barrier();
  /// See neutral::PlaceInGroup.
  std::array<llvm::Value *, 2> placeInGroup();

  /// The value for the point at this place in the tile. Null if not staged.
  llvm::Value *read(unsigned Statement, unsigned Access,
                    std::array<llvm::Value *, 2> Place);

  /// The address of an affine access, under the counters that are bound.
  AccessSite siteOf(unsigned Access);

  /// The counters of the current tile's first point.
  std::array<llvm::Value *, 2> Corner{};

private:
  struct Store {
    llvm::GlobalVariable *Elements;
    llvm::AllocaInst *First; ///< The iteration in its first row.
  };

  void fillStage(const TilePlan::Stage &S, const Store &Into,
                 llvm::Value *First, llvm::Value *Thread);
  llvm::Value *element(const TilePlan::Stage &S, const Store &In,
                       llvm::Value *Row, llvm::Value *Column);
  const isl::id &counter(const llvm::Loop &L) const {
    return (*M.Symbols)[M.Values->counter(L)].Id;
  }

  Entry &E;
  llvm::IRBuilder<> &B;
  Model &M;
  AccessEmitter &Accesses;
  const TilePlan &Tile;
  llvm::SmallVector<Store, 2> Stores; ///< For each stage.
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_STAGING_H
