//===- GeometryTest.cpp - The grids of launches ---------------------------===//

#include "Sandbox.h"

#include "launch/Geometry.h"

namespace test {

using namespace offload::rt;

struct Tiles : testing::Test {
  Tiles() {
    Gpu.IsGpu = true;
    Gpu.ComputeUnits = 132;
    Gpu.Threads = 131072;
    Gpu.MaxGroupSide = {1024, 1024, 64};
    Gpu.MaxGroups = {INT32_MAX, 65535, 65535};
    Product.Group[0] = Product.Group[1] = 16;
    Product.Tile[0] = Product.Tile[1] = 128;
    Product.Tile[2] = 16;
  }

  std::optional<Grid> gridFor(Extents Sizes, uint64_t Trips) {
    return gridOfTiles(Gpu, Product, Entry, Sizes, Trips);
  }

  DeviceInfo Gpu;
  offload::abi::Kernel Product{};
  Function Entry{this, nullptr, 1024};
};

TEST_F(Tiles, CoverALargeProduct) {
  checkApart({}, [this] {
    Grid Shape = gridFor({4096, 1000, 3}, 4096).value_or(Grid());
    EXPECT_EQ(Shape.Group, (Extents{16, 16, 1}));
    EXPECT_EQ(Shape.Groups, (Extents{32, 8, 3}));
  });
}

TEST_F(Tiles, AreNotUsedMostlyEmpty) {
  checkApart({}, [this] {
    EXPECT_FALSE(gridFor({100000, 8, 1}, 4096));
    EXPECT_FALSE(gridFor({4096, 4096, 1}, 3));
  });
}

TEST_F(Tiles, AreNotUsedIfTooFewToFillTheDevice) {
  checkApart({}, [this] { EXPECT_FALSE(gridFor({256, 256, 1}, 4096)); });
}

TEST_F(Tiles, NeedTheirWholeGroup) {
  checkApart({}, [this] {
    Entry.MaxGroup = 128;
    EXPECT_FALSE(gridFor({4096, 4096, 1}, 4096));
  });
}

TEST_F(Tiles, FeedColumnsOnlyIfThoseAreFew) {
  checkApart({}, [this] {
    Product = {};
    Product.Flags = offload::abi::KernelTiledIfNarrow;
    Product.Group[0] = 64;
    Product.Group[1] = Product.Tile[1] = 1;
    Product.Tile[0] = 16;
    Product.Tile[2] = 128;
    EXPECT_TRUE(gridFor({4096, 1, 1}, 4096));
    EXPECT_FALSE(gridFor({1000000, 1, 1}, 4096));
  });
}

TEST_F(Tiles, AreUsedAtAnySizeOnRequest) {
  checkApart({{"OFFLOAD_TILES", "1"}},
             [this] { EXPECT_TRUE(gridFor({9, 9, 1}, 9)); });
}

} // namespace test
