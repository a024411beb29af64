//===- Tree.h - The mapping tree ------------------------------------------===//
//
// A mapping tree is a schedule tree whose loops are bound to hardware. It is
// imported from isl's tree, changed by rewrites, checked by the verifier and
// turned into IR by one walk. This is a tiled product on a GPU:
//
//   for i0 step 128: workgroup.y         Band
//     for i1 step 64: workgroup.x
//       lockstep, masked                 Lockstep
//         for i0 x16 step 8: thread.y
//           for i0 x8: unrolled
//             ...
//               promote c to registers   Promote
//               for i2 step 16: serial
//                 barrier                Barrier
//                 promote a to shared
//                 barrier
//                 for i2: serial
//                   S0                   Leaf
//
// A Dimension is one member of an isl band. Tiling makes no new dimension.
// Instead several Bands walk the same one, like the digits of a number: each
// takes the range that the band above left, and goes through it in smaller
// steps. isl therefore never sees a division by a tile size.
//
// Nodes are values, so copying a tree gives a rewrite its own to change.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_TREE_H
#define OFFLOAD_PASSES_MAPPING_TREE_H

#include "Model/Statements.h"
#include <memory>
#include <variant>

namespace offload {

struct Kernel;
struct SharedLoop;
struct Uniformity;

using StatementList = llvm::SmallVector<const Statement *, 2>;

/// A time for each instance of some statements.
struct Dimension {
  const isl::pw_aff &of(const Statement &S) const;

  isl::id Id; ///< The isl parameter that holds the current time.
  llvm::SmallMapVector<const Statement *, isl::pw_aff, 2> Times;
  /// Its range, given the dimensions around it. Null unless it is spread over
  /// threads.
  isl::pw_aff Least, Most;
};
using DimensionRef = std::shared_ptr<Dimension>;
using Dimensions = llvm::SmallVector<DimensionRef, 3>;

/// What runs the iterations of a loop.
enum class Binding {
  Serial,    ///< One thread, in order.
  Host,      ///< The host, around launches.
  Parallel,  ///< Known to be parallel, and not yet bound.
  Grid,      ///< All threads of the launch, in turn.
  Chunk,     ///< All threads of the launch, each a contiguous part.
  Workgroup, ///< The work-groups in turn. On the host, each is one thread.
  Thread,    ///< The threads of one work-group, in turn.
  Unrolled,  ///< Copies of the code in one thread.
  Vector,    ///< The same, with accesses merged into wide ones.
};

/// Whether iterations run one after the other.
bool isOrdered(Binding Bind);

/// A loop. Neighbouring bands with the same parallel binding and axis are
/// collapsed into one.
struct Band {
  DimensionRef Dim;
  Binding Bind = Binding::Serial;
  unsigned Step = 1;
  /// Within a tile: the number of iterations. For the innermost band of a
  /// chunk: the most that are taken at once, or zero for no limit.
  unsigned Count = 0;
  unsigned Axis = 0;   ///< Of the hardware: x, y or z.
  unsigned Copies = 1; ///< How many of its passes a thread makes at once.
};

/// Its children, in order.
struct Sequence {};

/// The host starts a kernel, which has trees of its own.
struct Launch {
  std::shared_ptr<Kernel> Of;
};

/// One statement. Its children are the InnerLoops that a rewrite has changed.
struct Leaf {
  const Statement *Of;
};

/// A loop inside a statement, which the schedule cannot see because it carries
/// scalars or has bounds that are not affine.
struct InnerLoop {
  const llvm::Loop *Of;
  /// If Serial, the loop is cut into strips, and the child runs before each.
  Binding Bind = Binding::Serial;
  unsigned Step = 1;
  isl::pw_aff LastCount = {}; ///< Null if it depends on data.
  std::shared_ptr<const SharedLoop> Shared = {}; ///< If bound to Thread.
};

/// The points of a tile all take the same path through the code below, so a
/// thread can run several side by side, as lanes. The bands that follow at
/// once, each with a Count, lay out the tile.
struct Lockstep {
  /// What happens to a tile that lacks some points.
  enum class Edges {
    OneByOne, ///< A plain loop runs the points that exist.
    Masked,   ///< All lanes run, and the idle ones store nothing.
  };
  /// An access at Distance + Lane * Stride from an address that the kernel
  /// tests for Alignment.
  struct WideAccess {
    const Statement *In;
    uint64_t Distance, Stride;
    llvm::Align Alignment;
  };

  std::shared_ptr<const Uniformity> Facts;
  Edges AtEdges = Edges::OneByOne;
  std::map<unsigned, WideAccess> Wide = {}; ///< By access.
};

/// Below this node, some accesses go to a copy in faster memory.
struct Promote {
  enum class Space {
    Registers, ///< One element for each lane, stored back at the end.
    Shared,    ///< A rectangle that the work-group loads together.
    Packed,    ///< On the host: panels in the order in which they are read.
  };

  Space To = Space::Registers;
  const Statement *In = nullptr; ///< That of the first access.
  llvm::SmallVector<unsigned, 2> Accesses;
  std::shared_ptr<const Uniformity> Facts;

