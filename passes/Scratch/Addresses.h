//===- Addresses.h - Which object an access goes to -----------------------===//
//
// While transforms run, an address is any chain of offsets and choices, and
// baseOf finds its start. Once pointers are lowered, every load and store is to
// `getelementptr i8, base, offset`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_ADDRESSES_H
#define OFFLOAD_PASSES_SCRATCH_ADDRESSES_H

#include "Scratch/Scratch.h"

namespace offload {

/// The pointer from which an address is computed. It is a phi or select only if
/// that chooses among several.
llvm::Value *baseOf(llvm::Value *Pointer, const Scratch &U);

/// Whether each iteration has its own copy of the object at this base.
bool isPrivate(const llvm::Value *Base);

/// What baseOf gives, without looking through phis and selects.
llvm::Value *stripOffsets(llvm::Value *Pointer, const Scratch &U);

/// Whether the step indexes an array that is a member of a struct.
bool isMemberArray(llvm::GEPOperator &Index, const Scratch &U);

/// What a value is computed from, up to the loads. The conditions by which
/// selects and branches choose do not count.
struct ValueSources {
  ValueSources(llvm::Value *V, const llvm::Loop &Within, const Scratch &U);

  bool HasOuterPhi = false; ///< Of Within, or of a loop around it.
  bool HasInnerPhi = false; ///< Of a loop inside it.
  llvm::SmallVector<llvm::LoadInst *, 2> Loads;
};

/// Metadata on a multiplication in an offset: its constant is the size of a
/// struct or an array, within which the smaller terms are meant to stay.
constexpr llvm::StringLiteral DeclaredRow = "offload.row";

/// The base of a lowered access: an invariant, a stack slot, or the conversion
/// of a row pointer.
inline llvm::Value *accessBase(const llvm::Instruction &Access) {
  return llvm::cast<llvm::User>(llvm::getLoadStorePointerOperand(&Access))
      ->getOperand(0);
}

inline llvm::Value *accessOffset(const llvm::Instruction &Access) {
  return llvm::cast<llvm::User>(llvm::getLoadStorePointerOperand(&Access))
      ->getOperand(1);
}

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_ADDRESSES_H
