//===- Cpus.cpp - The CPUs that this process may use ----------------------===//

#include "support/Cpus.h"

#include "support/Arithmetic.h"
#include "support/Files.h"
#include "support/Text.h"

#include <algorithm>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" [[gnu::weak]] int omp_get_proc_bind();
extern "C" [[gnu::weak]] int omp_get_num_places();
extern "C" [[gnu::weak]] int omp_get_place_num_procs(int Place);
extern "C" [[gnu::weak]] void omp_get_place_proc_ids(int Place, int *Ids);
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)

namespace offload::rt {

std::optional<cpu_set_t> usableCpus() {
  cpu_set_t Mask;
  if (sched_getaffinity(0, sizeof Mask, &Mask))
    return std::nullopt;
  if (!omp_get_proc_bind || !omp_get_num_places || !omp_get_proc_bind())
    return Mask;
  for (int Place = omp_get_num_places(); Place--;) {
    std::vector<int> Ids(omp_get_place_num_procs(Place));
    omp_get_place_proc_ids(Place, Ids.data());
    for (int Id : Ids)
      CPU_SET(Id, &Mask);
  }
  return Mask;
}

unsigned shareOfCpus(unsigned Own, unsigned Ranks) {
  if (Ranks < 2)
    return Own;
  // A launcher that binds its ranks gives them fewer CPUs than it has itself,
  // though perhaps a whole socket each.
  unsigned All = Own;
  if (cpu_set_t Launchers;
      !sched_getaffinity(getppid(), sizeof Launchers, &Launchers))
    All = std::max<unsigned>(All, CPU_COUNT(&Launchers));
  All = std::min(All, cpuQuota().value_or(All));
  return std::clamp(All / Ranks, 1U, std::max(Own, 1U));
}

/// Version 2 of cgroups has "QUOTA PERIOD" in one file, and version 1 has a
/// file for each. No limit is "max" or "-1".
static std::optional<unsigned> quotaOf(const std::string &Folder) {
  auto Line = [&](const char *Name) {
    std::string Text = readFile(Folder + Name).value_or("");
    return Text.substr(0, Text.find('\n'));
  };
  std::string Text = Line("/cpu.max");
  if (Text.empty())
    Text = Line("/cpu.cfs_quota_us") + " " + Line("/cpu.cfs_period_us");
  std::vector<std::string_view> Fields = split(Text, ' ');
  if (uint64_t Quota, Period; Fields.size() == 2 && parse(Fields[0], Quota) &&
                              parse(Fields[1], Period) && Quota && Period)
    return std::min<uint64_t>(divideUp(Quota, Period), UINT32_MAX);
  return std::nullopt;
}

std::optional<unsigned> cpuQuota(const std::string &Root) {
  std::optional<unsigned> Least;
  std::string Groups = readFile(Root + "/proc/self/cgroup").value_or("");
  for (std::string_view Line : split(Groups, '\n')) {
    // "4:cpu,cpuacct:/path" in version 1, and "0::/path" in version 2.
    std::vector<std::string_view> Fields = split(Line, ':');
    if (Fields.size() < 3)
      continue;
    std::vector<std::string_view> Controllers = split(Fields[1], ',');
    bool IsVersion1 = std::count(Controllers.begin(), Controllers.end(), "cpu");
    if (!IsVersion1 && !Fields[1].empty())
      continue;
    // Each ancestor's quota binds too. In a container, only the top is there.
    std::string Mount = Root + "/sys/fs/cgroup" + (IsVersion1 ? "/cpu" : "");
    std::string Path(Line.substr(Fields[2].data() - Line.data()));
    for (size_t End = Path.size(); End != std::string::npos;
         End = Path.rfind('/')) {
      Path.resize(End);
      if (std::optional<unsigned> Quota = quotaOf(Mount + Path))
        Least = std::min(*Quota, Least.value_or(*Quota));
    }
  }
  return Least;
}

} // namespace offload::rt
