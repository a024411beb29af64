//===- DriverThread.cpp - A thread for calls that may never return --------===//

#include "backends/opencl/DriverThread.h"

#include "support/Thread.h"

namespace offload::rt::cl {

DriverThread *DriverThread::create() {
  std::unique_ptr<DriverThread> New(new DriverThread);
  std::optional<pthread_t> Thread =
      startThread([It = New.get()] { It->work(); });
  if (!Thread)
    return nullptr;
  pthread_detach(*Thread);
  return New.release();
}

uint64_t DriverThread::post(std::function<void()> Task) {
  std::scoped_lock Lock(Mutex);
  Tasks.push_back(std::move(Task));
  Posted.notify_one();
  return ++Total;
}

bool DriverThread::await(uint64_t Count, double Seconds) {
  std::unique_lock Lock(Mutex);
  return Finished.wait_for(Lock, std::chrono::duration<double>(Seconds),
                           [&] { return Done >= Count; });
}

uint64_t DriverThread::done() {
  std::scoped_lock Lock(Mutex);
  return Done;
}

void DriverThread::work() {
  for (std::unique_lock Lock(Mutex);; ++Done, Finished.notify_all()) {
    Posted.wait(Lock, [this] { return !Tasks.empty(); });
    std::function<void()> Task = std::move(Tasks.front());
    Tasks.pop_front();
    Lock.unlock();
    std::exchange(Task, nullptr)();
    Lock.lock();
  }
}

} // namespace offload::rt::cl
