//===- Plan.h - How a unit will run ---------------------------------------===//

#ifndef OFFLOAD_PASSES_PLAN_PLAN_H
#define OFFLOAD_PASSES_PLAN_PLAN_H

#include "Analysis/Privatization.h"
#include "Plan/Lanes.h"
#include "abi/Abi.h"

namespace offload {

/// One kernel, with the host loops that launch it. A schedule gives each
/// statement a vector of times. Some of its levels are host loops, some are the
/// grid, and each thread runs the rest in order.
struct KernelPlan {
  struct Level {
    unsigned Index;
    isl::id Id; ///< The parameter that holds its value.
  };
  struct Axis : Level {
    isl::pw_aff Least, Most; ///< Given the host loops.
  };
  /// A step in the host's order: a fixed rank, or else the next host loop.
  using Place = std::optional<unsigned>;

  llvm::SmallVector<const Statement *, 2> Body;
  llvm::SmallVector<llvm::SmallVector<isl::pw_aff, 8>, 2> Times; ///< For each.
  llvm::SmallVector<Level, 2> Host;
  llvm::SmallVector<Place, 4> Order;
  llvm::SmallVector<Axis, 3> Grid; ///< The fastest first.
  isl::set Launches;               ///< The values of the host loops.

  /// For devices: how the main entry takes its points, and a second entry.
  std::optional<BlockPlan> Block;
  std::optional<TilePlan> Tile;

  bool Contiguous = false;  ///< Neighbours on the first axis share cache lines.
  bool Scattered = false;   ///< No loop of the kernel walks along memory.
  bool Uneven = false;      ///< Threads differ in how much they do.
  unsigned ThreadDepth = 0; ///< How deep the loops in one thread nest.

  /// The invariants that it takes, before the host loops and the axes.
  llvm::SmallSetVector<llvm::Value *, 8> Parameters;
  abi::Word Arrays = 0;
  /// Bit I: some code of the kernel reads the counter of host loop I. It is
  /// filled in as that code is generated.
  uint64_t UsedSteps = 0;

  /// The instances of a statement in one launch; with Axes of the grid's axes,
  /// counted from the slowest, fixed as well.
  isl::set instances(unsigned Statement, unsigned Axes) const;
  unsigned words() const {
    return Parameters.size() + Host.size() + 2 * Grid.size() + Tile.has_value();
  }
};

/// The bytes that some accesses reach, in the form of an abi::Span.
struct SpanPlan {
  unsigned Array;
  abi::Word Flags;
  std::optional<unsigned> Table;
  llvm::SmallVector<unsigned, 2> Accesses;
  unsigned FirstSubscript; ///< Of theirs; a table's come before its rows'.
  bool HoldsPointers;      ///< The subscripts locate pointers to their rows.
  Box Bytes;
  unsigned Merged; ///< How many inner sides make up one run.
};

/// The spans of one launch, cut to a range of its slowest axis.
struct SlicePlan {
  isl::id First, Last;
  llvm::SmallVector<std::optional<SpanPlan>, 0> Spans;
};

/// What the host needs to estimate the work in one loop.
struct LoopCost {
  std::optional<unsigned> Parent;
  unsigned Instructions; ///< In one iteration, without inner loops.
  isl::pw_aff LastCount; ///< Null if unknown.
  double Fill;           ///< Of the box around its iterations.
};

struct Plan {
  enum class Goal {
    Best,
    SplitSums, ///< Spread sums into array elements over threads.
  };

  static llvm::Expected<std::unique_ptr<Plan>> build(Model &M, Goal Aim);
  void print(llvm::raw_ostream &OS) const;

  explicit Plan(Model &M) : M(M), Privatizations(M.Arrays.size()) {}

  /// Whether kernels compare the access with its array's window.
  bool checksWindow(unsigned Access) const;
  /// Whether threads meet iterations out of order, and over several launches.
  bool reducesOutOfOrder() const { return Reduces && Rescheduled; }

  Model &M;
  Statements Nest;
  llvm::SmallVector<KernelPlan, 0> Kernels;
  llvm::SmallVector<Privatization, 0> Privatizations; ///< For each array.
  llvm::SmallVector<abi::Word> MayEqual;
  llvm::SmallVector<SpanPlan, 0> Spans;
  llvm::SmallVector<std::optional<SlicePlan>, 0> Slices; ///< For each kernel.

  bool Rescheduled = false;
  bool TiledWavefront = false;  ///< Each thread runs a tile of a diagonal.
  bool OuterIsParallel = false; ///< The outermost loop is an axis of the grid.
  /// One kernel whose threads are numbered, and carry state or own memory.
  bool Reduces = false;
  bool Searches =
      false; ///< The state's last word is the first iteration to leave.
  bool Fallible = false;
  /// Kernels may run code, or see values, that the serial loops would not.
  bool Speculates = false;
  size_t HoistedAccesses = 0;
  /// For each written array whose rows might overlap, around all its
  /// subscripts.
  llvm::SmallVector<Box, 0> MustNest;
  isl::set Dependent; ///< Parameters for which the plan is wrong.

  /// What to try when the launches turn out too narrow, or speculation fails.
  bool InnerIfNarrow = false, SplitIfNarrow = false, InnerIfFailed = false;

  isl::pw_aff LastCount; ///< Of the outermost loop, where it runs at all.
  llvm::SmallVector<LoopCost, 4> Costs; ///< Parents first.
  /// For each kernel: around its host loops, and around its grid.
  llvm::SmallVector<std::pair<Box, Box>, 0> Sizes;
};

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_PLAN_H
