//===- Scratch.h - A copy of one loop nest, free to rewrite ---------------===//

#ifndef OFFLOAD_PASSES_ANALYSIS_SCRATCH_H
#define OFFLOAD_PASSES_ANALYSIS_SCRATCH_H

#include "Support/Session.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

namespace offload {

/// A function of the form
///
///   i64 unit(ptr frame, ptr results, live-ins...) {
///     prologue: everything that is the same in all iterations
///     the loop nest
///     epilogue: the Result placeholders
///   }
///
/// The results are the values of the outermost header's phis in the iteration
/// that leaves the loop. The caller resumes the original loop from them, so no
/// other live-out is needed. Kernels are cut from the nest, and then the nest
/// is replaced by runtime calls, which makes this the unit's host function.
class Scratch {
public:
  static constexpr unsigned FrameArgument = 0, ResultsArgument = 1;

  /// Copies the loop, which must be in simplified form.
  static llvm::Expected<std::unique_ptr<Scratch>>
  extract(llvm::Loop &L, llvm::DominatorTree &HostDominators, Session &S);
  ~Scratch();

  /// Recomputes the analyses, after any change to control flow or phis.
  void refresh();

  /// Simplifies and refreshes. Fails if that leaves no loop.
  llvm::Error simplify();

  /// Hands the function over to its module.
  llvm::Function *release() { return std::exchange(F, nullptr); }

  llvm::Function &function() const { return *F; }
  llvm::BasicBlock &prologue() const { return F->getEntryBlock(); }
  llvm::Loop &root() const { return **Loops.begin(); }
  const llvm::DataLayout &layout() const { return F->getDataLayout(); }

  /// The caller's value for a live-in; any other value as it is.
  llvm::Value *inCaller(llvm::Value *V) const;

  /// Whether the value is the same throughout the nest.
  bool isInvariant(const llvm::Value *V) const;

  /// The nest's blocks as the source has them: each after those that lead to
  /// it, and all of a loop before what follows that loop.
  llvm::SmallVector<llvm::BasicBlock *> blocks() const;

  /// Their instructions.
  llvm::SmallVector<llvm::Instruction *> body() const;

  Session &S;
  llvm::DominatorTree Dominators;
  llvm::PostDominatorTree PostDominators;
  llvm::LoopInfo Loops;
  std::unique_ptr<llvm::ScalarEvolution> Evolution;

  llvm::SmallVector<llvm::Value *> LiveIns; ///< The caller's values.
  llvm::StructType *ResultsType = nullptr;  ///< A field for each header phi.
  llvm::DebugLoc Location;
  std::string OutputFunction; ///< The first that a Check stands for.
  /// What the kernels' math functions stand for. The guard tests that these are
  /// libm's.
  llvm::SmallSetVector<llvm::Function *, 2> MathFunctions;
  bool HasRarePaths = false;
  bool SkipsTests = false; ///< It runs code that a test used to guard.

private:
  explicit Scratch(Session &S, llvm::Module &M);
  void copy(llvm::Loop &L, llvm::DominatorTree &HostDominators);

  llvm::Function *F = nullptr;
  llvm::TargetLibraryInfoImpl LibraryFacts;
  llvm::TargetLibraryInfo Library;
  std::unique_ptr<llvm::AssumptionCache> Assumptions;
};

/// Whether the block, outside a loop, only leads to a throw or to the end of
/// the program.
bool isDoomed(const llvm::BasicBlock &Block);

} // namespace offload

#endif // OFFLOAD_PASSES_ANALYSIS_SCRATCH_H
