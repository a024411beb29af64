//===- Device.h - What a back end provides --------------------------------===//
//
// A Device allocates memory, copies, loads images and launches their functions.
// It knows nothing of units or of how their kernels work together.
//
// Kernels, fills and copies within a device go to its main queue, which runs
// them in order and which all threads share. A device may also have a queue for
// uploads and one for downloads. A copy that names an event
// (Location::IdleAfter) goes there, and overlaps the commands that follow the
// event:
//
//   uploads     U1 U2 U3
//   main           K1 K2 K3     K2 waits for U2, as for every earlier upload
//   downloads         D1 D2 D3  D1 waits only for the event recorded after K1
//
// Every function here is thread-safe. Calls that read host memory are done with
// it when they return, and calls that write it wait until they have.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_DEVICE_DEVICE_H
#define OFFLOAD_RUNTIME_DEVICE_DEVICE_H

#include "abi/Image.h"
#include "support/Arithmetic.h"
#include "support/Error.h"
#include "support/FunctionRef.h"

#include <array>
#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

namespace offload::rt {

using abi::Word;
class Device;

/// The upper limit of DeviceInfo::Threads.
constexpr uint64_t MostBusyThreads = uint64_t(1) << 18;

struct DeviceInfo {
  std::string Name;   ///< As in OFFLOAD_DEVICE.
  std::string Model;  ///< Keys the history.
  std::string Server; ///< "host:port", if IsRemote.
  /// The abi::Image::Target that it loads. Empty for host threads, which call
  /// functions of the program itself.
  std::string_view Target;
  bool IsGpu = false;
  bool IsRemote = false;
  /// An NVIDIA GPU that loads SPIR-V, which only PoCL's CUDA driver does.
  bool IsPoclCuda = false;
  bool InPlace = false; ///< Kernels can reach host memory.
  bool HasCopyQueues = false;
  bool HasAddresses = false; ///< An offset can be added to a buffer's Memory.
  /// A launch that takes longer is killed, with all data. Zero for no limit.
  double WatchdogSeconds = 0;
  bool HasDoubles = true;
  bool HasAtomics64 = true;
  /// Single precision has denormals, and correctly rounded division.
  bool HasIeeeFloats = true;
  uint64_t Memory = UINT64_MAX;
  uint64_t LargestBuffer = UINT64_MAX;
  unsigned ComputeUnits = 1;
  /// How many threads keep it busy.
  uint64_t Threads = 1;
  std::array<uint64_t, 3> MaxGroups = {1, 1, 1};
  std::array<uint64_t, 3> MaxGroupSide = {1, 1, 1};
  /// The most that Grid::SharedBytes may be.
  uint64_t MaxSharedBytes = 0;
  /// A round trip, and the rate of a copy. Measured for a remote device.
  double LinkSeconds = 10e-6;
  double LinkBytesPerSecond = 15e9;

  bool isHost() const { return Target.empty(); }
};

/// Something to launch: a function of a loaded image, or of the program.
struct Function {
  void *Handle = nullptr;
  abi::HostEntry Host = nullptr;
  unsigned MaxGroup = 1;
};

/// An image that a device has loaded, or has failed to.
struct LoadedImage {
  Error Status;
  std::vector<Function> Functions;
};

/// The kernels that every back end brings. Both stride over a grid of any size.
enum class Builtin {
  /// (New, Old, Mask, First, Count): bit J of Mask[I] becomes whether byte J of
  /// word First + I differs between New and Old.
  Compare,
  /// (To, From, Mask, Offset, Count): To[Offset + I] = From[I] wherever bit I
  /// of Mask is set.
  Blend,
};

/// A buffer is passed as its Memory.
using Arguments = std::vector<Word>;

/// A size on each of three axes.
using Extents = std::array<uint64_t, 3>;

inline uint64_t itemsOf(const Extents &Sizes) {
  return saturatingMultiply(saturatingMultiply(Sizes[0], Sizes[1]), Sizes[2]);
}

/// The shape of a launch.
struct Grid {
  Extents Groups = {1, 1, 1};    ///< On host threads: the parts.
  Extents Group = {1, 1, 1};     ///< The threads of one work-group.
  unsigned Workers = UINT32_MAX; ///< The host threads that are worth waking.
  /// It takes little longer to run than to queue, and any grid with at least as
  /// many threads on each axis would do the same.
  bool CanBatch = false;
  bool IsGroupFixed = false; ///< Even then, Group must stay as it is.
  /// If not zero, the kernel has one more parameter than it has Arguments,
  /// which points to that much shared memory.
  uint64_t SharedBytes = 0;
};

/// A point in a device's main queue. A default event stands for the queue's
/// end, wherever that is when the event is used, which is always safe.
struct Event {
  std::shared_ptr<void> Handle; ///< The back end's, if it has events.
  bool IsStart = false;         ///< It comes before every command.
  double HostSeconds = 0; ///< When it was reached, if the host had to time it.

  static Event start() { return {nullptr, true}; }
  bool isEnd() const { return !Handle && !IsStart; }
};

/// A position in device memory.
struct Location {
  Word Memory = 0;
  uint64_t Offset = 0;
  /// No command after this conflicts with a copy to or from the host.
  Event IdleAfter = {};

  Location operator+(uint64_t Bytes) const {
    return {Memory, Offset + Bytes, IdleAfter};
  }
};

/// Device memory, which goes back to its pool when this dies. Queued commands
/// may still be using it then.
class Buffer {
public:
  Buffer() = default;
  Buffer(Buffer &&Other) noexcept { *this = std::move(Other); }
  Buffer &operator=(Buffer &&Other) noexcept {
    std::swap(Owner, Other.Owner);
    std::swap(Memory, Other.Memory);
    std::swap(Size, Other.Size);
    std::swap(LastUse, Other.LastUse);
    return *this;
  }
  ~Buffer();

