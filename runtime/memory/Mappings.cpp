//===- Mappings.cpp - Ranges that outlive regions -------------------------===//

#include "memory/Mappings.h"

#include "device/Devices.h"
#include "support/Diagnostics.h"
#include "support/Text.h"

namespace offload::rt {

// The bits of offload_map_kind.
constexpr int MapFrom = 2, MapToFrom = 3;

void dieOfLoss(const Device &On, const Error &Cause) {
  die({Reason::DeviceError, On.info().Name +
                                " failed while it held the only copy of some "
                                "results, so the program cannot go on: " +
                                Cause.message()});
}

void writeBackOrDie(DeviceCache &From, const RangeSet &Wanted, UndoLog *Log) {
  if (Error Failed = From.writeBack(Wanted, Log))
    dieOfLoss(From.device(), Failed);
}

Mappings &Mappings::get() {
  static Mappings &Instance = *new Mappings;
  return Instance;
}

static std::string describe(Range R) {
  return format("%llu bytes at %p", static_cast<unsigned long long>(R.size()),
                static_cast<void *>(pointerTo(R.Begin)));
}

static void writeBack(Mappings &All, Range R) {
  for (DeviceCache &M : All.Caches)
    writeBackOrDie(M, R);
}

static void drop(Mappings &All, Range R) {
  for (DeviceCache &M : All.Caches)
    M.drop(R);
}

Error Mappings::map(Address Begin, uint64_t Bytes, int Kind) {
  std::scoped_lock Lock(Mutex);
  Range R = Range::sized(Begin, Bytes);
  if (Kind < 0 || Kind > MapToFrom)
    return {Reason::BadMapping,
            format("offload_map: the kind is %d, but must be OFFLOAD_TO, "
                   "OFFLOAD_FROM, OFFLOAD_TOFROM or OFFLOAD_ALLOC",
                   Kind)};
  if (!Begin && !Bytes)
    return {}; // An empty vector.
  if (!Begin || R.size() != Bytes)
    return {Reason::BadMapping,
            "offload_map: " + describe(R) + " is not a range of memory"};

  if (Mapped.overlaps(R) || ByStart.count(Begin)) {
    // The existing mapping takes over the request to copy back, so that the
    // program finds its data whichever of the two it unmaps.
    Range Clash;
    for (auto &[Start, Other] : ByStart)
      if (Range Theirs = Range::sized(Start, Other.Bytes);
          Theirs.overlaps(R) || Start == Begin) {
        Other.CopiesBack |= bool(Kind & MapFrom);
        Clash = Theirs;
      }
    writeBack(*this, R);
    drop(*this, R);
    return {Reason::BadMapping,
            "offload_map: " + describe(R) +
                (Clash == R ? " are already mapped"
                            : " overlap the mapped " + describe(Clash)) +
                "; this call is ignored"};
  }
  ByStart[Begin] = {Bytes, bool(Kind & MapFrom)};
  Mapped.add(R);
  Exist = true;
  return {};
}

Error Mappings::unmap(Address Begin) {
  if (!Begin)
    return {};
  std::scoped_lock Lock(Mutex);
  auto It = ByStart.find(Begin);
  if (It == ByStart.end()) {
    // The program is about to read what it believes it unmapped.
    writeBack(*this, Range::all());
    return {Reason::BadMapping,
            format("offload_unmap: no mapped range starts at %p",
                   static_cast<void *>(pointerTo(Begin)))};
  }
  Range R = Range::sized(Begin, It->second.Bytes);
  if (It->second.CopiesBack)
    writeBack(*this, R);
  drop(*this, R);
  for (DeviceCache &M : Caches)
    M.trim(R);
  Mapped.remove(R);
  ByStart.erase(It);
  Exist = !ByStart.empty();
  return {};
}

static Error checkMapped(const Mappings &All, const char *Call, Range R) {
  if (All.Mapped.contains(R))
    return {};
  return {Reason::BadMapping,
          std::string(Call) + ": " + describe(R) + " are not all mapped"};
}

Error Mappings::updateHost(Range R) {
  std::scoped_lock Lock(Mutex);
  writeBack(*this, R);
  return checkMapped(*this, "offload_update_host", R);
}

Error Mappings::updateDevice(Range R) {
  std::scoped_lock Lock(Mutex);
  drop(*this, R);
  return checkMapped(*this, "offload_update_device", R);
}

void Mappings::writeAllBack() {
  std::scoped_lock Lock(Mutex);
  // The program may never look at the data of a device that is already gone.
  for (DeviceCache &M : Caches)
    (void)M.writeBack(Range::all(), nullptr);
}

void Mappings::checkNotOrphaned() const {
  if (IsOrphaned)
    die({Reason::AfterFork, "mapped ranges were left on a device that this "
                            "child process cannot reach; unmap them first, or "
                            "fork from a thread that has run a region"});
}

void Mappings::abandonDevices(bool IsSettled) {
  IsOrphaned |= !IsSettled || std::any_of(Caches.begin(), Caches.end(),
                                          [](const DeviceCache &M) {
                                            return !M.newer().empty();
                                          });
  new (&Mutex) std::recursive_mutex;
  new (&Caches) std::list<DeviceCache>;
}

void Mappings::evacuate() {
  std::scoped_lock Lock(Mutex);
  for (DeviceCache &M : Caches)
    if (!M.device().isLost() && !M.device().info().InPlace)
      (void)M.evacuate(hostDevice());
}

} // namespace offload::rt
