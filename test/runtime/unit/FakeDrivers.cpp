//===- FakeDrivers.cpp - What tests ask of the fake drivers ---------------===//

#include "FakeMachine.h"
#include "gpusim/driver/Control.h"

using namespace fake;

void fake::defineKernel(const char *Name, abi::HostEntry Body) {
  LOCKED;
  S.Bodies[Name] = Body;
}
void fake::failCall(long Index, bool ForGood) {
  LOCKED;
  S.FailAt = Index;
  S.ForGood = ForGood;
  gpusimFailCall(Index, ForGood);
}
void fake::failBuilds(const char *Log) { gpusimFailLoads(S.BuildLog = Log); }
void fake::limitMemory(uint64_t Bytes) { gpusimLimitMemory(S.Memory = Bytes); }
void fake::preferGroupSize(unsigned BestSize, double Seconds) {
  S.BestSize = BestSize;
  S.Penalty = Seconds;
}
long fake::callCount() { return S.Calls + gpusimCalls(""); }
long fake::launchCalls() { return gpusimCalls("Launch"); }
unsigned fake::lastGroupSize() { return S.LastSize; }
bool fake::isInitialised() {
  LOCKED;
  return S.IsInitialised || gpusimCalls("cuInit");
}
long fake::liveBuffers() {
  return long(S.Buffers.size()) + gpusimLiveBuffers();
}
uint64_t fake::pinnedBytes() { return gpusimPinnedBytes(); }
long fake::waitCount() { return S.Waits + gpusimCalls("Synchronize"); }
long fake::liveGraphs() { return gpusimLiveGraphs(); }
int fake::contextDepth() { return gpusimContextDepth(); }
