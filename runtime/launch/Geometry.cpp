//===- Geometry.cpp - The grid for a launch -------------------------------===//

#include "launch/Geometry.h"

#include "support/Settings.h"

#include <algorithm>
#include <cassert>

namespace offload::rt {

static unsigned defaultSize(const DeviceInfo &Info) {
  return Info.IsGpu ? 256 : 32;
}

std::vector<unsigned> groupSizes(const DeviceInfo &Info,
                                 const Function &Entry) {
  std::vector<unsigned> Sizes = {std::min(defaultSize(Info), Entry.MaxGroup)};
  for (unsigned Size = 64; Size <= std::min(Entry.MaxGroup, 1024U); Size *= 2)
    if (Size != Sizes[0])
      Sizes.push_back(Size);
  return Sizes;
}

static uint64_t powerOfTwoAbove(uint64_t N) {
  return N <= 1 ? 1 : uint64_t(2) << std::min(floorLog2(N - 1), 20U);
}

Grid gridOver(const DeviceInfo &Info, const Function &Entry,
              const Extents &Sizes, unsigned GroupSize) {
  assert(Entry.MaxGroup && "a work-group has at least one thread");
  uint64_t Size = settings().GroupSize ? settings().GroupSize : GroupSize;
  if (!Size) {
    // A few large groups would leave compute units idle.
    for (Size = defaultSize(Info);
         Size > 32 && itemsOf(Sizes) / Size < Info.ComputeUnits;)
      Size /= 2;
  }
  Size = uint64_t(1) << floorLog2(std::min<uint64_t>(Size, Entry.MaxGroup));

  Grid Shape;
  auto Grow = [&](size_t Axis, uint64_t Limit) {
    Limit = std::min({Limit, Info.MaxGroupSide[Axis]});
    for (; Size > 1 && 2 * Shape.Group[Axis] <= Limit; Size /= 2)
      Shape.Group[Axis] *= 2;
  };
  if (Info.IsGpu) {
    // Rows of 64 coalesce, and the rows of one group share cache lines.
    Grow(0, std::min<uint64_t>(powerOfTwoAbove(Sizes[0]), 64));
    for (size_t Axis : {1, 0, 2})
      Grow(Axis, powerOfTwoAbove(Sizes[Axis]));
  } else {
    // CPU drivers compile a kernel again for each shape of group.
    Grow(0, Size);
  }
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Shape.Groups[Axis] = std::min(divideUp(Sizes[Axis], Shape.Group[Axis]),
                                  Info.MaxGroups[Axis]);
  return Shape;
}

Extents tilesOf(const abi::Shape &Form, Extents Sizes) {
  for (size_t Axis : {0, 1})
    Sizes[Axis] = divideUp(Sizes[Axis], std::max<Word>(Form.Tile[Axis], 1));
  return Sizes;
}

Grid gridOfTiles(const DeviceInfo &Info, const Extents &Tiles,
                 const Extents &Group) {
  Grid Shape;
  Shape.Group = Group;
  Shape.IsGroupFixed = true;
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Shape.Groups[Axis] = std::min(Tiles[Axis], Info.MaxGroups[Axis]);
  return Shape;
}

} // namespace offload::rt
