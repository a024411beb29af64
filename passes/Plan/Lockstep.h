//===- Lockstep.h - Whether points of the grid can share a path -----------===//

#ifndef OFFLOAD_PASSES_PLAN_LOCKSTEP_H
#define OFFLOAD_PASSES_PLAN_LOCKSTEP_H

#include "Plan/Plan.h"

namespace offload {

std::optional<Lockstep> findLockstep(Plan &P, const KernelPlan &K,
                                     unsigned FirstAxis, unsigned Axes);

/// The open loop whose counter is the statement's at this depth.
const llvm::Loop &loopAt(const Statement &S, unsigned Depth);

/// The depth of the counter that a time is, if it is no more than that.
std::optional<unsigned> counterOf(const Statement &S, const isl::pw_aff &Time);

/// How far an access moves from one iteration of a loop to the next.
enum class Motion { None, Near, Far };
Motion motionOf(const Model &M, const Access &A, const llvm::Loop &L);

/// The innermost loop of a thread that moves the statement's access, or null.
const llvm::Loop *movingLoop(const Model &M, const Access &A,
                             const Statement &S,
                             const Lockstep::Member &Member);

/// Whether counters and invariants give its address, if by way of a row table.
bool isAffine(const Model &M, const Access &A);

} // namespace offload

#endif // OFFLOAD_PASSES_PLAN_LOCKSTEP_H
