//===- Cleanup.h - LLVM's own passes, run on one function -----------------===//
//
// Inlining and each transform leave code that only LLVM's passes make plain
// again. The plugin runs before the optimiser, so it calls them itself.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_CLEANUP_H
#define OFFLOAD_PASSES_SUPPORT_CLEANUP_H

#include <memory>

namespace llvm {
class Function;
} // namespace llvm

namespace offload {

/// The few standard passes that the plugin needs. None of them rotates, moves
/// or vectorises a loop. Analyses are private and never outlive a call, so
/// functions may be edited and deleted freely in between.
class Cleanup {
public:
  Cleanup();
  ~Cleanup();

  /// Promotes locals, folds constants and removes redundant and dead code.
  void simplify(llvm::Function &F);

  /// Removes the false paths through clang's cleanup switches, duplicating at
  /// most Threshold instructions for each.
  void threadJumps(llvm::Function &F, int Threshold);

  /// Gives each loop a preheader, one latch, its own exits and closing phis.
  void normalizeLoops(llvm::Function &F);

  /// Unrolls the loops that carry llvm.loop.unroll.full.
  void unrollMarkedLoops(llvm::Function &F);

  /// Removes __builtin_expect and __builtin_constant_p.
  void dropHints(llvm::Function &F);

  /// Removes what constant conditions rule out, and nothing else.
  void foldBranches(llvm::Function &F);

  void eliminateTailCalls(llvm::Function &F);
  void scalarize(llvm::Function &F);
  void lowerSwitches(llvm::Function &F);
  void removeDeadCode(llvm::Function &F);

private:
  template <class... Passes> void run(llvm::Function &F, Passes... P);

  struct Managers;
  std::unique_ptr<Managers> Analyses;
};

} // namespace offload

#endif // OFFLOAD_PASSES_SUPPORT_CLEANUP_H
