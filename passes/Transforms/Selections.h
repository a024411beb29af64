//===- Selections.h - Minima, maxima and last values ----------------------===//
//
// The part of Reductions.cpp for variables that an iteration either keeps or
// overwrites:
//
//   if (x[i] < best) { best = x[i]; where = i; }
//
// Here `best` is the key, and `where` accompanies it. A further phi records the
// iteration of the last update, so that ties break as in the serial loop.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_TRANSFORMS_SELECTIONS_H
#define OFFLOAD_PASSES_TRANSFORMS_SELECTIONS_H

#include "Scratch/ForwardSlice.h"
#include "llvm/ADT/SetVector.h"

namespace offload {

/// The phis and selects through which a phi of the outermost loop either keeps
/// its value or is overwritten.
class Overwrites {
public:
  Overwrites(llvm::PHINode &Phi, Scratch &U);

  /// Whether neither the new values nor when they are taken depend on the phi.
  bool isIndependent() const;

  /// For `if (x < best) best = x` in any spelling: how x must compare to best.
  std::optional<llvm::CmpInst::Predicate> matchKey();

  /// Adds a CheckCall for NaN, where one would disturb what matchKey found.
  void checkOrdered() const;

  /// Whether this is overwritten exactly when Key is, with values that neither
  /// affects.
  bool accompanies(const Overwrites &Key) const;

  /// Adds a phi for the iteration that last overwrote this one, or zero.
  llvm::PHINode *createStamp() const;

  llvm::PHINode &Phi;

private:
  struct Test {
    llvm::CmpInst *Compare = nullptr;
    llvm::Value *New = nullptr, *Old = nullptr;
    llvm::CmpInst::Predicate Holds{}; ///< Of New and Old.
  };

  bool learn(llvm::Value *Condition, bool Sense, Test &Known) const;
  bool learnFromEdge(llvm::BasicBlock *From, llvm::BasicBlock *To,
                     Test &Known) const;
  bool matchChoice(llvm::Value *V);
  bool matchOption(llvm::Value *V, const Test &Known, llvm::Value *Old);

  Scratch &U;
  llvm::Value *Next;
  ForwardSlice Affected;
  llvm::SmallSetVector<llvm::Value *, 8> Web, NewValues;
  llvm::SmallPtrSet<llvm::Value *, 8> Matched;
  llvm::SmallVector<Test> Updates;
};

} // namespace offload

#endif // OFFLOAD_PASSES_TRANSFORMS_SELECTIONS_H
