//===- Plan.h - How a unit will run ---------------------------------------===//
//
// A plan is a schedule that has been split into host loops and kernels, with
// the variants of each kernel, and all that the host must know to launch them:
// the memory that they touch, and how much work they are.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_PLAN_H
#define OFFLOAD_PASSES_MAPPING_PLAN_H

#include "Analysis/Privatization.h"
#include "Mapping/Kernel.h"
#include "Schedule/Schedule.h"

namespace offload {

/// What the host needs to estimate the work in one loop.
struct LoopCost {
  std::optional<unsigned> Parent;
  unsigned Instructions; ///< In one iteration, without inner loops.
  isl::pw_aff LastCount; ///< Null if unknown.
  double Fill;           ///< Of the box around its iterations.
  bool IsInOneGroup;     ///< It is innermost, in a kernel without a grid.
};

/// Whether kernels may run code, or see values, that the serial loops would
/// not.
enum class Speculation {
  None,
  Harmless, ///< They do, but the result is right all the same.
  Fallible, ///< They do, and may find that the attempt has to be undone.
};

/// Another version of the nest, for when the plan does not suit a run.
enum class Fallback {
  None,
  InnerLoops, ///< The loops inside, as units of their own.
  SplitSums,  ///< The plan for Plan::Goal::SplitSums.
};

struct Plan {
  enum class Goal {
    Best,
    SplitSums, ///< Spread sums into array elements over threads.
    /// What only suits a GPU: one work-group for serial loops with parallel
    /// ones inside, or a wider grid at the price of a copy.
    Gpu,
    Threads, ///< What only suits host threads: tiles that take many steps.
    Fusion,  ///< Fewer kernels than the root has loops inside it.
  };

  static llvm::Expected<std::unique_ptr<Plan>> build(Model &M, Goal Aim);
  /// A summary; see printMapping for the trees.
  void print(llvm::raw_ostream &OS) const;

  explicit Plan(Model &M);

  bool speculates() const { return Speculates != Speculation::None; }
  bool isFallible() const { return Speculates == Speculation::Fallible; }
  bool isRescheduled() const { return Order.From != Schedule::Origin::Written; }
  /// Whether it is one kernel whose threads are numbered, and carry state or
  /// own memory.
  bool reduces() const { return Kernels[0]->reduction(); }
  /// Whether threads meet iterations out of order, and over several launches.
  bool reducesOutOfOrder() const { return reduces() && isRescheduled(); }
  /// Whether it is only worth trying, and another version of the same code
  /// takes over without a word.
  bool isOptional() const {
    return Aim == Goal::Gpu || Aim == Goal::Threads || Aim == Goal::Fusion;
  }
  /// Whether it is one launch, with the outermost loop in its grid.
  bool outerIsParallel() const;
  /// Whether kernels compare the access with its array's window.
  bool checksWindow(unsigned Access) const;
  /// Whether each iteration loads further along a window, as in a row of a
  /// sparse matrix. Gives that load. Such a loop ends at the window's edge, if
  /// not before.
  const Access *runsOffWindow(const llvm::Loop &L) const;
  /// A reduction kernel's state has a word for each phi of each reduction, in
  /// order, and then one for a search.
  unsigned stateWords() const;
  abi::Word arrayFlags(unsigned Array) const;

  Model &M;
  Goal Aim = Goal::Best;
  /// Whether the nest only looks for the first iteration that leaves it.
  const bool Searches;
  Schedule Order;
  Node Root;                           ///< Host loops, above launches.
  llvm::SmallVector<Kernel *> Kernels; ///< Those of Root, in order.
  llvm::SmallVector<Privatization, 0> Privatizations; ///< For each array.
  llvm::SmallVector<abi::Word> MayEqual;
  /// Loads that no earlier store can reach, even if their array is equal to one
  /// that is written.
  llvm::SmallDenseSet<unsigned, 4> EarlyLoads;
  llvm::SmallVector<SpanPlan, 0> Spans;
  Speculation Speculates = Speculation::None;
  size_t HoistedAccesses = 0;
  /// For each written array whose rows might overlap, around all its
  /// subscripts.
  llvm::SmallVector<Box, 0> MustNest;
  isl::set Dependent; ///< Parameters for which the plan is wrong.

  /// What to try when the launches turn out too narrow, or speculation fails.
  Fallback IfNarrow = Fallback::None, IfFailed = Fallback::None;

  isl::pw_aff LastCount; ///< Of the outermost loop, where it runs at all.
  llvm::SmallVector<LoopCost, 4> Costs; ///< Parents first.
  /// For each kernel: around its host loops, and around its grid.
  llvm::SmallVector<std::pair<Box, Box>, 0> Sizes;
};

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_PLAN_H
