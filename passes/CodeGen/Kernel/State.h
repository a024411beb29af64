//===- State.h - The running values of reductions -------------------------===//
//
// Each thread reduces its own iterations to a state, with a word for each phi.
// Further entries combine the states in a fixed tree, or for a scan find what
// precedes each thread.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_STATE_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_STATE_H

#include "CodeGen/Kernel/Entry.h"

namespace offload {

/// Emits operations on states, each a value for every word of stateWords().
class States {
public:
  using State = llvm::SmallVector<llvm::Value *, 4>;

  explicit States(Entry &E);

  /// What no iteration has touched.
  State identity();
  /// The values before the loop where IsFirst holds, and Otherwise elsewhere.
  State initial(llvm::Value *IsFirst, const State &Otherwise);

  /// State number Index of those at a byte offset in the work buffer. With
  /// IsForeign, another work-group of this launch may have stored it.
  State load(llvm::Value *Offset, llvm::Value *Index, bool IsForeign = false);
  void store(const State &S, llvm::Value *Offset, llvm::Value *Index);

  /// The registers of the thread.
  State current();
  void setCurrent(const State &S);

  /// The bodies of abi::EntryCombine, EntrySum and EntrySpread.
  void combineLevel(bool IsCounting);
  void spreadLevel();

  State combine(const State &Earlier, const State &Later);
  /// The same for runs whose scans have only been counted. It fails the unit if
  /// a scan's value would be too far from the serial loop's.
  State combineCounts(const State &Earlier, const State &Later);

  /// Takes the scans' words from one state and the rest from another.
  State mix(const State &Scans, const State &Rest) const;

  llvm::SmallVector<llvm::PHINode *, 4> Phis; ///< Without a search's word.
  llvm::SmallVector<llvm::AllocaInst *, 4> Registers;

private:
  void forGroup(llvm::function_ref<void(llvm::Value *)> Visit);

  Entry &E;
  llvm::IRBuilder<> &B;
  llvm::SmallVector<const Reduction *, 4> Owners; ///< For each phi.
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_STATE_H
