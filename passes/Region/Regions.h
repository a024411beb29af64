//===- Regions.h - Which blocks lie between the markers -------------------===//
//
// A forward data-flow analysis gives each block its state: outside, inside, or
// after an exception from inside. It also finds markers that do not pair.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_REGIONS_H
#define OFFLOAD_PASSES_REGION_REGIONS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/DebugLoc.h"
#include <optional>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class Loop;
class raw_ostream;
} // namespace llvm

namespace offload {

/// The regions of one function. They cannot nest there, so they share a frame
/// and need not be told apart.
class Regions {
public:
  /// Splits blocks so that each marker has an edge of the region beside it.
  explicit Regions(llvm::Function &F);

  struct Misplaced {
    llvm::DebugLoc Where;
    const char *Message;
  };

  /// The first fault in the pairing. If there is one, nothing else holds.
  const std::optional<Misplaced> &fault() const { return Fault; }

  bool contains(const llvm::BasicBlock *Block) const;
  bool contains(const llvm::Loop &L) const;

  /// Whether an exception from inside a region can lead here.
  bool followsUnwinding(const llvm::BasicBlock *Block) const;

  /// The enter_gpu calls from which the block is reached.
  llvm::SmallVector<llvm::Instruction *, 1>
  entersOf(const llvm::BasicBlock *Block) const;

  void print(llvm::raw_ostream &OS) const;

  llvm::SmallVector<llvm::Instruction *> Enters, Exits;

private:
  void propagate(llvm::Function &F);
  void check(llvm::Function &F);

  llvm::DenseMap<const llvm::BasicBlock *, unsigned> States;
  std::optional<Misplaced> Fault;
};

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_REGIONS_H