  explicit operator bool() const { return Owner; }
  Word memory() const { return Memory; }
  Location at(uint64_t Offset = 0) const { return {Memory, Offset}; }

  /// No later command uses it. That passes to the memory's next owner.
  Event LastUse;

private:
  friend class Device;
  Device *Owner = nullptr;
  Word Memory = 0;
  uint64_t Size = 0;
};

/// Fills or reads bytes [At, At + Size) of a copy, which are at Piece. It may
/// be called from several threads at once, for different pieces.
using PieceFunction =
    FunctionRef<void(char *Piece, uint64_t At, uint64_t Size)>;

/// A copy to the host that may go on while its caller uploads.
struct Download {
  Location From;
  uint64_t Bytes = 0;
  /// Where all of it goes. If that is null, Read gets it piece by piece.
  char *To = nullptr;
  std::function<void(char *Piece, uint64_t At, uint64_t Size)> Read;
};

class Device {
public:
  explicit Device(DeviceInfo Info) : Info(std::move(Info)) {}
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const DeviceInfo &info() const { return Info; }

  /// Once lost, a device's memory and queued work count for nothing.
  bool isLost() const { return Lost; }
  Error whyLost() const;
  /// Returns \p Why.
  Error markLost(Error Why);

  /// At least \p Bytes, aligned to 256 and with a multiple of that. \p
  /// IdleAfter, if given, receives the last use by the memory's earlier owners.
  Error allocate(uint64_t Bytes, Buffer &Result, Event *IdleAfter = nullptr);
  /// Its memory, or OFFLOAD_MEMORY_LIMIT if that is less.
  uint64_t capacity() const;
  uint64_t bytesInUse() const;
  uint64_t peakBytes() const;
  /// Gives pooled memory back to the driver.
  void emptyPool();

  /// Compiles \p Image and looks up \p Names in it, once for each \p Key. A
  /// null name gives an empty Function.
  const LoadedImage &load(uint64_t Key, std::string_view Image,
                          const std::vector<const char *> &Names);

  virtual Error upload(Location To, const void *From, uint64_t Bytes) = 0;
  virtual Error download(void *To, Location From, uint64_t Bytes) = 0;
  /// The same through the device's staging memory.
  virtual Error uploadPieces(Location To, uint64_t Bytes, PieceFunction Fill);
  virtual Error downloadPieces(Location From, uint64_t Bytes,
                               PieceFunction Read);
  /// Lets later uploads advance \p Job, which must then live until complete has
  /// been called with it.
  virtual void start(const Download &) {}
  /// Waits for \p Job, or does all of it if it is not under way.
  virtual Error complete(const Download &Job);
  /// The two sides must not overlap.
  virtual Error copy(Location To, Location From, uint64_t Bytes) = 0;
  /// Offset and size are multiples of eight, unless the bytes of \p Pattern
  /// are all equal.
  virtual Error fill(Location To, uint64_t Bytes, Word Pattern) = 0;
  virtual Error builtin(Builtin Which, Function &Result) = 0;
  virtual Error launch(const Function &Entry, const Grid &Shape,
                       const Arguments &Values) = 0;
  /// Marks the present end of the main queue. A device without events waits for
  /// it instead, if \p IsTimed.
  virtual Error record(Event &Result, bool IsTimed);
  /// Waits for \p To. Both must be timed.
  virtual Error secondsBetween(const Event &From, const Event &To,
                               double &Seconds);
  /// Lets queued commands start, without waiting for them. In a long run of
  /// launches that can be batched, the last few may be held back for longer.
  virtual Error submit() { return {}; }
  virtual Error finish() = 0;
  /// A running total, where the driver has one.
  virtual std::optional<double> joules() { return std::nullopt; }

  std::atomic<uint64_t> BytesUploaded = 0, BytesDownloaded = 0, Launches = 0;

protected:
  virtual Error allocateMemory(uint64_t Bytes, Word &Memory) = 0;
  virtual void freeMemory(Word Memory) = 0;
  /// A NUL follows \p Image.
  virtual Error buildModule(std::string_view Image, void *&Module) = 0;
  virtual Error findFunction(void *Module, const char *Name,
                             Function &Result) = 0;

private:
  friend class Buffer;
  void recycle(Word Memory, uint64_t Size, Event LastUse);
  void shrinkPool(uint64_t Target);
  Error build(std::string_view Image, const std::vector<const char *> &Names,
              std::vector<Function> &Functions);

  const DeviceInfo Info;
  std::atomic<bool> Lost = false;
  mutable std::mutex LossMutex;
  Error LossReason;
  mutable std::mutex Mutex;
  std::multimap<uint64_t, Location> Pool; ///< By size.
  uint64_t Pooled = 0, InUse = 0, Peak = 0;
  std::mutex BuildMutex;
  std::map<uint64_t, LoadedImage> Images;
};

/// A command that was refused has had no effect, so it gets a second chance.
template <typename Command> Error withRetry(Device &On, Command Issue) {
  if (On.isLost())
    return On.whyLost();
  Error Failed = Issue();
  return Failed && !On.isLost() ? Issue() : Failed;
}

inline Error waitFor(Device &On) {
  return withRetry(On, [&] { return On.finish(); });
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_DEVICE_DEVICE_H
