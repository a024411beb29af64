//===- Devices.cpp - Finding and opening devices --------------------------===//

#include "device/Devices.h"

#include "device/Meter.h"

#include <algorithm>
#include <cstdlib>

namespace offload::rt {

namespace {

struct Vendor {
  Backend Kind;
  bool IsDiscovered = false;
  Error Status;
  std::vector<ListedDevice> Listed;
  std::map<size_t, std::pair<Device *, Error>> Opened;
};

struct Registry {
  std::unique_ptr<Device> (*MakeHost)() = nullptr;
  std::unique_ptr<Device> Host;
  std::atomic<bool> HasLoadedDriver = false, HasOpenDriver = false;

  /// Held while a driver starts, which takes long.
  std::recursive_mutex Mutex;
  std::vector<Vendor> Drivers;

  std::mutex ListMutex;
  Error Closed;
  std::vector<std::unique_ptr<Device>> Devices;

  std::once_flag NamedOnce;
  NamedDevices Named;
  const Registry *Abandoned = nullptr;
};

} // namespace

static Registry *All;
static void (*ExitHook)();

static void reset(const std::vector<Backend> &Backends,
                  std::unique_ptr<Device> (*MakeHost)()) {
  auto *Fresh = new Registry;
  Fresh->MakeHost = MakeHost;
  Fresh->Host = MakeHost();
  for (Backend Kind : Backends)
    Fresh->Drivers.emplace_back().Kind = Kind;
  Fresh->Abandoned = All;
  All = Fresh;
}

void setBackends(std::vector<Backend> Drivers,
                 std::unique_ptr<Device> (*MakeHost)()) {
  reset(Drivers, MakeHost);
}

Device &hostDevice() { return *All->Host; }

void setDriverExitHook(void (*Hook)()) { ExitHook = Hook; }

// Handlers run in reverse order, so the latest registration comes first.
void renewDriverExitHook() {
  if (ExitHook)
    std::atexit(ExitHook);
}

static Error whyClosed() {
  std::scoped_lock Lock(All->ListMutex);
  return All->Closed;
}

static Error discover(const std::string &Name, Vendor *&Found) {
  OFFLOAD_TRY(whyClosed());
  auto It = std::find_if(All->Drivers.begin(), All->Drivers.end(),
                         [&](const Vendor &D) { return D.Kind.Name == Name; });
  if (It == All->Drivers.end())
    return {Reason::NoDevice, "there is no back end called " + Name};
  Found = &*It;
  if (!std::exchange(Found->IsDiscovered, true)) {
    StartupScope Starting("load driver", Name);
    All->HasLoadedDriver = true;
    Found->Status = Found->Kind.Discover(Found->Listed);
    renewDriverExitHook();
  }
  return Found->Status;
}

static Error openListed(Vendor &From, size_t Index, Device *&Result) {
  const ListedDevice &Chosen = From.Listed[Index];
  if (!Chosen.Unusable.empty())
    return {Reason::NoDevice, Chosen.Unusable};
  auto [It, IsNew] = From.Opened.try_emplace(Index);
  auto &[Opened, Status] = It->second;
  if (IsNew) {
    StartupScope Starting("open", Chosen.Info.Name);
    std::unique_ptr<Device> Owned;
    if (!(Status = Chosen.Open(Owned))) {
      Opened = Owned.get();
      std::scoped_lock Lock(All->ListMutex);
      All->Devices.push_back(std::move(Owned));
      All->HasOpenDriver = true;
    }
    renewDriverExitHook();
  }
  Result = Opened;
  return Status;
}

/// Of the usable devices that \p Accept takes, the one for this process's rank,
/// round robin.
template <typename Predicate>
static std::optional<size_t> pick(const Vendor &From, Predicate Accept) {
  std::vector<size_t> Usable;
  for (size_t I = 0; I < From.Listed.size(); ++I)
    if (From.Listed[I].Unusable.empty() && Accept(From.Listed[I].Info))
      Usable.push_back(I);
  if (Usable.empty())
    return std::nullopt;
  return Usable[settings().LocalRank % Usable.size()];
}

static Error openByName(const DeviceName &Name, Device *&Result) {
  Vendor *From;
  OFFLOAD_TRY(discover(Name.Backend, From));
  std::optional<size_t> Index = Name.Index;
  if (!Index)
    Index = pick(*From, [](const DeviceInfo &I) { return I.IsRemote; });
  if (!Index)
    Index = pick(*From, [](const DeviceInfo &I) { return I.IsGpu; });
  if (!Index)
    Index = pick(*From, [](const DeviceInfo &) { return true; });
  if (size_t Count = From->Listed.size(); Index.value_or(0) >= Count)
    return {Reason::NoDevice, "the driver lists " + std::to_string(Count) +
                                  (Count == 1 ? " device" : " devices")};
  return openListed(*From, Index.value_or(0), Result);
}

Error openDevice(const DeviceName &Name, Device *&Result) {
  if (Name.Backend == "cpu") {
    Result = &hostDevice();
    return {};
  }
  std::scoped_lock Lock(All->Mutex);
  Error Failed = openByName(Name, Result);
  if (!Failed)
    return {};
  std::string Index = Name.Index ? ":" + std::to_string(*Name.Index) : "";
  bool IsClosed = bool(whyClosed());
  return {IsClosed ? Failed.reason() : Reason::NoDevice,
          "cannot use " + Name.Backend + Index + ": " + Failed.message()};
}

const NamedDevices &namedDevices() {
  std::call_once(All->NamedOnce, [] {
    auto &[Opened, Failure] = All->Named;
    for (const DeviceName &Name : settings().Devices) {
      Device *D = nullptr;
      if (Error Failed = openDevice(Name, D))
        Failure = Failure ? Failure : Failed;
      else if (!std::count(Opened.begin(), Opened.end(), D))
        Opened.push_back(D);
    }
  });
  return All->Named;
}

std::vector<Device *> openAccelerators() {
  std::scoped_lock Lock(All->Mutex);
  std::vector<Device *> Found;
  bool HasLocal = false;
  for (const Vendor &Each : All->Drivers) {
    Vendor *From;
    Device *D;
    if ((HasLocal && settings().Servers.empty()) ||
        discover(Each.Kind.Name, From))
      continue;
    auto Local =
        pick(*From, [](const DeviceInfo &I) { return I.IsGpu && !I.IsRemote; });
    if (!HasLocal && (HasLocal = Local && !openListed(*From, *Local, D)))
      Found.push_back(D);
    for (size_t I = 0; I < From->Listed.size(); ++I)
      if (From->Listed[I].Info.IsRemote && !openListed(*From, I, D))
        Found.push_back(D);
  }
  return Found;
}

Error listDevices(const std::string &Backend,
                  std::vector<ListedDevice> &Listed) {
  std::scoped_lock Lock(All->Mutex);
  Vendor *From;
  OFFLOAD_TRY(discover(Backend, From));
  Listed = From->Listed;
  return {};
}

std::vector<Device *> openDevices() {
  std::scoped_lock Lock(All->ListMutex);
  std::vector<Device *> List = {All->Host.get()};
  for (const auto &D : All->Devices)
    List.push_back(D.get());
  return List;
}

bool isAnyDriverOpen() { return All && All->HasOpenDriver; }

void drainDevices() {
  for (Device *D : openDevices()) {
    // CUDA frees a context's memory all at once, which is faster.
    if (D->info().Target != "ptx")
      D->emptyPool();
    (void)waitFor(*D);
  }
}

void closeDrivers(const Error &Why) {
  std::scoped_lock Lock(All->ListMutex);
  All->Closed = Why;
  for (const auto &D : All->Devices)
    (void)D->markLost(Why);
}

void abandonDrivers() {
  bool Inherited = All->HasLoadedDriver;
  std::vector<Backend> Backends;
  for (const Vendor &D : All->Drivers)
    Backends.push_back(D.Kind);
  reset(Backends, All->MakeHost);
  All->HasLoadedDriver = Inherited;
  if (Inherited)
    All->Closed = {Reason::AfterFork, "a driver that was loaded before fork "
                                      "does not work in the child"};
}

} // namespace offload::rt
