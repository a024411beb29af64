//===- Process.cpp - The runtime's life in a process ----------------------===//

#include "api/Process.h"

#include "api/Backends.h"
#include "api/EarlyStart.h"
#include "policy/Accelerators.h"
#include "report/Profile.h"
#include "report/Report.h"
#include "support/Files.h"
#include "support/FloatMode.h"
#include "support/ThreadPool.h"
#include "support/Timeline.h"
#include "support/Trace.h"

#include <cerrno>
#include <cstdio>
#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

namespace offload::rt {

static std::atomic<bool> HasStarted, IsForkedChild;
static pthread_key_t ThreadKey;
static thread_local ThreadState *ThisThread;

ThreadState &threadState() {
  if (!ThisThread) {
    ThisThread = new ThreadState;
    pthread_setspecific(ThreadKey, ThisThread);
  }
  return *ThisThread;
}

static void endThread(void *) { delete std::exchange(ThisThread, nullptr); }

void updateFastPath() {
  std::scoped_lock Lock(Mappings::get().Mutex);
  FastPath::IsOpen = !settings().isObserved() && !Mappings::Exist;
}

//===----------------------------------------------------------------------===//
// Exit
//===----------------------------------------------------------------------===//

static void writeReport() {
  closeTrace();
  std::string Path = settings().Report;
  if (Path.empty() || (IsForkedChild && !hasRegionsToReport()))
    return;
  if (Path == "1") {
    // In one piece, since the ranks share the stream.
    std::string Table = reportAsTable();
    if (settings().Ranks > 1)
      Table.insert(0,
                   "offload: rank " + std::to_string(settings().Rank) + "\n");
    std::fputs(Table.c_str(), stderr);
    return;
  }
  if (IsForkedChild)
    Path += "." + std::to_string(getpid());
  if (Error Failed = writeFile(Path, reportAsJson()))
    diagnose(Failed);
}

/// OFFLOAD_REQUIRE=2. Only now is it certain that a region will launch nothing:
/// one execution may well have had no work.
static void requireLaunches() {
  const Place *Where = nullptr;
  if (Error Idle = findIdleRegion(Where)) {
    std::fflush(nullptr); // The C library would have, after this.
    die(Idle, Where);
  }
}

/// Runs before the drivers' own exit handlers, after which they are unsafe.
static void leaveDrivers() {
  RuntimeFloatScope Floats;
  // A driver that gives up may call exit on a thread of its own, where waiting
  // for it would never end.
  if (ThisThread || gettid() == getpid()) {
    awaitAccelerators();
    Mappings::get().evacuate();
    drainDevices();
  }
  closeDrivers({Reason::ProcessExiting, "the driver has been shut down, since "
                                        "the process is exiting"});
}

/// Comes after the program's exit handlers and destructors.
[[gnu::destructor(101)]] static void finish() {
  RuntimeFloatScope Floats;
  if (!HasStarted)
    return forgetDriverUse();
  if (!IsForkedChild)
    rememberDriverUse();
  saveHistory();
  if (settings().Verify && !IsForkedChild)
    std::fputs(reportOfVerification().c_str(), stderr);
  if (settings().RequireLaunches)
    requireLaunches();
  writeReport();
}

//===----------------------------------------------------------------------===//
// Fork
//===----------------------------------------------------------------------===//

static thread_local bool HasSettledMappings;

static void beforeFork() {
  // A driver may fork to run its compiler, from inside a call or on a thread of
  // its own. Calling it then, or waiting for a thread that is, would hang.
  HasSettledMappings =
      !Coherence::isSharing() || (ThisThread && !ThisThread->View.isInScope());
  if (HasSettledMappings) {
    Mappings::get().Mutex.lock();
    Mappings::get().writeAllBack();
  }
  Records::get().Mutex.lock();
}

static void afterForkInParent() {
  Records::get().Mutex.unlock();
  if (HasSettledMappings)
    Mappings::get().Mutex.unlock();
}

/// State that refers to a driver or to another thread is leaked, since neither
/// exists in the child.
static void afterForkInChild() {
  IsForkedChild = true;
  Records::get().Mutex.unlock();
  Records::get().clearCounts();
  Mappings::get().abandonDevices(HasSettledMappings);
  ThisThread = nullptr;
  pthread_setspecific(ThreadKey, nullptr);
  abandonHostThreads();
  abandonDrivers();
  abandonAccelerators();
  abandonHistory();
  abandonTrace();
  abandonActivities();
  if (hasTimeline())
    startTimeline();
}

//===----------------------------------------------------------------------===//
// Start
//===----------------------------------------------------------------------===//

/// Threads and handlers point into the runtime, so dlclose must leave it.
static void stayLoaded() {
  if (Dl_info Self; dladdr(&ThreadKey, &Self) && Self.dli_fname)
    dlopen(Self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  dlerror();
}

[[gnu::constructor]] static void onLoad() {
  int Errno = errno;
  RuntimeFloatScope Floats;
  startDriverEarly();
  errno = Errno;
}

static void start() {
  const Settings &S = settings();
  stayLoaded();
  installBackends();
  pthread_key_create(&ThreadKey, endThread);
  pthread_atfork(beforeFork, afterForkInParent, afterForkInChild);
  setDriverExitHook(leaveDrivers);
  setFatalHook(writeReport);
  if (S.Choice == Settings::Policy::Off)
    FastPath::SerialBelow = UINT64_MAX;
  else if (S.Choice == Settings::Policy::Automatic && !S.Verify)
    FastPath::SerialBelow = SmallestParallelWork;
  if (!S.Trace.empty())
    openTrace(S.Trace);
  if (!S.Report.empty() && S.Report != "1")
    startTimeline();
  updateFastPath();
  HasStarted = true;
}

void ensureStarted() {
  if (HasStarted.load(std::memory_order_acquire))
    return;
  static std::once_flag Once;
  bool IsFirst = false;
  std::call_once(Once, [&] {
    start();
    IsFirst = true;
  });
  if (IsFirst)
    for (const std::string &Complaint : settings().Complaints)
      settings().Require ? die({Reason::BadSetting, Complaint})
                         : diagnose({Reason::BadSetting, Complaint});
}

} // namespace offload::rt
