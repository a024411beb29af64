//===- Lanes.h - Plans for running points of the grid side by side --------===//

#ifndef OFFLOAD_PASSES_PLAN_LANES_H
#define OFFLOAD_PASSES_PLAN_LANES_H

#include "Model/Statements.h"

namespace offload {

/// Along some neighbouring axes, all points of the grid take the same path
/// through the kernel. One thread can then run several at once, as lanes, and
/// the threads of a work-group meet the same barriers.
struct Lockstep {
  unsigned FirstAxis = 0, Axes = 0;
  isl::set Points; ///< Of the grid that run anything; convex.
  struct Member {
    /// Of the counter that equals each of those axes.
    llvm::SmallVector<unsigned, 2> Depths;
    /// For each counter, the host loop or axis that it equals, or null.
    llvm::SmallVector<isl::id, 4> Given;
    /// Those of any one point, with the counters of the axes at zero.
    isl::set Instances;
  };
  llvm::SmallVector<Member, 2> Members; ///< For each statement.
  size_t Instructions = 0;
};

/// Each thread takes a block of consecutive points on one axis. That makes for
/// wide loads on the first axis, and for shared rows of a stencil on the
/// second.
struct BlockPlan {
  Lockstep Step;
  unsigned Lanes = 0;
  /// An access at Distance + Lane * Stride from an address that the kernel
  /// tests for Alignment.
  struct Wide {
    unsigned Statement;
    uint64_t Distance, Stride;
    llvm::Align Alignment;
  };
  std::map<unsigned, Wide> Wides; ///< By access.
};

/// Each work-group takes a tile of the grid, and loads what the tile reads into
/// shared memory: once, and in the order of its addresses.
struct TilePlan {
  Lockstep Step;
  struct Side {
    unsigned Threads = 1;
    unsigned Owners = 1; ///< The threads that have points. Others only load.
    unsigned Lanes = 1;  ///< The points of each owner...
    unsigned Run = 1;    ///< ...which come in runs of this many neighbours.

    unsigned size() const { return Owners * Lanes; }
    unsigned shift(unsigned Lane) const {
      return Lane / Run * Run * Owners + Lane % Run;
    }
  };
  std::array<Side, 2> Sides;
  unsigned Strip = 1; ///< How many iterations of a loop are loaded at once.

  /// A load that shared memory serves. It has a row for each iteration of a
  /// strip or, without a loop, for each position on the second axis.
  struct Stage {
    unsigned Statement, Access;
    const llvm::Loop *Along;
    std::optional<unsigned> Axis; ///< Along a row; none for a single element.
    bool Transposed;              ///< Its columns are contiguous in the array.
  };
  llvm::SmallVector<Stage, 2> Stages;
  /// For the stages' loops that lie inside a statement.
  llvm::SmallMapVector<const llvm::Loop *, isl::pw_aff, 1> LastCounts;
  /// For the others: the level of the schedule, by statement.
  std::map<unsigned, unsigned> StripLevels;

  /// An element for each point, which stays in a register throughout.
  struct Held {
    unsigned Statement; ///< Of the first access.
    llvm::SmallVector<unsigned, 2> Accesses;
  };
  llvm::SmallVector<Held, 1> Helds;

  /// Tiles only add threads that load, which a wide grid has no need of.
  bool OnlyIfNarrow = false;

  unsigned threads() const { return Sides[0].Threads * Sides[1].Threads; }
  unsigned lanes() const { return Sides[0].Lanes * Sides[1].Lanes; }
  unsigned rows(const Stage &S) const {
    return S.Along ? Strip : Sides[1].size();
  }
  unsigned columns(const Stage &S) const {
    return S.Axis ? Sides[*S.Axis].size() : 1;
  }
  /// Padding spreads a column over the banks, and keeps runs aligned.
  unsigned pitch(const Stage &S) const {
    return columns(S) + (S.Axis && S.Transposed ? Sides[*S.Axis].Run : 0);
  }
};

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_LANES_H
