//===- Scratch.h - A copy of one loop nest, free to rewrite ---------------===//
//
// The scratch copy is a function of the form
//
//   i64 unit(ptr frame, ptr results, live-ins...) {
//     prologue: everything that is the same in all iterations
//     the loop nest
//     epilogue: the ResultCall placeholders
//   }
//
// The results are the values of the outermost header's phis in the iteration
// that leaves the loop. The caller resumes the original loop from them, so no
// other live-out is needed. Kernels are cut from the nest, and then the nest is
// replaced by runtime calls, which makes this the unit's host function.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_SCRATCH_H
#define OFFLOAD_PASSES_SCRATCH_SCRATCH_H

#include "Scratch/LoopNest.h"
#include "Scratch/Recurrences.h"
#include "Support/Session.h"
#include "llvm/ADT/SetVector.h"

namespace offload {

/// How the copy is called in place of the original loop.
struct LoopOrigin {
  llvm::SmallVector<llvm::Value *> LiveIns;    ///< The caller's values.
  llvm::StructType *ResultsType = nullptr;     ///< A field for each header phi.
  llvm::SmallVector<std::string, 0> Variables; ///< Their names, if known.
  llvm::DebugLoc Location;
};

/// What transforms have assumed, beyond what their placeholders say.
struct Speculations {
  /// The first output function that a CheckCall stands for, for remarks.
  std::string OutputFunction;
  /// Output waits for the kernels, if the guard finds that it is the library's.
  bool DefersOutput = false;
  /// What the kernels' math functions stand for. The guard tests that these are
  /// libm's.
  llvm::SmallSetVector<llvm::Function *, 2> MathFunctions;
  bool AssumesFlagsOff = false; ///< Code behind invariant flags was removed.
  bool HasRarePaths = false; ///< Branches to asserts or messages were removed.
  bool SkipsTests = false;   ///< It runs code that a test used to guard.
  bool SkipsReferenceCounts = false; ///< See Transforms/ReferenceCounts.cpp.
};

class Scratch : public LoopNest {
public:
  static constexpr unsigned FrameArgument = 0, ResultsArgument = 1;

  Scratch(llvm::Function &Copy, LoopOrigin Origin, Session &S)
      : LoopNest(Copy), S(S), Origin(std::move(Origin)) {}

  ~Scratch();

  /// Adds a host function to the module, for the prologue or epilogue to call.
  /// It is removed with the copy, if that is refused.
  llvm::Function *createHelper(llvm::FunctionType *Type,
                               const llvm::Twine &Name);

  /// Runs LLVM's cleanups and refreshes. Fails if that leaves no loop.
  llvm::Error simplify();

  /// The caller's value for a live-in; any other value as it is.
  llvm::Value *inCaller(llvm::Value *V) const;

  Session &S;
  LoopOrigin Origin;
  /// Leaves invariant floats in memory, where they take no kernel argument
  /// each.
  bool SavesArguments = false;
  /// Set if the plan will run the outermost loop in order, so that it may carry
  /// any scalars.
  bool MayCarry = false;
  Speculations Speculated;
  Recurrences Carried; ///< Filled in by the last transforms.

private:
  llvm::SmallVector<llvm::Function *, 1> Helpers;
};

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_SCRATCH_H
