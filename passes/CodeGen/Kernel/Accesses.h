//===- Accesses.h - Loads and stores as a kernel makes them ---------------===//
//
// An access of the source has a host address. A kernel translates that to the
// device's buffer, or to the thread's own copy, and makes the tests that the
// array's Privatization asks for.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_ACCESSES_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_ACCESSES_H

#include "CodeGen/Kernel/Unaligned.h"

namespace offload {

/// One execution of an access, in terms of the kernel's values.
struct AccessSite {
  AccessSite(unsigned Index, llvm::Value *Base, llvm::Value *Offset)
      : Index(Index), Base(Base), Offset(Offset) {}

  unsigned Index;    ///< In the model.
  llvm::Value *Base; ///< A host address.
  llvm::Value *Offset;
  llvm::Value *Stored = nullptr; ///< Null for a load.
  /// Whether this is the last iteration; for private arrays.
  llvm::Value *IsLast = nullptr;
  /// The iteration's rank, from one; for arrays with stamps.
  llvm::Value *Iteration = nullptr;
  /// Where to go if the iteration cannot go on.
  llvm::BasicBlock *Abandon = nullptr;
  std::optional<unsigned> Lane; ///< Among instances that run in lockstep.
  llvm::Align Alignment;        ///< If the kernel has tested the address.
};

class AccessEmitter {
public:
  explicit AccessEmitter(Entry &E);

  /// Returns the loaded value. The builder may end up in another block.
  llvm::Value *emit(const AccessSite &Site);

  /// For a tile: any value, if the address is outside the array's buffer.
  llvm::Value *loadIfPresent(const AccessSite &Site);

  llvm::Value *inBuffer(const AccessSite &Site);

  /// Between these, updates of accumulated arrays go to shared memory.
  void openBins(unsigned Bytes);
  void closeBins();

  /// The body of abi::EntryMerge.
  void mergeReplicas();

private:
  llvm::Value *plainAccess(const AccessSite &Site, llvm::Value *Pointer,
                           Alignments Known);
  llvm::Value *snapshotAccess(const AccessSite &Site);
  llvm::Value *inSlice(const AccessSite &Site, llvm::Value *Slice);
  llvm::Value *inWindow(const AccessSite &Site);
  llvm::Value *privateAccess(const AccessSite &Site);
  llvm::Value *sharedAccess(const AccessSite &Site);
  llvm::Value *isOutside(llvm::Value *Distance, llvm::Value *Size,
                         unsigned Bytes);

  // Conflicts.cpp
  void conflictIf(llvm::Value *Condition);
  llvm::Value *claimWord(const AccessSite &Site, unsigned Part);
  void claim(const AccessSite &Site);
  void claimValue(const AccessSite &Site);
  void checkBehindReads(const AccessSite &Site);
  void checkMark(const AccessSite &Site);

  // Replicas.cpp
  llvm::Value *replicaAccess(const AccessSite &Site);
  llvm::Value *stampedAccess(const AccessSite &Site);
  llvm::Value *stampOf(unsigned Array, llvm::Value *Slice,
                       llvm::Value *Distance);
  llvm::Value *elementIn(unsigned Array, llvm::Value *Slice,
                         llvm::Value *Distance);
  llvm::Value *elementOf(unsigned Array, llvm::Value *Distance);
  void mergeSums(unsigned Array, llvm::Value *Distance);
  void mergePrefixes(unsigned Array, llvm::Value *Distance);
  void mergeLastWrites(unsigned Array, llvm::Value *Distance);
  void forEachBin(llvm::function_ref<void(unsigned Array, llvm::Value *Bin,
                                          llvm::Value *Distance)>
                      Visit);
  void accumulate(const AccessSite &Site);
  void updateAtomically(ReductionOp How, llvm::Value *Pointer,
                        llvm::Value *Delta);

  Entry &E;
  llvm::IRBuilder<> &B;
  Plan &P;
  llvm::SmallVector<llvm::MDNode *> Scopes, Others;
  llvm::SmallVector<llvm::Metadata *> LaneScopes;
  llvm::SmallMapVector<unsigned, llvm::Value *, 2> Bins; ///< By array.
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_ACCESSES_H
