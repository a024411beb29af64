//===- Schedule.h - Orders in which a nest's statements can run -----------===//
//
// A schedule is an isl schedule tree, and knows nothing of any target. Each
// function here gives one order that respects the dependences. Mapping/ picks
// among them, by how well each maps to kernels.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCHEDULE_SCHEDULE_H
#define OFFLOAD_PASSES_SCHEDULE_SCHEDULE_H

#include "Model/Statements.h"
#include <memory>

namespace offload {

struct Schedule {
  enum class Origin {
    Written,     ///< The order of the source.
    Rescheduled, ///< isl's.
    Split,       ///< Phases of a split index set.
    Wavefront,   ///< Diagonals of tiles.
  };

  /// Several schedules may order the same statements.
  std::shared_ptr<const Statements> Nest;
  /// The pairs of instances that must keep their order, the earlier first.
  isl::union_map Dependences;
  isl::schedule Tree;
  Origin From = Origin::Written;
};

isl::schedule writtenTree(const Statements &Nest);
Schedule writtenOrder(Statements Nest, isl::union_map Dependences);

/// Another order of the same statements, if isl finds one within its budget.
/// Each band starts with a parallel loop, or is a single serial one.
std::optional<Schedule> reschedule(Model &M, const Schedule &Original);

/// A band with these times, above Inner.
isl::schedule insertBand(isl::schedule Inner,
                         llvm::ArrayRef<isl::pw_aff> Times);

/// A band with the statements' counter at this depth, above Inner.
isl::schedule insertCounter(isl::schedule Inner,
                            llvm::ArrayRef<const Statement *> Members,
                            unsigned Depth);

/// First and then Second. First may be null.
isl::schedule inSequence(isl::schedule First, isl::schedule Second);

} // namespace offload

#endif // OFFLOAD_PASSES_SCHEDULE_SCHEDULE_H
