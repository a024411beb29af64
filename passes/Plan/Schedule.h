//===- Schedule.h - Orders in which a nest's statements can run -----------===//

#ifndef OFFLOAD_PASSES_PLAN_SCHEDULE_H
#define OFFLOAD_PASSES_PLAN_SCHEDULE_H

#include "Plan/Plan.h"

namespace offload {

/// For each statement, the same number of times.
using Schedule = llvm::SmallVector<llvm::SmallVector<isl::pw_aff, 8>, 0>;

Schedule writtenOrder(llvm::ArrayRef<Statement> Nest);

/// isl's schedule for outer parallelism, if it finds one within its budget.
std::optional<Schedule> reschedule(Model &M, llvm::ArrayRef<Statement> Nest,
                                   const isl::union_map &Dependences);

/// For two loops: diagonals of square tiles, each run in the written order.
std::optional<Schedule> tiledWavefront(Model &M, llvm::ArrayRef<Statement> Nest,
                                       const isl::union_map &Dependences);

/// Splits a schedule into host loops, grids and threads.
llvm::SmallVector<KernelPlan, 0>
mapToKernels(Model &M, llvm::ArrayRef<Statement> Nest, const Schedule &Times,
             const isl::union_map &Dependences);

/// The kernel that has a thread for each instance, in the written order.
KernelPlan mapWhole(Model &M, const Statement &Body);

/// Finds the ranges of a chosen kernel's host loops and axes.
void boundKernel(Model &M, KernelPlan &K);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_SCHEDULE_H
