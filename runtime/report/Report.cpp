//===- Report.cpp - The output of OFFLOAD_REPORT --------------------------===//

#include "report/Report.h"

#include "device/Devices.h"
#include "report/Costs.h"
#include "support/Settings.h"
#include "support/Text.h"
#include "support/Timeline.h"

#include <algorithm>
#include <cinttypes>

namespace offload::rt {

namespace {

/// The text of a JSON object, one field after another.
class Object {
public:
  Object &add(const char *Key, uint64_t Value) {
    return addJson(Key, std::to_string(Value));
  }
  Object &add(const char *Key, double Value) {
    return addJson(Key, formatNumber(Value));
  }
  Object &add(const char *Key, const std::string &Value) {
    return addJson(Key, quoteJson(Value));
  }
  Object &add(const char *Key, const std::vector<Object> &Items, int Depth) {
    std::string List;
    for (const Object &Item : Items)
      List.append(List.empty() ? "\n" : ",\n")
          .append(2 * size_t(Depth), ' ')
          .append(Item.text());
    return addJson(Key, "[" + List + "]");
  }
  Object &add(const Place &Where) {
    return add("file", Where.File).add("line", Where.Line);
  }
  Object &addFlag(const char *Key, bool Value) {
    return addJson(Key, Value ? "true" : "false");
  }
  Object &addCause(const Place *Cause) {
    return Cause ? addJson("cause", Object().add(*Cause).text()) : *this;
  }
  Object &add(const Meter &Spent) {
    return add("launches", Spent.Launches)
        .add("bytes_to_device", Spent.BytesToDevice)
        .add("bytes_from_device", Spent.BytesFromDevice)
        .add("kernel_seconds", Spent.KernelSeconds)
        .add("transfer_seconds", Spent.TransferSeconds)
        .add("startup_seconds", Spent.StartupSeconds);
  }

  std::string text() const { return "{" + Fields + "}"; }

private:
  Object &addJson(const char *Key, const std::string &Json) {
    Fields += (Fields.empty() ? "" : ", ") + quoteJson(Key) + ": " + Json;
    return *this;
  }

