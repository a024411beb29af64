//===- EarlyStart.cpp - Starting the GPU's driver with the program --------===//

#include "api/EarlyStart.h"

#include "backends/cuda/Discovery.h"
#include "policy/Accelerators.h"
#include "support/Library.h"
#include "support/Text.h"
#include "support/Thread.h"
#include "tuning/History.h"

#include <sys/stat.h>
#include <unistd.h>

namespace offload::rt {

namespace {
struct ProgramStart {
  Settings With = Settings::fromEnvironment();
  uint64_t Environment = 0;
  std::optional<HistoryKey> Key;
  /// The ordinal of the GPU that the last run used.
  std::optional<unsigned> Ordinal;
  std::atomic<bool> HasForkedFirst = false;

  std::mutex Mutex;
  std::optional<pthread_t> Thread;
};
} // namespace

/// Null where nothing is started or remembered.
static ProgramStart *ThisRun;
static thread_local bool IsWarmingUp;

static uint64_t hashOfEnvironment() {
  Hasher Hash;
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    Hash.add(*Entry);
  return Hash.value();
}

/// Another build may behave otherwise, and another rank takes another GPU.
static std::optional<HistoryKey> keyOfProgram(unsigned Rank) {
  struct stat File;
  if (stat("/proc/self/exe", &File))
    return std::nullopt;
  Hasher Hash;
  Hash.add(File.st_ino).add(File.st_size).add(File.st_mtim.tv_sec);
  return HistoryKey{Hash.add(File.st_mtim.tv_nsec).add(Rank).value(), "cuda", 0,
                    "gpu-used"};
}

static bool mayUseCuda(const Settings &S) {
  return S.Choice == Settings::Policy::Automatic ||
         std::any_of(S.Devices.begin(), S.Devices.end(),
                     [](const DeviceName &D) { return D.Backend == "cuda"; });
}

static void awaitWarmUp() {
  std::scoped_lock Lock(ThisRun->Mutex);
  if (auto Thread = std::exchange(ThisRun->Thread, std::nullopt))
    pthread_join(*Thread, nullptr);
}

static void beforeAnyFork() {
  // The driver itself may fork as it starts.
  if (IsWarmingUp)
    return;
  awaitWarmUp();
  if (!isAnyDriverOpen())
    ThisRun->HasForkedFirst = true;
}

void startDriverEarly() {
  // MemorySanitizer takes what uninstrumented code writes for uninitialised.
  if (isStaticProgram() || hasSymbol("__msan_init"))
    return;
  ThisRun = new ProgramStart;
  const Settings &S = ThisRun->With;
  if (!mayUseCuda(S) || !(ThisRun->Key = keyOfProgram(S.LocalRank)))
    return;
  ThisRun->Environment = hashOfEnvironment();
  pthread_atfork(beforeAnyFork, nullptr, nullptr);
  std::optional<Measurement> Used = recallFrom(S.CacheDir, *ThisRun->Key);
  if (!Used)
    return;
  ThisRun->Ordinal = unsigned(std::clamp(Used->Value, 1.0, 1024.0)) - 1;
  // A thread's destructors run before any exit handler, and so before those of
  // a driver that is half started. This one also keeps dlclose from unloading
  // us.
  [[maybe_unused]] static thread_local struct Waiter {
    ~Waiter() { awaitWarmUp(); }
  } AtExit;
  setDriverWarmth(DriverWarmth::Warming);
  ThisRun->Thread = startThread([] {
    IsWarmingUp = true;
    cu::warmUp(ThisRun->With, *ThisRun->Ordinal);
    setDriverWarmth(DriverWarmth::Warm);
  });
}

static std::optional<unsigned> ordinalInUse() {
  for (const Device *D : openDevices())
    if (uint64_t Ordinal; D->info().Target == "ptx" && D->Launches &&
                          parse(split(D->info().Name, ':').back(), Ordinal))
      return Ordinal;
  return std::nullopt;
}

/// The value is the ordinal plus one. An entry of zero counts as none.
static void noteOrdinal(std::optional<unsigned> Ordinal) {
  if (ThisRun && ThisRun->Key && Ordinal != ThisRun->Ordinal)
    remember(*ThisRun->Key, Ordinal ? *Ordinal + 1 : 0, 1);
}

void rememberDriverUse() {
  bool IsSafe = ThisRun && !ThisRun->HasForkedFirst &&
                ThisRun->Environment == hashOfEnvironment();
  noteOrdinal(IsSafe ? ordinalInUse() : std::nullopt);
}

void forgetDriverUse() {
  if (!ThisRun || !ThisRun->Ordinal)
    return;
  noteOrdinal(std::nullopt);
  saveHistory();
}

} // namespace offload::rt
