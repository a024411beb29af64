//===- Worksharing.h - The OpenMP runtime's calls in one thread's code ----===//
//
// Finds the constructs in the body of a parallel region, as the front end
// lowered them, and tells how the body relates to the other threads of its
// team.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_WORKSHARING_H
#define OFFLOAD_PASSES_REGION_WORKSHARING_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

namespace offload {

enum class TeamCall {
  None,
  StaticLoop,  ///< Gives this thread's bounds.
  DynamicLoop, ///< Takes the bounds of all threads.
  NextChunk,
  EndOfLoop,
  Reduce, ///< Returns one if this thread should add its part to the total.
  Once,   ///< Returns nonzero in one thread: `single` and `master`.
  Barrier,
  Critical, ///< Either end of it.
  ThreadNumber,
  TeamSize,
  Ignored, ///< Has no meaning without other threads.
  Other,   ///< Tasks, locks, nested teams and whatever else.
};

TeamCall teamCall(const llvm::Instruction &I);

/// The arguments of a StaticLoop call.
struct StaticBounds {
  static constexpr unsigned Schedule = 2, IsLast = 3, Lower = 4, Upper = 5;
};

/// The loop of an `omp for`.
struct SharedLoop {
  llvm::CallBase *Start; ///< StaticLoop or DynamicLoop.
  llvm::Loop *Iterations;
  /// The loop around it that takes one chunk after another, or null.
  llvm::Loop *Chunks;
};

class ThreadBody {
public:
  explicit ThreadBody(llvm::Function &F);

  /// False if it has a construct, or a call, whose effect on other threads is
  /// not known. Nothing else holds then.
  bool isUnderstood() const { return IsUnderstood; }

  /// Whether a team of one thread would give another result than a larger one,
  /// rounding aside.
  bool dependsOnTeamSize() const;

  /// Whether the threads may run one after another, in spite of the barriers.
  /// Memory of an Exclusive parameter can be reached through no other pointer.
  bool mayRunInTurn(
      const llvm::SmallPtrSetImpl<const llvm::Value *> &Exclusive) const;

  llvm::SmallVector<SharedLoop, 2> Shared;

private:
  bool findLoop(llvm::CallBase &Start);
  bool check(llvm::Instruction &I) const;
  void findReductions(llvm::CallBase &Reduce);
  bool isInSharedLoop(const llvm::Instruction &I) const;
  bool runsOnce(const llvm::Instruction &I) const;
  bool carriesScalar(const SharedLoop &Each) const;
  bool storesIdentity(llvm::Instruction &I, const llvm::Value *Copy) const;
  bool carriesMemory() const;

  llvm::Function &F;
  llvm::DominatorTree Dominators;
  llvm::LoopInfo Loops;
  bool IsUnderstood = true;
  /// Threads' copies of reduction variables, and the loops' bounds.
  llvm::SmallPtrSet<const llvm::Value *, 8> Reduced, Bookkeeping;
  /// Edges into code that has the same effect for any size of team.
  llvm::SmallVector<llvm::BasicBlockEdge> OnceEdges;
};

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_WORKSHARING_H