  std::string Fields;
};

} // namespace

/// Where the region's units spent the most time, if any ran in parallel.
static std::string mainDevice(const RegionRecord &Region) {
  std::map<std::string, double> Seconds;
  for (const auto &[Key, Tally] : Region.Units)
    if (Tally.Spent.Launches)
      Seconds[Key.second] += Tally.Seconds;
  auto Most = std::max_element(
      Seconds.begin(), Seconds.end(),
      [](const auto &L, const auto &R) { return L.second < R.second; });
  return Most == Seconds.end() ? "serial" : Most->first;
}

static Object describe(const Place &Where, const std::string &Tag,
                       const LoopTally &Loop) {
  Advice Said = adviceFor(Tag, Loop);
  return Object()
      .add(Where)
      .add("reason", Tag)
      .add("runs", Loop.Runs)
      .add("seconds", Loop.Seconds)
      .add("detail", Said.Why)
      .add("fix", Said.Fix)
      .addCause(Loop.Cause);
}

static Object describe(const RegionRecord &Region) {
  std::vector<Object> Loops, HostLoops, Syncs, Units;
  for (const auto &[Key, Loop] : Region.SerialLoops)
    Loops.push_back(describe(*Key.first, Key.second, Loop));
  for (const auto &[Key, Loop] : Region.HostLoops)
    HostLoops.push_back(describe(*Key.first, Key.second, Loop)
                            .addFlag("time_loop", Loop.IsTimeLoop));
  for (const auto &[Key, Sync] : Region.HostSyncs)
    Syncs.push_back(Object()
                        .add(*Key.first)
                        .add("bytes", Sync.Bytes)
                        .add("runs", Sync.Runs)
                        .add("seconds", Sync.Seconds));
  for (const auto &[Key, Tally] : Region.Units)
    Units.push_back(Object()
                        .add(*Key.first)
                        .add("device", Key.second)
                        .add("runs", Tally.Runs)
                        .add("failed_runs", Tally.Failures)
                        .add("seconds", Tally.Seconds)
                        .add(Tally.Spent)
                        .add("choice", Tally.Choice));
  return Object()
      .add(*Region.Where)
      .add("function", Region.Function)
      .add("calls", Region.Calls)
      .add("device", mainDevice(Region))
      .add("max_work_items", Region.MaxWorkItems)
      .add("seconds", Region.Seconds)
      .add("host_seconds", Region.HostSeconds)
      .add(Region.Spent)
      .add("mismatches", Region.Mismatches)
      .add("serial_loops", Loops, 2)
      .add("host_loops", HostLoops, 2)
      .add("host_syncs", Syncs, 2)
      .add("units", Units, 2);
}

bool hasRegionsToReport() {
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  return std::any_of(All.Regions.begin(), All.Regions.end(),
                     [](const RegionRecord &Region) { return Region.Calls; });
}

std::string reportAsJson() {
  constexpr size_t MostCosts = 8;
  std::vector<Object> Costs, Regions, Devices, Slices;
  for (const Slice &Each : timeline())
    Slices.push_back(Object()
                         .add("lane", std::string(Each.Lane))
                         .add("name", std::string(Each.Name))
                         .add("start", Each.Start)
                         .add("end", Each.End)
                         .add("busy", Each.Busy)
                         .add("events", Each.Events)
                         .add("bytes", Each.Bytes));
  for (const Device *D : openDevices())
    if (D->Launches)
      Devices.push_back(Object()
                            .add("name", D->info().Name)
                            .add("model", D->info().Model)
                            .add("launches", D->Launches.load())
                            .add("bytes_to_device", D->BytesUploaded.load())
                            .add("bytes_from_device", D->BytesDownloaded.load())
                            .add("peak_memory", D->peakBytes()));
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  for (const LineCost &Cost : greatestCosts(MostCosts))
    Costs.push_back(Object()
                        .add(*Cost.Where)
                        .add("kind", std::string(Cost.Kind))
                        .add("seconds", Cost.Seconds)
                        .add("detail", Cost.Said.Why)
                        .add("fix", Cost.Said.Fix)
                        .addCause(Cost.Cause));
  double Startup = 0;
  for (const RegionRecord &Region : All.Regions)
    if (Region.Calls) {
      Regions.push_back(describe(Region));
      Startup += Region.Spent.StartupSeconds;
    }
  return Object()
             .add("version", uint64_t(1))
             .add("startup_seconds", Startup)
             .add("costs", Costs, 1)
             .add("regions", Regions, 1)
             .add("devices", Devices, 1)
             .add("rank", uint64_t(settings().Rank))
             .add("ranks", uint64_t(settings().Ranks))
             .add("timeline", Slices, 1)
             .text() +
         "\n";
}

/// Ten columns wide. printf would count "µ" as two.
static std::string column(double Seconds) {
  std::string Text = formatSeconds(Seconds);
  return format("%*s", Text.find("µ") == std::string::npos ? 10 : 11,
                Text.c_str());
}

static std::string whatHappened(const LineCost &Cost) {
  return Cost.Where->text() + ": " + Cost.Said.Why +
         (Cost.Cause ? " (see " + Cost.Cause->text() + ")" : "");
}

static std::string tableRows(const RegionRecord &Region) {
  const Meter &Spent = Region.Spent;
  std::string Rows =
      format("         %-9s %7" PRIu64 " %8" PRIu64 " %10s %10s",
             mainDevice(Region).c_str(), Region.Calls, Spent.Launches,
             formatBytes(Spent.BytesToDevice).c_str(),
             formatBytes(Spent.BytesFromDevice).c_str());
  for (double Seconds : {Region.Seconds, Spent.KernelSeconds,
                         Spent.TransferSeconds, Spent.StartupSeconds})
    Rows += column(Seconds);
  Rows += "  " + Region.Where->text() + " (" + Region.Function + ")\n";
  for (const auto &[Key, Tally] : Region.Units)
    if (!Tally.Choice.empty())
      Rows += "       " + column(Tally.Seconds) + "  " + Key.first->text() +
              ": ran on " + Key.second + " " + times(Tally.Runs) + ": " +
              Tally.Choice + "\n";
  for (const LineCost &Cost : costsOf(Region))
    if (std::string_view Kind = Cost.Kind;
        Kind == "serial-loop" || Kind == "host-loop" || Kind == "host-sync")
      Rows +=
          "       " + column(Cost.Seconds) + "  " + whatHappened(Cost) + "\n";
  return Rows;
}

std::string reportAsTable() {
  constexpr size_t MostCosts = 3;
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  std::string Table;
  for (const LineCost &Cost : greatestCosts(MostCosts))
    Table += (Table.empty() ? "offload: what cost the most\n" : "") +
             ("       " + column(Cost.Seconds)) + "  " + whatHappened(Cost) +
             "\n                   try: " + Cost.Said.Fix + "\n";
  Table += format("offload: %-9s %7s %8s %10s %10s %9s %9s %9s %9s  %s\n",
                  "device", "calls", "launches", "to device", "back", "total",
                  "kernels", "copies", "start-up", "region");
  for (const RegionRecord &Region : All.Regions)
    if (Region.Calls)
      Table += tableRows(Region);
  return Table;
}

static std::string listOf(const std::set<std::string> &Names) {
  std::string List;
  for (const std::string &Name : Names)
    List += (List.empty() ? "" : ", ") + Name;
  return List;
}

std::string reportOfVerification() {
  constexpr size_t MostLines = 12;
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  if (All.Verified.empty())
    return "offload: OFFLOAD_VERIFY compared nothing, since no loop ran in "
           "parallel; OFFLOAD_REPORT=1 says why\n";
  std::string Lines;
  uint64_t Runs = 0, Mismatches = 0, Bytes = 0, Agreed = 0;
  for (const auto &[Key, Loop] : All.Verified) {
    Runs += Loop.Runs;
    Mismatches += Loop.Mismatches;
    Bytes += Loop.Bytes;
    if (!Loop.Mismatches && ++Agreed <= MostLines)
      Lines += "         " + Key.first->text() + ": " +
               (Loop.Names.empty() ? "no output" : listOf(Loop.Names)) +
               " agreed " + times(Loop.Runs) + " on " + listOf(Loop.Devices) +
               "\n";
  }
  if (Agreed > MostLines)
    Lines += "         and " + counted(Agreed - MostLines, "more loop") + "\n";
  return "offload: OFFLOAD_VERIFY compared " + counted(Runs, "run") + " of " +
         counted(All.Verified.size(), "loop") + " with the serial code, " +
         formatBytes(Bytes) + " in all, and " +
         (Mismatches ? std::to_string(Mismatches) : "none") + " differed\n" +
         Lines;
}

Error findIdleRegion(const Place *&Where) {
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  for (const RegionRecord &Region : All.Regions) {
    if (!Region.Calls || Region.Spent.Launches)
      continue;
    Where = Region.Where;
    std::string Why = "no loop ran in it";
    for (const LineCost &Cost : costsOf(Region))
      if (Cost.Kind == std::string_view("serial-loop")) {
        Why = whatHappened(Cost);
        break;
      }
    return {Reason::NothingOffloaded,
            "OFFLOAD_REQUIRE=2, but this region offloaded nothing; " + Why};
  }
  return {};
}

} // namespace offload::rt
