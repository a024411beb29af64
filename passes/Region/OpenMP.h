//===- OpenMP.h - Parallel regions as sequential code ---------------------===//
//
// The front end moves the body of `omp parallel` into a function of its own,
// and has each thread ask the OpenMP runtime for its part of a loop. This turns
// that function back into sequential code, whose loops can be analysed like any
// other. The pragma itself is not taken as a promise that they are independent.
//
// Usually the result is what a team of one thread would do. But a program may
// depend on the size of its team:
//
//   #pragma omp parallel
//   { double own = 0;
//     #pragma omp for
//     for (i = 0; i < n; ++i) own += a[i];
//     part[omp_get_thread_num()] = own; }
//
// Then the threads run one after another, each with its own number and its own
// part of the loops. That needs barriers which order nothing.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_REGION_OPENMP_H
#define OFFLOAD_PASSES_REGION_OPENMP_H

#include "Region/Callees.h"

namespace llvm {
class Loop;
class Value;
} // namespace llvm

namespace offload {

/// The function that each thread runs, if the call starts a team.
llvm::Function *forkedFunction(const llvm::CallBase &Call);

/// What the team does, as a function of its size and then the call's own
/// arguments for the threads.
struct SequentialTeam {
  llvm::Function *Code = nullptr; ///< Null if there is no such function.
  bool DependsOnSize = false;
};

/// The caller owns the new function.
SequentialTeam makeSequential(llvm::CallBase &Fork, Callees &Called,
                              Session &S);

/// The position of a fork's first argument for its threads.
constexpr unsigned FirstSharedArgument = 3;

/// The calls just before a fork that give its clauses to the OpenMP runtime.
llvm::SmallVector<llvm::CallBase *, 2> clausesOf(llvm::CallBase &Fork);

/// The value of its num_threads clause, or null.
llvm::Value *requestedThreads(llvm::CallBase &Fork);

/// Whether threads would have shared this loop's iterations.
bool wasShared(const llvm::Loop &L);

/// Whether this is the loop that runs one thread after another.
bool isOverThreads(const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_REGION_OPENMP_H
