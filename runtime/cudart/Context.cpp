//===- Context.cpp - What the functions of CUDA's runtime API share -------===//

#include "cudart/Context.h"

#include "api/Process.h"
#include "report/Records.h"
#include "support/Clock.h"
#include "support/FloatMode.h"
#include "support/Trace.h"

#include <pthread.h>

namespace offload::rt::cudart {

Status &lastError() {
  static thread_local Status Last = cudaSuccess;
  return Last;
}

int &currentOrdinal() {
  static thread_local int Ordinal = 0;
  return Ordinal;
}

Resources &Resources::get() {
  static Resources &Instance = *new Resources;
  return Instance;
}

std::optional<Allocation> Resources::find(const void *At) {
  std::scoped_lock Lock(Mutex);
  auto After = Allocations.upper_bound(static_cast<const char *>(At));
  if (After == Allocations.begin())
    return std::nullopt;
  auto [Start, Found] = *std::prev(After);
  size_t Offset = addressOf(At) - addressOf(Start);
  if (Offset >= Found.Bytes)
    return std::nullopt;
  Found.Bytes -= Offset;
  return Found;
}

//===----------------------------------------------------------------------===//
// Devices
//===----------------------------------------------------------------------===//

static void complain(const Error &Why) {
  settings().Require ? die(Why) : diagnose(Why);
}

Status Gpu::open() {
  if (Opened)
    return cudaSuccess;
  Device *Found = nullptr;
  if (Error Failed = openDevice(Name, Found)) {
    if (Failed.reason() == Reason::ProcessExiting)
      return cudaErrorCudartUnloading;
    static std::once_flag Once;
    std::call_once(Once, complain, Failed);
    return cudaErrorDevicesUnavailable;
  }
  Opened = Found;
  return cudaSuccess;
}

namespace {

/// Gathers devices, and the reasons why there may be none.
struct Selection {
  std::vector<Gpu *> Gpus;
  std::string Problems;

  /// Adds the back end's devices that \p Accept takes. Returns whether it did.
  bool add(const DeviceName &Wanted,
           FunctionRef<bool(const DeviceInfo &)> Accept);
};

} // namespace

bool Selection::add(const DeviceName &Wanted,
                    FunctionRef<bool(const DeviceInfo &)> Accept) {
  auto Note = [&](const std::string &Name, const std::string &Why) {
    if (std::string Text = "; " + Name + ": " + Why;
        Problems.find(Text) == std::string::npos)
      Problems += Text;
  };
  std::vector<ListedDevice> Listed;
  if (Error Failed = listDevices(Wanted.Backend, Listed))
    Note(Wanted.Backend, Failed.message());
  else if (Wanted.Index.value_or(0) >= Listed.size())
    Note(Wanted.Backend,
         "the driver lists " + std::to_string(Listed.size()) + " devices");
  size_t Before = Gpus.size();
  for (unsigned I = 0; I < Listed.size(); ++I) {
    const DeviceInfo &Info = Listed[I].Info;
    if (Wanted.Index.value_or(I) != I || !Accept(Info))
      continue;
    if (!Listed[I].Unusable.empty())
      Note(Info.Name, Listed[I].Unusable);
    else
      Gpus.push_back((Info.Target == "ptx" ? makeNativeGpu : makePortableGpu)(
                         {Wanted.Backend, I}, Info)
                         .release());
  }
  return Gpus.size() > Before;
}

static std::vector<Gpu *> selectGpus() {
  auto Any = [](const DeviceInfo &) { return true; };
  auto IsRemote = [](const DeviceInfo &Info) { return Info.IsRemote; };
  auto IsGpu = [](const DeviceInfo &Info) { return Info.IsGpu; };
  auto IsOwnCpu = [](const DeviceInfo &Info) {
    return !Info.IsGpu && !Info.IsRemote;
  };
  const DeviceName Cuda = {"cuda", {}}, OpenCl = {"opencl", {}};
  Selection Chosen;
  auto AddBest = [&](const DeviceName &Name) {
    return Chosen.add(Name, IsRemote) || Chosen.add(Name, IsGpu) ||
           Chosen.add(Name, Any);
  };
  const Settings &S = settings();
  if (S.Choice == Settings::Policy::Automatic) {
    if (!Chosen.add(Cuda, Any) || !S.Servers.empty())
      AddBest(OpenCl);
  } else if (S.Choice == Settings::Policy::Off) {
    Chosen.add(OpenCl, IsOwnCpu);
  }
  // Host threads run no CUDA kernel, so `cpu` is the CPU's OpenCL driver.
  for (const DeviceName &Name : S.Devices)
    Name.Backend == "cpu" ? Chosen.add(OpenCl, IsOwnCpu) : AddBest(Name);
  if (Chosen.Gpus.empty())
    complain({Reason::NoDevice,
              "there is no device for CUDA kernels" + Chosen.Problems});
  return Chosen.Gpus;
}

static std::atomic<bool> IsInForkedChild;

Status listGpus(const std::vector<Gpu *> *&Result) {
  static const std::vector<Gpu *> &All = *[] {
    pthread_atfork(nullptr, nullptr, [] { IsInForkedChild = true; });
    return new std::vector<Gpu *>(selectGpus());
  }();
  Result = &All;
  return IsInForkedChild ? cudaErrorInitializationError
         : All.empty()   ? cudaErrorNoDevice
                         : cudaSuccess;
}

Status findGpu(int Ordinal, Gpu *&Result) {
  const std::vector<Gpu *> *All;
  OFFLOAD_CUDA_TRY(listGpus(All));
  if (size_t(Ordinal) >= All->size())
    return cudaErrorInvalidDevice;
  Result = (*All)[Ordinal];
  return cudaSuccess;
}

Status withGpu(FunctionRef<Status(Gpu &)> Body) {
  return withStream(nullptr, [&](Gpu &On, const Stream &) { return Body(On); });
}

Status withStream(cudaStream_t Handle,
                  FunctionRef<Status(Gpu &, const Stream &)> Body) {
  return apiCall([&] {
    Stream On = {};
    OFFLOAD_CUDA_TRY(findGpu(currentOrdinal(), On.Owner));
    if (Handle && Handle != cudaStreamLegacy && Handle != cudaStreamPerThread) {
      Resources &All = Resources::get();
      std::scoped_lock Lock(All.Mutex);
      if (!All.Streams.count(Handle))
        return cudaErrorInvalidResourceHandle;
      On = *Handle;
    }
    OFFLOAD_CUDA_TRY(On.Owner->activate());
    return Body(*On.Owner, On);
  });
}

//===----------------------------------------------------------------------===//
// The report
//===----------------------------------------------------------------------===//

namespace {

/// Copies belong to no kernel. A download counts for the last one that ran. An
/// upload counts for the next, or for the last if none follows.
struct Ledger {
  RegionRecord *Latest = nullptr;
  Meter Unclaimed; ///< Latest has this too, for now.

