//===- Report.cpp - The output of OFFLOAD_REPORT --------------------------===//

#include "report/Report.h"

#include "device/Devices.h"
#include "report/Records.h"
#include "support/Settings.h"
#include "support/Text.h"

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

static Object describe(const RegionRecord &Region) {
  std::vector<Object> Loops, Syncs, Units;
  for (const auto &[Key, Loop] : Region.SerialLoops)
    Loops.push_back(Object()
                        .add(*Key.first)
                        .add("reason", Key.second)
                        .add("runs", Loop.Runs)
                        .add("detail", Loop.Detail));
  for (const auto &[Key, Sync] : Region.HostSyncs)
    Syncs.push_back(Object()
                        .add(*Key.first)
                        .add("bytes", Sync.Bytes)
                        .add("runs", Sync.Runs));
  for (const auto &[Key, Tally] : Region.Units)
    Units.push_back(Object()
                        .add(*Key.first)
                        .add("device", Key.second)
                        .add("runs", Tally.Runs)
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
      .add(Region.Spent)
      .add("mismatches", Region.Mismatches)
      .add("serial_loops", Loops, 2)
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
  std::vector<Object> Regions, Devices;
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
  double Startup = 0;
  for (const RegionRecord &Region : All.Regions)
    if (Region.Calls) {
      Regions.push_back(describe(Region));
      Startup += Region.Spent.StartupSeconds;
    }
  return Object()
             .add("version", uint64_t(1))
             .add("startup_seconds", Startup)
             .add("regions", Regions, 1)
             .add("devices", Devices, 1)
             .add("rank", uint64_t(settings().Rank))
             .add("ranks", uint64_t(settings().Ranks))
             .text() +
         "\n";
}

static std::string nameOf(const Place &Where) {
  return Where.File + ":" + std::to_string(Where.Line);
}

static std::string times(uint64_t Runs) {
  return Runs == 1 ? "once" : std::to_string(Runs) + " times";
}

std::string reportAsTable() {
  std::string Table =
      format("offload: %-9s %7s %8s %10s %10s %9s %9s %9s %9s  %s\n", "device",
             "calls", "launches", "to device", "back", "total ms", "kernel ms",
             "copy ms", "start ms", "region");
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  for (const RegionRecord &Region : All.Regions) {
    if (!Region.Calls)
      continue;
    const Meter &Spent = Region.Spent;
    Table += format("         %-9s %7" PRIu64 " %8" PRIu64
                    " %10s %10s %9.2f %9.2f %9.2f %9.2f  %s (%s)\n",
                    mainDevice(Region).c_str(), Region.Calls, Spent.Launches,
                    formatBytes(Spent.BytesToDevice).c_str(),
                    formatBytes(Spent.BytesFromDevice).c_str(),
                    1e3 * Region.Seconds, 1e3 * Spent.KernelSeconds,
                    1e3 * Spent.TransferSeconds, 1e3 * Spent.StartupSeconds,
                    nameOf(*Region.Where).c_str(), Region.Function.c_str());
    auto Note = [&](const Place &Where, const std::string &Text) {
      Table += "           " + nameOf(Where) + ": " + Text + "\n";
    };
    for (const auto &[Key, Tally] : Region.Units)
      if (!Tally.Choice.empty())
        Note(*Key.first, "ran on " + Key.second + " " + times(Tally.Runs) +
                             ": " + Tally.Choice);
    for (const auto &[Key, Loop] : Region.SerialLoops)
      Note(*Key.first, "ran serially " + times(Loop.Runs) + " [" + Key.second +
                           "]" + (Loop.Detail.empty() ? "" : ": ") +
                           Loop.Detail);
    for (const auto &[Key, Sync] : Region.HostSyncs)
      Note(*Key.first,
           "pulled back " + formatBytes(Sync.Bytes) + ", " + times(Sync.Runs));
  }
  return Table;
}

} // namespace offload::rt
