//===- Lanes.h - The points that one thread runs side by side -------------===//
//
// Below a masked Lockstep, lanes whose points do not exist run all the same, so
// that every thread of a group meets every barrier. They store nothing. On a
// device they load from anywhere in the buffers, and on the host from nowhere.
//
// On the host, the Vector band of a tile makes each lane a vector of points.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_KERNEL_LANES_H
#define OFFLOAD_PASSES_CODEGEN_KERNEL_LANES_H

#include "CodeGen/Kernel/Accesses.h"
#include "CodeGen/Kernel/Position.h"

namespace offload {

class Lanes {
public:
  /// At the tile that Here has been narrowed to.
  Lanes(Entry &E, AccessEmitter &Accesses, const Node &Top,
        const Position &Here);

  /// The points on the first dimension.
  unsigned length() const { return Sizes[0]; }
  unsigned count() const { return Offsets[0].size() * Offsets[1].size(); }
  bool isMasked() const { return Tile.AtEdges == Lockstep::Edges::Masked; }

  /// Whether any point of the tile exists, and whether all do.
  llvm::Value *hasPoints();
  llvm::Value *isWhole();
  /// Whether the wide accesses of the launch's first block are aligned. A
  /// buffer is aligned as the host's memory is, so then all are.
  llvm::Value *isAligned();
  /// To be called once the tile is known to have points.
  void start();

  /// Reads the thread's place anew, so that what follows from it need not wait
  /// in registers since the last time.
  void refresh();
  /// From the tile's corner.
  std::array<llvm::Value *, 2> placeOf(unsigned Lane);
  /// Gives the tile's dimensions the lane's times.
  void bind(unsigned Lane);

  /// The address of an affine access, under the counters that are bound.
  AccessSite siteOf(unsigned Access, unsigned Lane);
  /// Makes one of the statement's accesses for a lane.
  llvm::Value *access(const Statement &S, AccessSite Site, unsigned Lane);
  /// The same where the tile is masked, and the address is final.
  llvm::Value *ifPresent(const AccessSite &Site, unsigned Lane, bool Varies);

  const Lockstep &Tile;
  const Uniformity &Facts;
  const Node *Below;                     ///< What follows the tile's bands.
  std::array<llvm::Value *, 2> Corner{}; ///< The times of the first point.
  unsigned Width = 1;                    ///< The points of one lane.

private:
  llvm::Value *exists(unsigned Lane);
  llvm::Value *inBlock(const Statement &S, AccessSite Site, unsigned Lane);
  llvm::Value *splat(llvm::Value *V) { return B.CreateVectorSplat(Width, V); }
  llvm::Value *steps();
  llvm::Value *asVector(const AccessSite &Site, llvm::Value *Mask);
  llvm::Value *onHost(const AccessSite &Site, unsigned Lane, bool Varies);

  Entry &E;
  llvm::IRBuilder<> &B;
  Model &M;
  AccessEmitter &Accesses;
  Position Here;
  std::array<llvm::SmallVector<unsigned, 8>, 2> Offsets{{{0}, {0}}};
  std::array<const Band *, 2> Threads{};
  std::array<unsigned, 2> Sizes{1, 1};
  std::array<llvm::Value *, 2> InGroup{}, ForAccess{};
  isl::set Points; ///< Those that exist, given what is known here.
  /// On the host: for each row of the tile, the points on the first dimension.
  llvm::SmallVector<Position::Range> Rows;
};

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_KERNEL_LANES_H
