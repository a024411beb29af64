//===- Limits.h - How large a loop nest may be ----------------------------===//
//
// A nest past a limit stays serial, and the nests inside it are tried.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SUPPORT_LIMITS_H
#define OFFLOAD_PASSES_SUPPORT_LIMITS_H

#include <algorithm>

namespace offload::limits {

constexpr unsigned NestDepth = 8;
constexpr unsigned Instructions = 30000;
constexpr unsigned Accesses = 4000;
constexpr unsigned Statements = 400;
constexpr unsigned CountersInSubscript = 5;

/// OpenCL guarantees only 1,024 bytes of kernel arguments.
constexpr unsigned KernelArguments = 128;
/// What a refusal calls that limit.
constexpr const char *KernelArgumentsName = "values that a kernel takes";

/// Operations that isl may spend on a nest. Long code honestly needs more than
/// short code, which only meets the limit if something explodes.
constexpr unsigned long modelOperations(unsigned long Instructions) {
  return std::clamp(2'000 * Instructions, 2'000'000UL, 6'000'000UL);
}
/// The same for rescheduling it.
constexpr unsigned long SchedulerOperations = 600'000;
constexpr unsigned ScheduledStatements = 24;

/// Instructions in one inlined callee, and in a function with regions.
constexpr unsigned InlinedCallee = 30000;
constexpr unsigned InlinedTotal = 300000;

/// The functions that one indirect call may be taken to reach.
constexpr unsigned CallTargets = 16;

/// A recursive callee's stack has as many frames as fit these bytes, within the
/// two bounds.
constexpr unsigned StackBytes = 16384, FewestFrames = 8, MostFrames = 64;

/// A callee is inlined if that makes no more copies of loop nests than this,
/// and its caller has not yet taken in NestsInCaller. A nest with a fixed,
/// small number of iterations does not count.
constexpr unsigned InlinedNests = 4, NestsInCaller = 32;
constexpr unsigned FixedIterations = 100;

/// Nests in the functions that one iteration of a parallel loop calls.
constexpr unsigned NestsInIteration = 32;

/// Functions that a call through a pointer is compared with.
constexpr unsigned LikelyCallees = 16;

/// A host loop asks for the memory that it touches. With more requests than
/// these, in all and at data-dependent places, everything is written back
/// first.
constexpr unsigned HostRequests = 256, HostWindows = 32;

/// Instructions that may be duplicated to thread one jump: few at first, and
/// many if the markers do not pair otherwise.
constexpr int UsualThreading = 6, DesperateThreading = 500;

} // namespace offload::limits

#endif // OFFLOAD_PASSES_SUPPORT_LIMITS_H
