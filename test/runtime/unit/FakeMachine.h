//===- FakeMachine.h - The device behind the OpenCL double ----------------===//

#ifndef OFFLOAD_TEST_RUNTIME_UNIT_FAKEMACHINE_H
#define OFFLOAD_TEST_RUNTIME_UNIT_FAKEMACHINE_H

#include "FakeDrivers.h"

#include "backends/opencl/Driver.h"
#include "support/RangeSet.h"

#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#define LOCKED std::scoped_lock Lock(fake::S.Mutex)

namespace fake {

using namespace offload;
using namespace offload::rt;
using abi::Word;

constexpr int DeviceCount = 2, MaxGroup = 512, MaxGroups = 65535;

struct Kernel {
  abi::HostEntry Body;
  std::vector<Word> Arguments; ///< As clSetKernelArg left them.
};

inline void compare(const Word *A, Word Part, Word Parts) {
  for (Word I = Part; I < A[4]; I += Parts) {
    char Bits = 0;
    for (Word J = 0, At = 8 * (A[3] + I); J < 8; ++J)
      Bits |= (*pointerTo(A[0] + At + J) != *pointerTo(A[1] + At + J)) << J;
    *pointerTo(A[2] + I) = Bits;
  }
}

inline void blend(const Word *A, Word Part, Word Parts) {
  for (Word I = Part; I < A[4]; I += Parts)
    if (*pointerTo(A[2] + I / 8) >> I % 8 & 1)
      *pointerTo(A[0] + A[3] + I) = *pointerTo(A[1] + I);
}

struct State {
  std::mutex Mutex;
  std::map<std::string, abi::HostEntry> Bodies = {{"offload_compare", compare},
                                                  {"offload_blend", blend}};
  std::deque<Kernel> Kernels;
  std::map<Address, uint64_t> Buffers;
  std::deque<std::function<void()>> Queue;

  long Calls = 0, FailAt = 0, Waits = 0;
  bool ForGood = false, IsInitialised = false;
  const char *BuildLog = nullptr;
  uint64_t Memory = 1 << 30, Used = 0;
  unsigned BestSize = 0, LastSize = 0;
  double Penalty = 0;
};

inline State &S = *new State;

inline void require(bool Holds, const char *Rule) {
  if (Holds)
    return;
  std::fprintf(stderr, "fake driver: %s\n", Rule);
  std::abort();
}

inline bool isLost() { return S.ForGood && S.Calls >= S.FailAt; }

inline bool fails() { return ++S.Calls == S.FailAt || isLost(); }

inline void requireWithin(const std::map<Address, uint64_t> &Blocks, Address At,
                          uint64_t Bytes) {
  auto It = Blocks.upper_bound(At);
  require(Bytes && It != Blocks.begin() &&
              Range::sized(std::prev(It)->first, std::prev(It)->second)
                  .contains(Range::sized(At, Bytes)),
          "a copy is empty, or outside device memory");
}

inline void runQueue() {
  for (; !S.Queue.empty(); S.Queue.pop_front())
    if (!isLost())
      S.Queue.front()();
}

inline void wait() {
  ++S.Waits;
  runQueue();
}

inline Address allocateOnDevice(uint64_t Bytes) {
  if (S.Used + Bytes > S.Memory)
    return 0;
  S.Used += Bytes;
  void *Memory = nullptr;
  require(Bytes && !posix_memalign(&Memory, 256, Bytes), "bad allocation");
  std::memset(Memory, 0xcd, Bytes);
  S.Buffers[addressOf(Memory)] = Bytes;
  return addressOf(Memory);
}

inline void freeOnDevice(Address At) {
  require(S.Buffers.count(At), "freeing what was not allocated");
  runQueue();
  S.Used -= S.Buffers.extract(At).mapped();
  std::free(pointerTo(At));
}

inline void queueCopy(Address To, Address From, uint64_t Bytes) {
  require(!Range::sized(To, Bytes).overlaps(Range::sized(From, Bytes)),
          "the sides of a copy overlap");
  S.Queue.emplace_back(
      [=] { std::memcpy(pointerTo(To), pointerTo(From), Bytes); });
}

inline void queueFill(Address To, uint64_t Bytes, std::string Pattern) {
  requireWithin(S.Buffers, To, Bytes);
  require((To | Bytes) % Pattern.size() == 0, "a fill is not aligned");
  S.Queue.emplace_back([=] {
    for (uint64_t I = 0; I < Bytes; ++I)
      *pointerTo(To + I) = Pattern[I % Pattern.size()];
  });
}

inline void queueLaunch(abi::HostEntry Body, std::vector<Word> Arguments,
                        std::array<size_t, 3> Groups,
                        std::array<size_t, 3> Group) {
  S.LastSize = Group[0] * Group[1] * Group[2];
  Word Threads = S.LastSize * Groups[0] * Groups[1] * Groups[2];
  require(Threads && S.LastSize <= MaxGroup && Groups[1] <= MaxGroups &&
              Groups[2] <= MaxGroups,
          "a grid is empty or too large");
  std::chrono::duration<double> Delay(
      S.BestSize
          ? S.Penalty * std::fabs(std::log2(1.0 * S.LastSize / S.BestSize))
          : 0);
  S.Queue.emplace_back([=] {
    for (Word Thread = Threads; Thread--;)
      Body(Arguments.data(), Thread, Threads);
    std::this_thread::sleep_for(Delay);
  });
}

inline Kernel *findKernel(const char *Name) {
  require(S.Bodies.count(Name), "no kernel has that name");
  return &S.Kernels.emplace_back(Kernel{S.Bodies[Name], {}});
}

} // namespace fake

#endif // OFFLOAD_TEST_RUNTIME_UNIT_FAKEMACHINE_H
