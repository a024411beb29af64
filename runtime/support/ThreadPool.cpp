//===- ThreadPool.cpp - The runtime's host threads ------------------------===//
//
// Each thread has a lane of parts. It empties its own and then takes from the
// others, so a worker that is asleep or descheduled delays nobody. Workers
// spin for a moment after a job, since time loops post the next one within
// microseconds.
//
//===----------------------------------------------------------------------===//

#include "support/ThreadPool.h"

#include "support/Clock.h"
#include "support/Cpus.h"
#include "support/Settings.h"
#include "support/Text.h"
#include "support/Thread.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <sched.h>
#include <thread>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak, gnu::visibility("default")]] int omp_in_parallel();

namespace offload::rt {

static const std::optional<cpu_set_t> &poolCpus() {
  static const std::optional<cpu_set_t> Cpus = usableCpus();
  return Cpus;
}

unsigned hostThreads() {
  static const unsigned Count = []() -> unsigned {
    constexpr uint64_t Most = 1024;
    const char *Wanted = std::getenv("OMP_NUM_THREADS");
    if (uint64_t N; Wanted && parse(split(Wanted, ',')[0], N) && N)
      return std::min(N, Most);
    uint64_t Cpus = poolCpus() ? CPU_COUNT(&*poolCpus())
                               : std::thread::hardware_concurrency();
    Cpus = shareOfCpus(Cpus, settings().LocalRanks);
    return std::clamp<uint64_t>(
        Cpus, 1, std::min<uint64_t>(cpuQuota().value_or(Most), Most));
  }();
  return Count;
}

namespace {

constexpr double SpinSeconds = 200e-6;

/// Waits for \p Done for up to \p Seconds, and returns whether it came.
template <typename Predicate> bool spinUntil(Predicate Done, double Seconds) {
  for (double Deadline = 0;;) {
    for (int I = 0; I < 128; ++I) {
      if (Done())
        return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    if (Deadline == 0)
      Deadline = now() + Seconds;
    else if (now() > Deadline)
      return false;
    sched_yield();
  }
}

class Pool {
public:
  Pool() : Lanes(hostThreads()) {}

  /// Returns false, having done nothing, if another thread has the workers.
  bool tryRun(uint32_t Parts, unsigned Threads,
              FunctionRef<void(uint32_t)> Body) {
    if (Taken.exchange(true, std::memory_order_acquire))
      return false;
    while (Started + 1 < Threads && startWorker(Started + 1))
      ++Started;
    Job = &Body;
    Unfinished.store(Parts, std::memory_order_relaxed);
    Width.store(Threads, std::memory_order_relaxed);
    for (uint64_t I = 0; I < Threads; ++I)
      Lanes[I].Parts.store((I + 1) * Parts / Threads << 32 |
                               I * Parts / Threads,
                           std::memory_order_release);
    ++Posted;
    if (Sleepers) {
      std::scoped_lock Lock(Mutex);
      WorkPosted.notify_all();
    }
    drain(0, Threads);
    auto Finished = [this] { return !Unfinished; };
    if (!spinUntil(Finished, 10 * SpinSeconds)) {
      std::unique_lock Lock(Mutex);
      CallerSleeps = true;
      WorkDone.wait(Lock, Finished);
      CallerSleeps = false;
    }
    Taken.store(false, std::memory_order_release);
    return true;
  }

  std::atomic<unsigned> Callers = 0;

private:
  /// The end of the lane's parts in the high half, the next one in the low.
  struct alignas(64) Lane {
    std::atomic<uint64_t> Parts = 0;
  };

  bool startWorker(unsigned Index) {
    std::optional<pthread_t> Thread = startThread([=] { work(Index); });
    if (!Thread)
      return false;
    // It has inherited the mask of a thread that may be bound to one core.
    if (poolCpus())
      pthread_setaffinity_np(*Thread, sizeof(cpu_set_t), &*poolCpus());
    pthread_detach(*Thread);
    return true;
  }

  /// Job is read only after a part is claimed, and stays until that is done.
  /// So a worker that is a job behind does no harm.
  void drain(unsigned Own, unsigned Threads) {
    uint32_t Done = 0;
    for (unsigned I = 0; I < Threads; ++I) {
      std::atomic<uint64_t> &Parts = Lanes[(Own + I) % Threads].Parts;
      uint64_t Seen = Parts.load(std::memory_order_relaxed);
      while (uint32_t(Seen) < Seen >> 32)
        if (Parts.compare_exchange_weak(Seen, Seen + 1,
                                        std::memory_order_acquire)) {
          (*Job)(uint32_t(Seen++));
          ++Done;
        }
    }
    if (Done && Unfinished.fetch_sub(Done) == Done && CallerSleeps) {
      std::scoped_lock Lock(Mutex);
      WorkDone.notify_one();
    }
  }

  [[noreturn]] void work(unsigned Index) {
    for (uint64_t Seen = 0;;) {
      auto Wanted = [&] { return Posted != Seen && Index < Width; };
      if (!spinUntil(Wanted, SpinSeconds)) {
        std::unique_lock Lock(Mutex);
        ++Sleepers;
        WorkPosted.wait(Lock, Wanted);
        --Sleepers;
      }
      Seen = Posted;
      drain(Index, Width);
    }
  }

  std::vector<Lane> Lanes;
  std::atomic<bool> Taken = false;
  unsigned Started = 0;
  alignas(64) std::atomic<uint64_t> Posted = 0;
  std::atomic<unsigned> Width = 0;
  const FunctionRef<void(uint32_t)> *Job = nullptr;
  alignas(64) std::atomic<uint32_t> Unfinished = 0;
  std::atomic<bool> CallerSleeps = false;
  alignas(64) std::atomic<unsigned> Sleepers = 0;
  std::mutex Mutex;
  std::condition_variable WorkPosted, WorkDone;
};

/// Never destroyed: regions may run in the last destructor.
Pool *&pool() {
  static Pool *Instance = new Pool;
  return Instance;
}

} // namespace

void parallelFor(uint32_t Parts, unsigned MaxThreads,
                 FunctionRef<void(uint32_t)> Body) {
  auto RunAlone = [&] {
    for (uint32_t Part = 0; Part < Parts; ++Part)
      Body(Part);
  };
  if (Parts < 2 || MaxThreads < 2 || (omp_in_parallel && omp_in_parallel()))
    return RunAlone();
  Pool &Workers = *pool();
  unsigned Others = std::min(Workers.Callers++, hostThreads());
  unsigned Threads = std::min({hostThreads() - Others, MaxThreads, Parts});
  if (Threads < 2 || !Workers.tryRun(Parts, Threads, Body))
    RunAlone();
  --Workers.Callers;
}

void abandonHostThreads() { new (pool()) Pool; }

} // namespace offload::rt