  static Ledger &get() {
    static Ledger &Instance = *new Ledger;
    return Instance;
  }
};

} // namespace

static thread_local bool HasLaunched;

static void account(const Meter &Spent) {
  std::scoped_lock Lock(Records::get().Mutex);
  Ledger &Books = Ledger::get();
  if (!std::exchange(HasLaunched, false) && !Spent.BytesFromDevice)
    Books.Unclaimed += Spent;
  if (Books.Latest)
    Books.Latest->Spent += Spent;
}

void accountLaunch(const Symbol &Kernel, Gpu &On, uint64_t Threads,
                   double Start, double KernelSeconds) {
  Place Where = Kernel.place();
  std::string_view Title = Kernel.Home->text(Kernel.Kernel->Title);
  trace("kernel",
        Where.File + ":" + std::to_string(Where.Line) + " (" +
            std::string(Title) + ")",
        On.Info.Name, Start, Threads);
  abi::Region Source = {};
  Source.File = Where.File.c_str();
  Source.Line = Where.Line;
  Source.Function = Title.data();
  RegionRecord &Entry = recordOf(Source);

  Meter Spent;
  Spent.Launches = 1;
  Spent.KernelSeconds = KernelSeconds;
  ++On.Opened.load()->Launches;
  std::scoped_lock Lock(Records::get().Mutex);
  Ledger &Books = Ledger::get();
  if (Books.Latest)
    Books.Latest->Spent = Books.Latest->Spent - Books.Unclaimed;
  Books.Latest = &Entry;
  HasLaunched = true;
  Entry.Spent += std::exchange(Books.Unclaimed, {});
  Entry.Spent += Spent;
  Entry.Seconds += now() - Start;
  Entry.MaxWorkItems = std::max(Entry.MaxWorkItems, Threads);
  ++Entry.Calls;
  UnitTally &Tally = Entry.Units[{Entry.Where, On.Info.Name}];
  Tally.Spent += Spent;
  Tally.Seconds += now() - Start;
  ++Tally.Runs;
}

Status apiCall(FunctionRef<Status()> Body) {
  RuntimeFloatScope Floats;
  ensureStarted();
  bool IsObserved = settings().isObserved();
  Meter Before = IsObserved ? threadMeter() : Meter();
  Status Outcome = Body();
  if (IsObserved)
    account(threadMeter() - Before);
  if (Outcome && Outcome != cudaErrorNotReady)
    lastError() = Outcome;
  return Outcome;
}

} // namespace offload::rt::cudart
