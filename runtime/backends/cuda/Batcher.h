//===- Batcher.h - Launching a time loop as graphs ------------------------===//
//
// Queuing a short kernel takes longer than running it, and a graph of launches
// is queued at the cost of one. So a run of short launches is held back and
// goes out in batches. The second batch with some sequence of kernels builds a
// graph, which then serves every batch with that sequence:
//
//   for (k = 0; k < n; ++k)       // Each step has another k and a smaller
//   grid.
//     for (i = k + 1; i < n; ++i) ...
//
// A launch whose arguments change reads them from a table that is uploaded with
// each batch. Kernels stride over their grid, so a node's grid serves any
// launch that asks for no more threads.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_CUDA_BATCHER_H
#define OFFLOAD_RUNTIME_BACKENDS_CUDA_BATCHER_H

#include "backends/cuda/Modules.h"
#include "backends/cuda/StagingRing.h"

namespace offload::rt::cu {

/// All launches on the main stream go through this.
class Batcher {
public:
  Batcher(const Driver &Cu, const DeviceInfo &Info, Handle Context,
          Handle Stream, Modules &Code, StagingRing &Ring)
      : Cu(Cu), Info(Info), Context(Context), Stream(Stream), Code(Code),
        Ring(Ring) {}

  Error launch(Handle Kernel, const Grid &Shape, const Arguments &Values);

  /// Queues the launches that are held back, unless the run of them is so long
  /// that more will probably follow.
  Error submit();
  /// Queues them all. It must come before any other use of the stream.
  Error settle();

  /// Whether a launch that was accepted could not be queued after all.
  bool hasDropped() const { return Dropped; }

private:
  /// A multiple of every short cycle, so that batches of one loop are alike.
  static constexpr size_t BatchSize = 60;

  struct Launch {
    Handle Kernel = nullptr;
    Grid Shape;
    Arguments Values;
  };
  /// A launch as a graph has it. The grid may have threads to spare.
  struct Node : Launch {
    bool IsIndirect = false; ///< Its arguments come from Table.
  };
  /// For one sequence of kernels.
  struct Graph {
    std::array<Node, BatchSize> Nodes;
    Handle Built = nullptr; ///< Null while only one batch has been seen.
    unsigned Uses = 0;      ///< Since it was built.
    bool IsHopeless = false;
  };

  Error issue(Handle Kernel, const Grid &Shape, const Arguments &Values,
              Handle On);
  Error issueHeld();
  bool replay();
  Graph *findGraph();
  bool serves(const Graph &G) const;
  void refit(Graph &G) const;
  bool build(Graph &G);
  bool capture(const Graph &G);
  Error uploadTable(const Graph &G);
  void destroy(Graph &G);

  const Driver &Cu;
  const DeviceInfo &Info;
  Handle Context, Stream, CaptureStream = nullptr;
  Modules &Code;
  StagingRing &Ring;
  std::mutex Mutex;
  std::atomic<bool> Dropped = false;

  uint64_t Streak = 0; ///< Launches since the last command of another kind.
  std::array<Launch, BatchSize> Held;
  size_t NumHeld = 0;
  std::list<Graph> Graphs; ///< The most recently used comes first.
  Pointer Table = 0;
};

} // namespace offload::rt::cu

#endif // OFFLOAD_RUNTIME_BACKENDS_CUDA_BATCHER_H
