//===- Hoisting.h - Accesses that the host makes for a nest ---------------===//
//
// Memory at an address that is the same in every iteration, such as `v.size()`
// or `this->total`, is read by the host before the launch, and stored by it
// afterwards. That is right unless the nest also reaches that memory another
// way, which the runtime's overlap test rules out.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_HOISTING_H
#define OFFLOAD_PASSES_SCRATCH_HOISTING_H

#include "Scratch/Scratch.h"

namespace offload {

/// Bytes [Offset, Offset + Size) from a pointer.
struct Place {
  Place(llvm::Value *Address, int64_t Size, const llvm::DataLayout &Layout);
  Place(llvm::Instruction &Access, const llvm::DataLayout &Layout);

  bool overlaps(const Place &Other) const {
    return Pointer == Other.Pointer && Offset < Other.Offset + Other.Size &&
           Other.Offset < Offset + Size;
  }

  llvm::Value *Pointer;
  int64_t Offset = 0;
  int64_t Size;
};

/// What the nest writes, as far as the source shows. It only tells which
/// accesses are worth hoisting: the overlap test has the last word.
class VisibleWrites {
public:
  explicit VisibleWrites(const Scratch &U);

  /// Whether a store at a varying address seems to reach the place.
  bool maySweep(llvm::Value *Address, const Place &P) const;

  /// Whether a store at an invariant address reaches it.
  bool hits(const Place &P) const {
    return any_of(Fixed, [&](const Place &W) { return W.overlaps(P); });
  }

private:
  const Scratch &U;
  llvm::SmallVector<Place> Fixed;
  llvm::DenseMap<llvm::Value *, int64_t> Reach; ///< From each base, in bytes.
};

/// The overlap test may let an output be the very same array as an input. A
/// transform that moves a load of Input across a store to Output forbids that.
void requireApart(Scratch &U, llvm::Value *Input, llvm::Value *Output);

/// Whether kernels can take such a value as an argument.
bool fitsInWord(llvm::Type *T);

/// Loads at the end of the prologue. For, if given, is an access in the nest
/// whose first execution touches the same object: if the serial loop is sure to
/// make that, the host need not guard against a fault.
llvm::Value *hoistLoad(Scratch &U, llvm::Type *T, llvm::Value *Address,
                       llvm::Instruction *For = nullptr,
                       bool IsWritten = false);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_HOISTING_H
