//===- Copies.h - Promoted accesses, in their faster memory ---------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_COPIES_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_COPIES_H

#include "CodeGen/Kernel/Lanes.h"

namespace offload {

/// Emits the copies that Promote nodes ask for, and the accesses to them.
class Copies {
public:
  Copies(Entry &E, AccessEmitter &Accesses)
      : E(E), B(E.B), M(E.P.M), Accesses(Accesses) {}

  /// Loads an element for each lane, and stores those that have changed.
  void load(const Promote &Element, Lanes &Tile, const Position &Here);
  void store(const Promote &Element, Lanes &Tile, const Position &Here);

  /// Has the whole group load the strip that starts at row First. It does not
  /// ask which elements the tile will use. It loads a whole rectangle, as far
  /// as that lies in the array's buffer, and no point that exists reads the
  /// rest.
  void fill(const Promote &Load, Lanes &Tile, llvm::Value *First);

  /// Copies all rows, for the range that Here has on the load's dimension.
  void pack(const Promote &Load, const Position &Here);

  /// Makes the access in a copy. Nothing if it is not promoted.
  std::optional<llvm::Value *> access(const Statement &S,
                                      const AccessSite &Site, Lanes &Tile,
                                      unsigned Lane);

private:
  struct Storage {
    llvm::SmallVector<llvm::AllocaInst *> Registers;
    llvm::AllocaInst *IsChanged = nullptr;
    llvm::Value *Elements = nullptr;
    llvm::AllocaInst *FirstRow = nullptr;
    /// Of packed panels.
    llvm::Value *FirstColumn = nullptr, *Rows = nullptr;
  };

  Storage &storageOf(const Promote &Copy);
  AccessSite siteOf(unsigned Access, bool IsPresent);
  llvm::Type *typeOf(const Promote &Copy) const;
  llvm::Value *element(const Promote &Copy, llvm::Value *Row,
                       llvm::Value *Column);
  const isl::id &rowCounter(const Promote &Load) const;
  const isl::id &columnCounter(const Promote &Load) const;
  void packPanel(const Promote &Load, llvm::Value *Panel,
                 llvm::function_ref<llvm::Value *(unsigned)> ColumnAt);

  Entry &E;
  llvm::IRBuilder<> &B;
  Model &M;
  AccessEmitter &Accesses;
  llvm::MapVector<const Promote *, Storage> Stored;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_COPIES_H
