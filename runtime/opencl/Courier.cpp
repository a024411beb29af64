//===- Courier.cpp - A thread for calls that may never return -------------===//

#include "opencl/Courier.h"

#include "support/Thread.h"

namespace offload::rt::cl {

Courier *Courier::hire() {
  std::unique_ptr<Courier> New(new Courier);
  std::optional<pthread_t> Thread =
      startThread([It = New.get()] { It->work(); });
  if (!Thread)
    return nullptr;
  pthread_detach(*Thread);
  return New.release();
}

uint64_t Courier::post(std::function<void()> Errand) {
  std::scoped_lock Lock(Mutex);
  Errands.push_back(std::move(Errand));
  Posted.notify_one();
  return ++Total;
}

bool Courier::await(uint64_t Count, double Seconds) {
  std::unique_lock Lock(Mutex);
  return Finished.wait_for(Lock, std::chrono::duration<double>(Seconds),
                           [&] { return Done >= Count; });
}

uint64_t Courier::done() {
  std::scoped_lock Lock(Mutex);
  return Done;
}

void Courier::work() {
  for (std::unique_lock Lock(Mutex);; ++Done, Finished.notify_all()) {
    Posted.wait(Lock, [this] { return !Errands.empty(); });
    std::function<void()> Errand = std::move(Errands.front());
    Errands.pop_front();
    Lock.unlock();
    std::exchange(Errand, nullptr)();
    Lock.lock();
  }
}

} // namespace offload::rt::cl
