//===- Machine.h - The figures of an H200 ---------------------------------===//
//
// Each is marked as published, measured on one machine, assumed, or fitted to
// the programs that docs/simulator.md lists.
//
//===----------------------------------------------------------------------===//

#ifndef GPUSIM_MODEL_MACHINE_H
#define GPUSIM_MODEL_MACHINE_H

#include <cstdint>

namespace gpusim::machine {

// Published limits.
constexpr unsigned Multiprocessors = 132, WarpsPerSm = 64, BlocksPerSm = 32,
                   Schedulers = 4, RegistersPerSm = 65536,
                   ThreadsPerBlock = 1024, SharedPerBlock = 48 << 10,
                   SharedOnRequest = 227 << 10, SharedPerSm = 228 << 10,
                   SharedReserved = 1 << 10, L1Bytes = 256 << 10,
                   L2Bytes = 50 << 20, ParameterBytes = 4096, SectorBytes = 32,
                   LineBytes = 128;
constexpr uint32_t BlockSides[3] = {1024, 1024, 64},
                   GridSides[3] = {0x7fffffff, 65535, 65535};
constexpr double Hertz = 1.98e9;

/// The cycles for which a warp's instruction holds each Pipe of its scheduler.
/// Integer work has a pipe of half width, and can borrow half of fp32's.
constexpr float PipeCycles[] = {1.33F, 1, 2, 8, 1, 1};

// Assumed. Latencies are in cycles.
constexpr float SharedLatency = 29, L1Latency = 33, L2Latency = 270,
                DramLatency = 680, BranchLatency = 12, BarrierLatency = 24,
                BlockLatency = 200;
constexpr double L2BytesPerSecond = 5.5e12, L2BytesPerSmCycle = 64,
                 CyclesPerBlockStart = 1.2, CyclesPerContendedAtomic = 2;
/// Each half of L2 also keeps copies of the other's lines.
constexpr double UsableL2Bytes = 0.6 * L2Bytes;

// What ptxas is assumed to do, in machine instructions.
constexpr unsigned LongestPredicated = 7, LongestUnrolled = 40,
                   UnrollFactor = 4;

// Measured. Times are in seconds.
constexpr double DramBytesPerSecond = 4.23e12, LaunchCall = 3e-6,
                 LaunchAndWait = 8e-6, GraphNode = 0.5e-6,
                 GraphNodeBuild = 3e-6, AllocateAndFree = 90e-6,
                 PinPerByte = 0.36e-3 / (1 << 20), PageableUp = 10.5e9,
                 PageableDown = 16.5e9;
/// One copy of registered memory makes 16 GB/s, on a link of 55.
constexpr double RegisterPerByte = 1 / 16e9 - 1 / 55e9;

// Assumed.
/// What a device spends between two commands of a stream.
constexpr double StreamGap = 1.0e-6;
/// Small allocations share chunks, and only a new chunk costs the full price.
constexpr double ChunkBytes = 2 << 20, SmallAllocation = 3e-6;
/// A barrier of the whole grid.
constexpr double GridBarrier = 1.2e-6;

// Fitted.
/// What L2 spends on a store to part of a sector, in whole sectors.
constexpr double PartialStore = 2.8;
/// Resources overlap imperfectly, so a launch takes this norm of their times.
constexpr double OverlapNorm = 3;

} // namespace gpusim::machine

#endif // GPUSIM_MODEL_MACHINE_H
