//===- PortableGpu.cpp - CUDA's runtime API on an OpenCL device -----------===//
//
// Every stream is the device's one queue. Running all commands in the order of
// their calls is one of the orders that CUDA allows.
//
// Managed memory, and pinned memory that kernels reach, lives on the host.
// While there is any, each launch copies it to the device, waits, and copies it
// back.
//
//===----------------------------------------------------------------------===//

#include "cudart/Arena.h"
#include "cudart/Attributes.h"
#include "cudart/Console.h"
#include "cudart/Gpu.h"
#include "device/Meter.h"
#include "support/Clock.h"
#include "support/RangeSet.h"
#include "support/Text.h"

#include <cstring>
#include <set>
#include <unistd.h>

namespace offload::rt::cudart {

namespace {

class PortableGpu final : public Gpu {
public:
  using Gpu::Gpu;

  Status attribute(cudaDeviceAttr Which, int &Value) override {
    Value = int(attributeOf(Info, Which));
    return cudaSuccess;
  }
  Status activate() override;
  void reset() override;
  Status limit(cudaLimit Which, size_t &Value, bool Sets) override;

  Status allocate(MemoryKind Kind, size_t Bytes, void *&Result) override;
  Status release(MemoryKind Kind, void *At) override;
  Status freeBytes(size_t &Result) override {
    std::scoped_lock Lock(Mutex);
    Result = Memory->freeBytes();
    return cudaSuccess;
  }
  Status mapHost(void *Host, void *&Result) override {
    std::scoped_lock Lock(Mutex);
    Result = Host;
    return mirror(rt::addressOf(Host)) ? cudaSuccess : cudaErrorNotSupported;
  }
  bool holds(MemoryKind Kind) const override {
    return Kind == MemoryKind::Device || Kind == MemoryKind::Variable;
  }
  Status copy(Side To, Side From, Rows Shape, const Stream &) override;
  Status fill(Side To, unsigned char Value, Rows Shape,
              const Stream &) override;

  Status addressOf(const Symbol &Variable, void *&Result) override {
    return run([&] {
      Word Data;
      OFFLOAD_TRY(placeData(*Variable.Home, Data));
      Result = pointerTo(Data + Variable.Variable->Offset);
      return Error();
    });
  }
  Status describe(const Symbol &Kernel, cudaFuncAttributes &Result) override;
  Status allowSharedBytes(const Symbol &Kernel, int Bytes) override;
  Status residentBlocks(const Symbol &, int Threads, size_t SharedBytes,
                        int &Result) override {
    bool Fits =
        uint64_t(Threads) <= attributeOf(Info, cudaDevAttrMaxThreadsPerBlock) &&
        SharedBytes <= mostSharedBytes();
    Result =
        Fits ? int(std::min(
                   attributeOf(Info, cudaDevAttrMaxThreadsPerMultiProcessor) /
                       Threads,
                   attributeOf(Info, cudaDevAttrMaxBlocksPerMultiprocessor)))
             : 0;
    return cudaSuccess;
  }
  Status launch(const Symbol &Kernel, const LaunchShape &Shape,
                void **Arguments, const Stream &) override;

  Status create(Stream &, unsigned, int) override { return cudaSuccess; }
  Status destroy(Stream &) override { return cudaSuccess; }
  Status wait(const Stream *, bool) override {
    return run([&] { return settle(); });
  }
  Status callHost(const Stream &, cudaHostFn_t Function, void *Data) override {
    OFFLOAD_CUDA_TRY(wait(nullptr, false));
    Function(Data);
    return cudaSuccess;
  }

