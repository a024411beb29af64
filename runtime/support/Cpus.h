//===- Cpus.h - The CPUs that this process may use ------------------------===//
//
// Affinity masks, cgroup quotas and other MPI ranks each limit the number of
// host threads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_CPUS_H
#define OFFLOAD_RUNTIME_SUPPORT_CPUS_H

#include <optional>
#include <sched.h>
#include <string>

namespace offload::rt {

/// Where the runtime's threads may run. That is the caller's affinity mask,
/// unless OpenMP has bound the caller to one of its places.
std::optional<cpu_set_t> usableCpus();

/// How many CPUs' worth of time the process's cgroups allow, rounded up, if
/// they set a quota. \p Root precedes every path that is read.
std::optional<unsigned> cpuQuota(const std::string &Root = "");

/// This process's part of \p Own CPUs, when \p Ranks processes of an MPI job
/// run on the machine.
unsigned shareOfCpus(unsigned Own, unsigned Ranks);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_CPUS_H