  /// The copy has a row for each iteration of this loop or, if it is null, for
  /// each point on the tile's second dimension.
  const llvm::Loop *Along = nullptr;
  DimensionRef AlongBand; ///< That loop's dimension, unless it is an inner one.
  isl::pw_aff FirstRow, LastRow; ///< The range of its counter.
  /// The tile's dimension that a row runs along; none for a single element.
  std::optional<unsigned> Across;
  bool Transposed = false; ///< Its columns are contiguous in the array.
  /// For Packed, Rows is zero, and Pitch is the width of a panel.
  unsigned Rows = 0, Columns = 1, Pitch = 1;
};

/// Threads below keep partial results, which are combined at this node.
struct Reduce {
  enum class Kind {
    Unit,     ///< The unit's reductions. Threads are numbered, and may own
              ///< private arrays.
    Scan,     ///< The same, and iterations use the running values.
    Search,   ///< The result is the first iteration to leave the loop.
    Carried,  ///< One thread or group runs all in order, and keeps any scalars.
    Elements, ///< Array elements that the loop below only updates.
  };
  enum class Level {
    Launches,  ///< Further launches combine the threads' results.
    Workgroup, ///< Each work-group combines its own.
  };
  /// `x[i] += ...`, with an address that is the same throughout the loop.
  struct Update {
    const Statement *In;
    unsigned Load, Store;
    ReductionOp Op;
  };

  Kind Of = Kind::Unit;
  Level At = Level::Launches;
  llvm::SmallVector<Update, 0> Updates = {};
  /// If not zero, accumulated arrays are first summed in this much shared
  /// memory each.
  unsigned BinBytes = 0;
};

/// The work-group waits for all of its threads, and then runs the child, if
/// there is one.
struct Barrier {
  /// The stores that it makes visible.
  enum class Scope { SharedMemory, AllMemory };
  Scope Orders = Scope::SharedMemory;
};

/// Only the first thread of the work-group runs the child.
struct Leader {};

struct Node {
  template <class Kind> Kind *as() { return std::get_if<Kind>(&What); }
  template <class Kind> const Kind *as() const {
    return std::get_if<Kind>(&What);
  }
  Node &child() {
    assert(Children.size() == 1);
    return Children[0];
  }
  const Node &child() const {
    assert(Children.size() == 1);
    return Children[0];
  }
  /// Puts a new node in this one's place, and this one below it.
  template <class Kind> void insertAbove(Kind Parent) {
    Node Old = std::exchange(*this, Node{std::move(Parent), {}});
    Children.push_back(std::move(Old));
  }

  std::variant<Sequence, Band, Launch, Leaf, InnerLoop, Lockstep, Promote,
               Reduce, Barrier, Leader>
      What;
  std::vector<Node> Children = {};
};

/// Calls Visit with each payload of a kind and its node, parents first. It does
/// not enter kernels.
template <class Kind, class Tree, class Visitor>
void forEach(Tree &Root, Visitor &&Visit) {
  if (auto *Found = Root.template as<Kind>())
    Visit(*Found, Root);
  for (auto &Child : Root.Children)
    forEach<Kind>(Child, Visit);
}

template <class Kind> bool contains(const Node &Root) {
  return Root.as<Kind>() || llvm::any_of(Root.Children, contains<Kind>);
}

/// A Sequence, or the only part. Parts that are sequences are spliced in.
Node sequenceOf(std::vector<Node> Parts);

StatementList statementsOf(const Node &Root);
llvm::SmallVector<Kernel *> kernelsOf(const Node &Root);

/// The dimensions of the bands above a statement, outermost first.
Dimensions pathTo(const Node &Root, const Statement &S);

/// The tree without the other statements, unless none is left.
std::optional<Node> restrictTo(const Node &Root,
                               llvm::ArrayRef<const Statement *> Kept);

/// The tree of an isl schedule, with every band serial.
Node importSchedule(IslContext &Isl, const isl::schedule &Tree,
                    const Statements &Nest);

/// A dimension whose times are yet to be filled in.
DimensionRef newDimension(IslContext &Isl);

/// The pairs that lead from one of From to one of To.
isl::union_map between(const isl::union_map &Pairs,
                       llvm::ArrayRef<const Statement *> From,
                       llvm::ArrayRef<const Statement *> To);

/// The pairs whose ends have the same time, and those that go back in time.
isl::union_map atSameTime(const isl::union_map &Pairs, const Dimension &Dim);
isl::union_map backwards(const isl::union_map &Pairs, const Dimension &Dim);

/// The instances whose time is the dimension's parameter.
isl::set atCurrentTime(const isl::set &Instances, const Statement &S,
                       const Dimension &Dim);

/// The depth of the counter that a time is, if it is no more than that.
std::optional<unsigned> counterOf(const Statement &S, const Dimension &Dim);

/// The loop whose counter is the statement's at this depth.
const llvm::Loop &loopAt(const Statement &S, unsigned Depth);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_TREE_H