  Status create(Marker &) override { return cudaSuccess; }
  Status destroy(Marker &) override { return cudaSuccess; }
  Status record(Marker &Event, const Stream &) override {
    if (Event.IsTimed)
      OFFLOAD_CUDA_TRY(wait(nullptr, false));
    Event.Seconds = now();
    return cudaSuccess;
  }
  Status wait(const Marker &, bool) override { return wait(nullptr, false); }
  Status holdBack(const Stream &, const Marker &) override {
    return cudaSuccess;
  }
  Status elapsed(const Marker &From, const Marker &To,
                 float &Milliseconds) override {
    Milliseconds = float(1e3 * (To.Seconds - From.Seconds));
    return cudaSuccess;
  }

private:
  struct KernelState {
    Function Entry;
    std::optional<uint64_t> MostDynamicBytes;
    std::set<Extents> Blocks; ///< Those with which it has been launched.
  };

  /// Runs Body under the lock, unless a kernel has failed.
  Status run(FunctionRef<Error()> Body);
  Device &device() { return *Opened; }
  uint64_t mostSharedBytes() const {
    return attributeOf(Info, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  }
  uint64_t mostDynamicBytes(const Symbol &Kernel);
  bool hasNativeWarps(const image::Kernel &K) const {
    return Info.IsPoclCuda && K.NvidiaSpirv.Size;
  }

  [[noreturn]] void refuse(const Symbol &Kernel, const std::string &Why) const {
    Place Where = Kernel.place();
    die({Reason::UnsupportedDevice,
         Info.Name + " cannot run this kernel: " + Why},
        &Where);
  }

  bool mirror(Word Address);
  Error upload(Word To, const void *From, uint64_t Bytes) {
    return rt::upload(device(), Memory->at(To), From, Bytes);
  }
  Error download(void *To, Word From, uint64_t Bytes) {
    return rt::download(device(), To, Memory->at(From), Bytes);
  }
  Error transfer(Side OnDevice, Side OnHost, Rows Shape, bool IsUpload);
  Error placeData(const Module &Home, Word &Address);
  const Function &entryOf(const Symbol &Kernel);
  Arguments packArguments(const Symbol &Kernel, void **Given);
  Error issue(const Symbol &Kernel, const Grid &Shape, const Arguments &Values);
  Error settle();
  void flushAtExit();
  Error drainConsole();
  std::string readString(Word Address);

  const pid_t Process = getpid();
  std::mutex Mutex;
  std::optional<Arena> Memory;
  Status Failure = cudaSuccess;
  bool IsBusy = false, MayHaveOutput = false;
  std::map<const Module *, Word> Data;
  std::map<const Symbol *, KernelState> Kernels;
  std::map<Word, uint64_t> Mirrored; ///< Sizes, by address.
  std::map<Word, uint64_t>
      OutOfReach; ///< Pinned memory that cannot be mirrored.
  std::map<cudaLimit, size_t> Limits;
};

} // namespace

Status PortableGpu::run(FunctionRef<Error()> Body) {
  std::scoped_lock Lock(Mutex);
  Error Failed = Failure ? Error() : Body();
  if (!Failed || Failure)
    return Failure;
  if (Failed.reason() == Reason::OutOfMemory)
    return cudaErrorMemoryAllocation;
  if (Failed.reason() == Reason::ProcessExiting)
    return cudaErrorCudartUnloading;
  // Few programs test every call, and the rest would go on with stale results.
  die({Failed.reason(), Info.Name + " failed: " + Failed.message()});
}

Status PortableGpu::activate() {
  if (std::scoped_lock Lock(Mutex); Memory)
    return cudaSuccess;
  OFFLOAD_CUDA_TRY(open());
  return run([&] {
    if (Memory)
      return Error();
    Word Console;
    Error Failed =
        Memory.emplace(device()).allocate(image::ConsoleBytes, false, Console);
    if (!Failed)
      return device().fill(Memory->at(Console), sizeof(image::Console), 0);
    Memory.reset();
    return Failed;
  });
}

void PortableGpu::reset() {
  std::scoped_lock Lock(Mutex);
  Failure = cudaSuccess;
  for (auto [Home, Address] : std::exchange(Data, {}))
    Memory->release(Address);
}

/// No limit has an effect here, but a program may read back what it has set.
Status PortableGpu::limit(cudaLimit Which, size_t &Value, bool Sets) {
  std::scoped_lock Lock(Mutex);
  if (Sets)
    Limits[Which] = Value;
  Value =
      Which == cudaLimitPrintfFifoSize ? image::ConsoleBytes : Limits[Which];
  return cudaSuccess;
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

/// Makes the block that holds \p Address follow the host's copy, if it has one.
bool PortableGpu::mirror(Word Address) {
  const auto *Found = Memory->find(Address);
  if (!Found || !Found->second.IsOnHost)
    return false;
  Mirrored[Found->first] = Found->second.Bytes;
  return true;
}

Status PortableGpu::allocate(MemoryKind Kind, size_t Bytes, void *&Result) {
  if (Kind == MemoryKind::Managed && Info.IsRemote)
    return cudaErrorNotSupported;
  return run([&]() -> Error {
    // Pinned memory is only in the arena for kernels to reach, which a GPU's
    // memory is too scarce for.
    bool IsPlain = Kind == MemoryKind::Pinned && (Info.IsRemote || Info.IsGpu);
    if (IsPlain && posix_memalign(&Result, 4 * KiB, Bytes))
      return {Reason::OutOfMemory, ""};
    if (IsPlain || Kind == MemoryKind::Registered) {
      OutOfReach[rt::addressOf(Result)] = Bytes;
      return {};
    }
    Word Address;
    OFFLOAD_TRY(Memory->allocate(Bytes, Kind != MemoryKind::Device, Address));
    if (Kind == MemoryKind::Managed)
      mirror(Address);
    Result = pointerTo(Address);
    return {};
  });
}

// The queue is in order, so the memory's next owner cannot disturb its last.
Status PortableGpu::release(MemoryKind Kind, void *At) {
  std::scoped_lock Lock(Mutex);
  Mirrored.erase(rt::addressOf(At));
  if (!OutOfReach.erase(rt::addressOf(At)))
    Memory->release(rt::addressOf(At));
  else if (Kind == MemoryKind::Pinned)
    std::free(At);
  return Failure;
}

/// Rows that lie close together move as one range, with the gaps between them.
Error PortableGpu::transfer(Side OnDevice, Side OnHost, Rows Shape,
                            bool IsUpload) {
  constexpr uint64_t WorthOneCopy = 64 * KiB;
  Word First = rt::addressOf(OnDevice.At);
  if (Shape.Height <= 2 || OnDevice.Pitch - Shape.Width > WorthOneCopy) {
    for (size_t Y = 0; Y < Shape.Height; ++Y) {
      Word Row = First + Y * OnDevice.Pitch;
      char *Host = OnHost.At + Y * OnHost.Pitch;
      OFFLOAD_TRY(IsUpload ? upload(Row, Host, Shape.Width)
                           : download(Host, Row, Shape.Width));
    }
    return {};
  }
  std::vector<char> Hull((Shape.Height - 1) * OnDevice.Pitch + Shape.Width);
  if (!IsUpload)
    OFFLOAD_TRY(download(Hull.data(), First, Hull.size()));
  else if (OnDevice.Pitch != Shape.Width) // The gaps keep their bytes.
    OFFLOAD_TRY(device().download(Hull.data(), Memory->at(First), Hull.size()));
  for (size_t Y = 0; Y < Shape.Height; ++Y) {
    char *Row = &Hull[Y * OnDevice.Pitch], *Host = OnHost.At + Y * OnHost.Pitch;
    std::memcpy(IsUpload ? Row : Host, IsUpload ? Host : Row, Shape.Width);
  }
  return IsUpload ? upload(First, Hull.data(), Hull.size()) : Error();
}

Status PortableGpu::copy(Side To, Side From, Rows Shape, const Stream &) {
  return run([&]() -> Error {
    IsBusy = true;
    if (!From.IsOnDevice)
      return transfer(To, From, Shape, /*IsUpload=*/true);
    if (!To.IsOnDevice) {
      OFFLOAD_TRY(transfer(From, To, Shape, /*IsUpload=*/false));
      IsBusy = false;
      return drainConsole();
    }
    for (size_t Y = 0; Y < Shape.Height; ++Y) {
      Word Target = rt::addressOf(To.At) + Y * To.Pitch;
      Word Source = rt::addressOf(From.At) + Y * From.Pitch;
      if (Target - Source >= Shape.Width && Source - Target >= Shape.Width) {
        OFFLOAD_TRY(
            device().copy(Memory->at(Target), Memory->at(Source), Shape.Width));
        continue;
      }
      // OpenCL refuses ranges that overlap.
      std::vector<char> Row(Shape.Width);
      OFFLOAD_TRY(download(Row.data(), Source, Row.size()));
      OFFLOAD_TRY(upload(Target, Row.data(), Row.size()));
    }
    return {};
  });
}

Status PortableGpu::fill(Side To, unsigned char Value, Rows Shape,
                         const Stream &) {
  return run([&] {
    IsBusy = true;
    for (size_t Y = 0; Y < Shape.Height; ++Y)
      OFFLOAD_TRY(device().fill(Memory->at(rt::addressOf(To.At) + Y * To.Pitch),
                                Shape.Width, Value * Word(0x0101010101010101)));
    return Error();
  });
}

//===----------------------------------------------------------------------===//
// Kernels
//===----------------------------------------------------------------------===//

Error PortableGpu::placeData(const Module &Home, Word &Address) {
  if (auto Found = Data.find(&Home); Found != Data.end()) {
    Address = Found->second;
    return {};
  }
  const image::Bundle &Bundle = Home.Bundle;
  if (Bundle.Variables.Size && !Bundle.DataBytes)
    return {Reason::NoImage,
            "this program's kernels were compiled without SPIR-V"};
  OFFLOAD_TRY(Memory->allocate(Bundle.DataBytes, false, Address));
  Data[&Home] = Address;
  std::string Initial(Home.text(Bundle.Data));
  for (Word At : Home.items<Word>(Bundle.Relocations)) {
    Word Pointer;
    std::memcpy(&Pointer, &Initial[At], sizeof Pointer);
    Pointer += Address;
    std::memcpy(&Initial[At], &Pointer, sizeof Pointer);
  }
  if (Bundle.DataBytes > Initial.size())
    OFFLOAD_TRY(
        device().fill(Memory->at(Address), alignUp(Bundle.DataBytes, 8), 0));
  return Initial.empty() ? Error()
                         : upload(Address, Initial.data(), Initial.size());
}

/// Ends the program if the device cannot run the kernel.
const Function &PortableGpu::entryOf(const Symbol &Kernel) {
  Function &Entry = Kernels[&Kernel].Entry;
  if (Entry.Handle)
    return Entry;
  const Module &Home = *Kernel.Home;
  if (Kernel.Kernel->Refusal.Size)
    die({Reason::UnsupportedDevice,
         std::string(Home.text(Kernel.Kernel->Refusal))});
  if (!Kernel.Kernel->Spirv.Size)
    die({Reason::NoImage,
         "this program's kernels were compiled without SPIR-V"});
  std::string_view Name = Home.text(Kernel.Kernel->Entry);
  const LoadedImage &Loaded = device().load(
      Hasher().add(Home.Key).add(Name).value(),
      Home.text(hasNativeWarps(*Kernel.Kernel) ? Kernel.Kernel->NvidiaSpirv
                                               : Kernel.Kernel->Spirv),
      {Name.data()});
  if (Loaded.Status)
    refuse(Kernel, Loaded.Status.message());
  return Entry = Loaded.Functions[0];
}

uint64_t PortableGpu::mostDynamicBytes(const Symbol &Kernel) {
  uint64_t Usual = attributeOf(Info, cudaDevAttrMaxSharedMemoryPerBlock);
  return Kernels[&Kernel].MostDynamicBytes.value_or(
      Usual - std::min(Usual, Kernel.Kernel->SharedBytes));
}

Status PortableGpu::describe(const Symbol &Kernel, cudaFuncAttributes &Result) {
  std::scoped_lock Lock(Mutex);
  const image::Kernel &K = *Kernel.Kernel;
  Result.maxThreadsPerBlock = int(std::min<uint64_t>(
      entryOf(Kernel).MaxGroup,
      K.MaxThreads ? K.MaxThreads
                   : attributeOf(Info, cudaDevAttrMaxThreadsPerBlock)));
  Result.sharedSizeBytes = K.SharedBytes;
  Result.localSizeBytes = K.PrivateBytes;
  Result.maxDynamicSharedSizeBytes = int(mostDynamicBytes(Kernel));
  return cudaSuccess;
}

Status PortableGpu::allowSharedBytes(const Symbol &Kernel, int Bytes) {
  std::scoped_lock Lock(Mutex);
  if (Kernel.Kernel->SharedBytes + Bytes > mostSharedBytes())
    return cudaErrorInvalidValue;
  Kernels[&Kernel].MostDynamicBytes = Bytes;
  return cudaSuccess;
}

/// The words of the kernel's own parameters.
Arguments PortableGpu::packArguments(const Symbol &Kernel, void **Given) {
  Arguments Values;
  for (Word Bytes : Kernel.Home->items<Word>(Kernel.Kernel->Parameters)) {
    size_t At = Values.size();
    Values.resize(At + divideUp(Bytes, sizeof(Word)));
    std::memcpy(Values.data() + At, *Given++, Bytes);
    // CUDA lets a kernel take any pinned memory, without mapping it first.
    if (Bytes != sizeof(Word) || mirror(Values[At]))
      continue;
    auto After = OutOfReach.upper_bound(Values[At]);
    if (After != OutOfReach.begin() &&
        Values[At] - std::prev(After)->first < std::prev(After)->second)
      refuse(Kernel, "kernels cannot reach this host memory");
  }
  return Values;
}

Error PortableGpu::issue(const Symbol &Kernel, const Grid &Shape,
                         const Arguments &Values) {
  for (auto [Address, Bytes] : Mirrored)
    OFFLOAD_TRY(upload(Address, pointerTo(Address), Bytes));
  // A local driver compiles a kernel for each size of block as it launches it.
  // That must be over before the program can exit, and brings exit handlers.
  KernelState &State = Kernels[&Kernel];
  bool IsNew = State.Blocks.insert(Shape.Group).second;
  std::optional<SignalKeeper> Handlers;
  if (IsNew)
    Handlers.emplace();
  OFFLOAD_TRY(device().launch(State.Entry, Shape, Values));
  IsBusy = true;
  MayHaveOutput |= bool(Kernel.Kernel->Flags & image::KernelReports);
  for (auto [Address, Bytes] : Mirrored)
    OFFLOAD_TRY(download(pointerTo(Address), Address, Bytes));
  OFFLOAD_TRY(IsNew && !Info.IsRemote ? waitFor(device()) : device().submit());
  if (IsNew) {
    renewDriverExitHook();
    flushAtExit();
  }
  return {};
}

Status PortableGpu::launch(const Symbol &Kernel, const LaunchShape &Shape,
                           void **Given, const Stream &) {
  Status Refused = cudaSuccess;
  Status Outcome = run([&]() -> Error {
    const image::Kernel &K = *Kernel.Kernel;
    if (device().isLost())
      return device().whyLost();
    Grid Launched;
    Launched.Groups = {Shape.Grid.x, Shape.Grid.y, Shape.Grid.z};
    Launched.Group = {Shape.Block.x, Shape.Block.y, Shape.Block.z};
    uint64_t Threads = itemsOf(Launched.Group);
    uint64_t Tables = alignUp(K.SharedBytes + Shape.SharedBytes, 16);
    Launched.SharedBytes = std::max<uint64_t>(Tables, 16);
    if (K.Flags & image::KernelIsScheduled && !hasNativeWarps(K))
      Launched.SharedBytes +=
          image::SchedulerBytes + Threads * image::SchedulerBytesPerThread;
    if (Shape.SharedBytes > mostDynamicBytes(Kernel))
      Refused = cudaErrorInvalidValue;
    else if (Threads > entryOf(Kernel).MaxGroup ||
             Launched.SharedBytes > Info.MaxSharedBytes)
      refuse(Kernel, format("a block of %lu threads with %lu bytes of shared "
                            "memory is too large",
                            Threads, Launched.SharedBytes));
    if (Refused)
      return {};

    Word DataAddress, Spilled = 0;
    OFFLOAD_TRY(placeData(*Kernel.Home, DataAddress));
    Arguments Own = packArguments(Kernel, Given);
    if (Own.size() > image::MostDirectWords) {
      OFFLOAD_TRY(Memory->allocate(Own.size() * sizeof(Word), false, Spilled));
      OFFLOAD_TRY(upload(Spilled, Own.data(), Own.size() * sizeof(Word)));
      // Whatever gets this memory next comes later in the queue.
      Memory->release(Spilled);
      Own = {Spilled};
    }
    Own.insert(Own.begin(),
               {Memory->memory(), Memory->base(), DataAddress, Tables});
    return issue(Kernel, Launched, Own);
  });
  return Outcome ? Outcome : Refused;
}

//===----------------------------------------------------------------------===//
// Output
//===----------------------------------------------------------------------===//

Error PortableGpu::settle() {
  if (std::exchange(IsBusy, false))
    OFFLOAD_TRY(waitFor(device()));
  return drainConsole();
}

/// Prints what kernels have printed if the program ends without waiting.
/// Handlers run in reverse order, so this comes before the drivers' own.
void PortableGpu::flushAtExit() {
  on_exit(
      [](int, void *Self) {
        auto &Own = *static_cast<PortableGpu *>(Self);
        if (std::unique_lock Lock(Own.Mutex, std::try_to_lock);
            Lock && getpid() == Own.Process)
          (void)Own.drainConsole();
      },
      this);
}

std::string PortableGpu::readString(Word Address) {
  const auto *Found = Memory->find(Address);
  if (!Found)
    return Address ? "(not in global memory)" : "(null)";
  std::string Text;
  for (Word End = Found->first + Found->second.Bytes; Address < End;) {
    std::string Piece(std::min(End - Address, KiB), '\0');
    if (device().download(Piece.data(), Memory->at(Address), Piece.size()))
      break;
    Text += Piece.c_str();
    Address =
        Piece.find('\0') == std::string::npos ? Address + Piece.size() : End;
  }
  return Text;
}

Error PortableGpu::drainConsole() {
  if (!std::exchange(MayHaveOutput, false))
    return {};
  image::Console Head;
  Location At = Memory->at(Memory->base());
  OFFLOAD_TRY(device().download(&Head, At, sizeof Head));
  Failure = Status(Head.Failure);
  std::string Messages(std::min(Head.Used, image::ConsoleBytes - sizeof Head),
                       '\0');
  if (!Messages.empty())
    OFFLOAD_TRY(
        device().download(Messages.data(), At + sizeof Head, Messages.size()));
  std::map<Word, std::string> Strings;
  printMessages(Messages, [&](uint64_t Address) {
    auto [It, IsNew] = Strings.try_emplace(Address);
    return IsNew ? It->second = readString(Address) : It->second;
  });
  if (Head.Used > Messages.size())
    diagnose({Reason::OutOfMemory, "kernels printed more than the buffer holds "
                                   "between two waits, and the "
                                   "rest is lost"});
  return Head.Used || Failure ? device().fill(At, sizeof Head, 0) : Error();
}

std::unique_ptr<Gpu> makePortableGpu(const DeviceName &Name,
                                     const DeviceInfo &Info) {
  return std::make_unique<PortableGpu>(Name, Info);
}

} // namespace offload::rt::cudart
