//===- Control.cpp - What a test can ask of the simulator -----------------===//

#include "driver/Control.h"

#include "driver/Driver.h"
#include "support/Settings.h"

#include <cstring>

namespace gpusim {

void admitCall(const char *Name) {
  for (const char *Undoes :
       {"PopCurrent", "Destroy", "Free", "Release", "EndCapture", "exit"})
    if (std::strstr(Name, Undoes))
      return;
  Script &S = driver().Test;
  ++S.Calls[Name];
  if (++S.Count == S.FailAt || (S.ForGood && S.Count > S.FailAt) ||
      settings().Fail == Name)
    throw Fault{Status::Unknown, ""};
}

template <typename Body> static auto locked(Body Run) {
  std::scoped_lock Held(driver().Lock);
  return Run(driver());
}

} // namespace gpusim

using namespace gpusim;

void gpusimFailCall(long Index, bool ForGood) {
  locked([&](Driver &D) {
    D.Test.FailAt = Index;
    D.Test.ForGood = ForGood;
  });
}

void gpusimFailLoads(const char *Log) {
  locked([&](Driver &D) { D.Test.LoadLog = Log; });
}

void gpusimLimitMemory(uint64_t Bytes) {
  locked([&](Driver &D) { D.Test.MemoryLimit = Bytes; });
}

long gpusimCalls(const char *Part) {
  return locked([&](Driver &D) {
    long Count = 0;
    for (auto [Name, Calls] : D.Test.Calls)
      Count += std::strstr(Name, Part) ? Calls : 0;
    return Count;
  });
}

long gpusimLiveBuffers() {
  return locked([](Driver &D) { return D.Memory.buffersOnDevices(); });
}

long gpusimLiveGraphs() {
  return locked([](Driver &D) {
    long Count = 0;
    for (const auto &[Handle, Each] : D.Objects)
      Count += !Each->IsDestroyed && (dynamic_cast<Graph *>(Each.get()) ||
                                      dynamic_cast<GraphExec *>(Each.get()));
    return Count;
  });
}

uint64_t gpusimPinnedBytes() {
  return locked(
      [](Driver &D) { return D.Memory.bytesUsed(Allocation::Pinned); });
}

int gpusimContextDepth() {
  return locked([](Driver &) { return int(contextStack().size()); });
}
