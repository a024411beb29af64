//===- Costs.cpp - The lines that cost the most, and their fixes ----------===//

#include "report/Costs.h"

#include "support/Settings.h"
#include "support/Text.h"

#include <algorithm>

namespace offload::rt {

static constexpr const char *WidenRegion =
    "move the markers outwards, around more work on these arrays, or keep them "
    "on the device with offload_map";
static constexpr const char *FindCalls =
    "look for a call that does the work: -Rpass-missed=offload names those "
    "that the compiler cannot see into, and -flto reaches your other files";

std::string times(uint64_t Runs) {
  return Runs == 1 ? "once" : counted(Runs, "time");
}

Advice adviceFor(const std::string &Tag, const LoopTally &Loop) {
  static constexpr struct {
    const char *Tag, *Why, *Fix;
  } Table[] = {
#define ADVICE(Tag, Why, Fix) {Tag, Why, Fix},
#include "report/Advice.def"
  };
  if (Loop.IsTimeLoop)
    return {Loop.Detail, "nothing: a time loop belongs on the host"};
  if (!Loop.Fix.empty())
    return {Loop.Detail, Loop.Fix};
  for (const auto &Row : Table)
    if (Tag == Row.Tag)
      return {Loop.Detail.empty() ? Row.Why : Loop.Detail, Row.Fix};
  return {
      Loop.Detail,
      "compile with -Rpass-missed=offload and -Rpass=offload for the cause"};
}

Advice adviceFor(const RegionRecord::HostSync &Sync) {
  std::string Amount =
      formatBytes(Sync.Bytes) + " in " + counted(Sync.Runs, "run");
  if (Sync.IsFlush)
    return {"all data left the device before this line, " + Amount,
            "do this less often or after the region; if it calls another of "
            "your files, compile and link with -flto"};
  return {"host code pulled back " + Amount,
          "do this less often or after the region, or make it a parallel loop"};
}

Advice adviceFor(const std::string &Device, const UnitTally &Unit) {
  constexpr double ShortLaunch = 20e-6;
  constexpr uint64_t ManyLaunches = 1000;
  const Meter &Spent = Unit.Spent;
  if (Unit.Failures > Unit.Runs / 2)
    return {"was started on " + Device + ", and its work was discarded " +
                times(Unit.Failures),
            "remove the reason that the report gives for running it serially"};
  std::string Ran = "ran in parallel on " + Device + " " + times(Unit.Runs);
  if (Spent.TransferSeconds > Spent.KernelSeconds)
    return {Ran + ", and mostly waited for " +
                formatBytes(Spent.BytesToDevice + Spent.BytesFromDevice) +
                " of copies",
            Unit.Runs > 1 ? WidenRegion
                          : "make its data inside the region, or do more with "
                            "it there"};
  if (Spent.Launches >= ManyLaunches &&
      Spent.KernelSeconds < ShortLaunch * double(Spent.Launches))
    return {Ran + ", in " + std::to_string(Spent.Launches) +
                " launches that are too short to pay",
            "give it more work at a time, or make the loop around it the "
            "parallel one"};
  return {Ran, Device == "cpu" ? "nothing in the code; more cores or a GPU "
                                 "may shorten it"
                               : "nothing: this is the work itself"};
}

static void sortByTime(std::vector<LineCost> &Costs) {
  std::sort(Costs.begin(), Costs.end(),
            [](auto &L, auto &R) { return L.Seconds > R.Seconds; });
}

std::vector<LineCost> costsOf(const RegionRecord &Region) {
  std::vector<LineCost> Costs;
  auto AddLoop = [&](const auto &Key, const LoopTally &Loop, const char *Kind,
                     std::string Lead) {
    Advice Said = adviceFor(Key.second, Loop);
    Lead += " [" + Key.second + "]" + (Said.Why.empty() ? "" : ": ");
    // The rest is a driver's log.
    Said.Why = Lead + Said.Why.substr(0, Said.Why.find('\n'));
    Costs.push_back({Key.first, Kind, Loop.Seconds, Said, Loop.Cause});
  };
  for (const auto &[Key, Loop] : Region.SerialLoops)
    AddLoop(Key, Loop, "serial-loop", "ran serially " + times(Loop.Runs));
  for (const auto &[Key, Loop] : Region.HostLoops)
    if (Loop.IsTimeLoop)
      Costs.push_back(
          {Key.first,
           "host-code",
           Loop.Seconds,
           {"host code between the loops that this one drives", FindCalls}});
    else if (!Region.SerialLoops.count(Key))
      AddLoop(Key, Loop, "host-loop",
              "is serial, and only the loops inside it are offloaded");

  double Copies = Region.Spent.TransferSeconds;
  for (const auto &[Key, Sync] : Region.HostSyncs) {
    Costs.push_back({Key.first, "host-sync", Sync.Seconds, adviceFor(Sync)});
    Copies -= Sync.Seconds;
  }
  for (const auto &[Key, Unit] : Region.Units) {
    if (Unit.Spent.Launches)
      Costs.push_back({Key.first, "unit",
                       Unit.Seconds - Unit.Spent.StartupSeconds,
                       adviceFor(Key.second, Unit)});
    Copies -= Unit.Spent.TransferSeconds;
  }
  Costs.push_back(
      {Region.Where,
       "copies",
       Copies,
       {"results came back at the end of this region, " + times(Region.Calls),
        Region.Calls > 1 ? WidenRegion
                         : "allocate and free work arrays inside "
                           "the region, so that they stay behind"}});
  Costs.push_back({Region.Where,
                   "startup",
                   Region.Spent.StartupSeconds,
                   {"the driver started, and built kernels",
                    "nothing: a process pays this once"}});
  Costs.push_back({Region.Where,
                   "host-code",
                   Region.HostSeconds,
                   {"host code in this region, outside its loops", FindCalls}});
  sortByTime(Costs);
  return Costs;
}

std::vector<LineCost> greatestCosts(size_t Most) {
  constexpr double LeastShare = 0.02;
  // The serial runs that it adds would count as host code.
  if (settings().Verify)
    return {};
  std::vector<LineCost> All;
  double Total = 0;
  for (const RegionRecord &Region : Records::get().Regions)
    for (const LineCost &Each : costsOf(Region)) {
      All.push_back(Each);
      Total += Each.Seconds;
    }
  sortByTime(All);
  // Lines that are as they should be must not crowd out those with a fix.
  std::vector<LineCost> Chosen;
  size_t Fine = 0;
  for (const LineCost &Each : All)
    if (Chosen.size() < Most && Each.Seconds > LeastShare * Total &&
        (Each.Said.Fix.rfind("nothing", 0) != 0 || ++Fine <= Most / 2))
      Chosen.push_back(Each);
  return Chosen;
}

} // namespace offload::rt
