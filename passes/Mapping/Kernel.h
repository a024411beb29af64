//===- Kernel.h - One kernel, and its variants for each target ------------===//

#ifndef OFFLOAD_PASSES_MAPPING_KERNEL_H
#define OFFLOAD_PASSES_MAPPING_KERNEL_H

#include "Mapping/TargetInfo.h"
#include "Mapping/Tree.h"
#include "abi/Kernel.h"

namespace offload {

/// One way to run a kernel on one target. The runtime picks the variant whose
/// Shape costs least at the real sizes.
struct Variant {
  llvm::StringRef Name;
  Flavor For = Flavor::Device;
  Node Root;
  abi::Shape Shape = {};

  /// Whether it needs work-groups of a fixed size.
  bool hasGroups() const { return For == Flavor::Device && Shape.Group[0]; }
  unsigned threads() const { return Shape.Group[0] * Shape.Group[1]; }
};

/// The bytes that some accesses reach, in the form of an abi::Span.
struct SpanPlan {
  unsigned Array;
  abi::Word Flags;
  std::optional<unsigned> Table;
  llvm::SmallVector<unsigned, 2> Accesses;
  unsigned FirstSubscript; ///< Of theirs; a table's come before its rows'.
  bool HoldsPointers;      ///< The subscripts locate pointers to their rows.
  Box Bytes;
  unsigned Merged; ///< How many inner sides make up one run.
};

/// The spans of one launch, cut to a range of its slowest dimension.
struct SlicePlan {
  isl::id First, Last;
  llvm::SmallVector<std::optional<SpanPlan>, 0> Spans;
};

/// How the kernel's loops move through memory.
enum class Locality {
  AlongGrid,   ///< Neighbours on the first dimension share cache lines.
  AlongThread, ///< One point's own loops do better.
  Scattered,   ///< No loop walks along memory, as in a wavefront.
};

struct Kernel {
  /// The statement's instances in one launch; with the slowest Fixed dimensions
  /// of the grid at their current times as well.
  isl::set instances(const Statement &S, unsigned Fixed) const;
  /// What one point of the grid runs.
  const Node &point() const;
  /// The dimensions that the statement is under, the host's included.
  Dimensions dimensionsOf(const Statement &S) const;
  bool isLoop(const Statement &S, const DimensionRef &Dim) const {
    return is_contained(Loops.find(&S)->second, Dim);
  }
  /// How deep the loops of one point nest in a statement.
  unsigned depthOf(const Statement &S) const {
    return Loops.find(&S)->second.size() + S.InnerDepth;
  }
  /// A device has three axes. The fastest dimension gets x and the slowest the
  /// last that is needed; any number between them are collapsed on y.
  unsigned axisOf(size_t Dimension) const {
    return Dimension > 1 && Dimension + 1 == Grid.size() ? 2 : Dimension > 0;
  }
  /// Null unless its threads are numbered and keep results.
  const Reduce *reduction() const { return Root.as<Reduce>(); }
  /// Whether the runtime has a choice, and so needs Lengths.
  bool hasChoice() const;
  /// Whether some variant reads past the points that exist, and so must be told
  /// how large the buffers are.
  bool takesSizes() const;
  /// The words that the driver function passes; see abi::DriverWords.
  abi::DriverWords words() const;

  StatementList Body;
  Dimensions Host; ///< The loops around its launches, outermost first.
  Dimensions Grid; ///< Its parallel loops, the fastest first.
  /// For no target in particular: a Parallel band for each of those, above the
  /// serial code of a point.
  Node Root;
  isl::union_map Dependences; ///< Within one launch.
  isl::set Launches;          ///< The times of the host loops.

  /// For each statement, the bands below the grid in which it has more than one
  /// instance.
  llvm::SmallDenseMap<const Statement *, Dimensions, 2> Loops;
  /// How deep the loops of one point nest, inner loops included.
  unsigned ThreadDepth = 0;
  Locality Moves = Locality::AlongThread;
  bool IsUneven = false; ///< Points differ in how much they do.
  /// The last count of each innermost loop, at most, in one launch. Those that
  /// depend on data are left out.
  llvm::SmallVector<isl::pw_aff, 2> Lengths;

  llvm::SmallVector<Variant, 0> Variants;
  std::optional<SlicePlan> Slice; ///< If a launch can be split.

  llvm::SmallSetVector<llvm::Value *, 8> Parameters; ///< The invariants.
  abi::Word Arrays = 0;
  /// Bit I: some code of the kernel reads the time of host loop I. It is filled
  /// in as that code is generated.
  uint64_t UsedSteps = 0;
};

/// The memory that packed panels take for each of their rows.
uint64_t scratchPerTrip(const Model &M, const Promote &Copy);

/// Finds the range of each dimension of the grid, and the launches.
void boundKernel(Model &M, Kernel &K);

/// The same with one box for all launches, many of whose points may have
/// nothing to do. For skewed tiles, exact bounds take isl many seconds.
void boundKernelLoosely(Model &M, Kernel &K);

/// Fills in Kernel::Lengths.
void measureLoops(Model &M, Kernel &K);

/// Whether a loop inside a statement may have more than a few iterations.
bool isLong(const Model &M, const llvm::Loop &L);

/// The long loops in a statement that have no long loop inside them.
llvm::SmallVector<const llvm::Loop *, 2> innermostLoops(const Model &M,
                                                        const Statement &S);

/// The values of an inner loop's counter, given those of the loops around it.
isl::set countsOf(const Model &M, const llvm::Loop &L);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_KERNEL_H
