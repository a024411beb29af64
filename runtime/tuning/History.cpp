//===- History.cpp - Measurements that outlast the process ----------------===//

#include "tuning/History.h"

#include "support/Arithmetic.h"
#include "support/CacheFolder.h"
#include "support/Files.h"
#include "support/Settings.h"
#include "support/Text.h"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>
#include <unistd.h>

namespace fs = std::filesystem;

namespace offload::rt {

constexpr size_t MostFiles = 1024, MostLines = 512;

using Entries = std::map<HistoryKey, Measurement>;

static bool isOnBattery() {
  std::error_code Code;
  for (fs::directory_iterator It("/sys/class/power_supply", Code), End;
       It != End; It.increment(Code))
    if (readFile(It->path() / "status") == "Discharging\n" &&
        readFile(It->path() / "scope") != "Device\n")
      return true;
  return false;
}

const Conditions &Conditions::current() {
  static const Conditions Seen = [] {
    double Load = 0;
    getloadavg(&Load, 1);
    return Conditions{Load / double(sysconf(_SC_NPROCESSORS_ONLN)),
                      isOnBattery()};
  }();
  return Seen;
}

bool Conditions::resemble(const Conditions &Other) const {
  return OnBattery == Other.OnBattery && std::fabs(Load - Other.Load) <= 0.75;
}

static CacheFolder folder(const std::string &CacheDir = settings().CacheDir) {
  return {CacheDir, "history", "offload-history 1"};
}

/// A line has, between tabs: subject, size class, value, samples, joules, load,
/// power source and device.
static void readInto(Entries &Known, uint64_t Hash, bool Warn,
                     const std::string &CacheDir = settings().CacheDir) {
  std::string Text = folder(CacheDir).read(Hash, Warn);
  for (std::string_view Line : split(Text, '\n')) {
    std::vector<std::string_view> Fields = split(Line, '\t');
    Measurement M;
    if (uint64_t Class; Fields.size() == 8 && parse(Fields[1], Class) &&
                        parse(Fields[2], M.Value) && M.Value > 0 &&
                        parse(Fields[3], M.Samples) &&
                        parse(Fields[4], M.Joules) &&
                        parse(Fields[5], M.Under.Load)) {
      M.Under.OnBattery = Fields[6] == "battery";
      Known.emplace(HistoryKey{Hash, std::string(Fields[7]), unsigned(Class),
                               std::string(Fields[0])},
                    M);
    }
  }
}

static std::string lineFor(const HistoryKey &Key, const Measurement &M) {
  return format(
      "%s\t%u\t%s\t%" PRIu64 "\t%s\t%s\t%s\t%s\n", Key.Subject.c_str(),
      Key.SizeClass, formatNumber(M.Value).c_str(), M.Samples,
      formatNumber(M.Joules).c_str(), formatNumber(M.Under.Load).c_str(),
      M.Under.OnBattery ? "battery" : "mains", Key.Device.c_str());
}

namespace {
struct Memory {
  std::mutex Mutex;
  std::set<uint64_t> Read;
  Entries Known;
  std::map<uint64_t, Entries> Changed;
};
} // namespace

static Memory &memory() {
  static Memory &Instance = *new Memory;
  return Instance;
}

std::optional<Measurement> recall(const HistoryKey &Key) {
  Memory &M = memory();
  std::unique_lock Lock(M.Mutex);
  if (M.Read.insert(Key.Hash).second) {
    // A warning runs the program's handler, which must not find a lock held.
    Lock.unlock();
    Entries Stored;
    readInto(Stored, Key.Hash, /*Warn=*/true);
    Lock.lock();
    M.Known.merge(Stored);
  }
  auto It = M.Known.find(Key);
  return It == M.Known.end() ? std::nullopt : std::optional(It->second);
}

std::optional<Measurement> recallFrom(const std::string &CacheDir,
                                      const HistoryKey &Key) {
  Entries Stored;
  readInto(Stored, Key.Hash, /*Warn=*/false, CacheDir);
  auto It = Stored.find(Key);
  return It == Stored.end() ? std::nullopt : std::optional(It->second);
}

void remember(const HistoryKey &Key, double Value, uint64_t Samples,
              double Joules) {
  Measurement New{Value, Samples, Joules, Conditions::current()};
  Memory &M = memory();
  std::scoped_lock Lock(M.Mutex);
  M.Known[Key] = M.Changed[Key.Hash][Key] = New;
}

void saveHistory() {
  std::map<uint64_t, Entries> Changed;
  {
    std::scoped_lock Lock(memory().Mutex);
    Changed.swap(memory().Changed);
  }
  if (settings().CacheDir.empty())
    return;
  bool Grew = false;
  for (const auto &[Hash, Ours] : Changed) {
    // Another process may have written since this one read.
    Entries Theirs;
    readInto(Theirs, Hash, /*Warn=*/false);
    Grew |= Theirs.empty();
    std::string Text;
    for (const auto &[Key, M] : Ours)
      Text += lineFor(Key, M);
    size_t Lines = Ours.size();
    for (const auto &[Key, M] : Theirs)
      if (!Ours.count(Key) && ++Lines <= MostLines)
        Text += lineFor(Key, M);
    folder().write(Hash, Text);
  }
  if (Grew)
    folder().prune(MostFiles, 16 * MiB);
}

std::vector<std::pair<HistoryKey, Measurement>> storedHistory() {
  Entries All;
  std::error_code Code;
  for (fs::directory_iterator It(folder().path(), Code), End; It != End;
       It.increment(Code))
    if (uint64_t Hash; parse(It->path().filename().string(), Hash, 16))
      readInto(All, Hash, /*Warn=*/true);
  return {All.begin(), All.end()};
}

void abandonHistory() { new (&memory()) Memory; }

uint64_t clearHistory() { return folder().prune(0, 0); }

} // namespace offload::rt
