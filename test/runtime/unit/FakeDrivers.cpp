//===- FakeDrivers.cpp - What tests ask of the fake drivers ---------------===//

#include "FakeMachine.h"

using namespace fake;

void fake::defineKernel(const char *Name, abi::HostEntry Body) {
  LOCKED;
  S.Bodies[Name] = Body;
}
void fake::failCall(long Index, bool ForGood) {
  LOCKED;
  S.FailAt = Index;
  S.ForGood = ForGood;
}
void fake::failBuilds(const char *Log) { S.BuildLog = Log; }
void fake::limitMemory(uint64_t Bytes) { S.Memory = Bytes; }
void fake::preferGroupSize(unsigned BestSize, double Seconds) {
  S.BestSize = BestSize;
  S.Penalty = Seconds;
}
long fake::callCount() { return S.Calls; }
long fake::launchCalls() { return S.LaunchCalls; }
unsigned fake::lastGroupSize() { return S.LastSize; }
bool fake::isInitialised() {
  LOCKED;
  return S.IsInitialised;
}
long fake::liveBuffers() { return S.Buffers.size(); }
uint64_t fake::pinnedBytes() {
  uint64_t Total = 0;
  for (auto [At, Bytes] : S.Pinned)
    Total += Bytes;
  return Total;
}
long fake::waitCount() { return S.Waits; }
long fake::liveGraphs() { return S.Graphs; }
int fake::contextDepth() { return Contexts; }
