//===- VariantsTest.cpp - Choosing among the variants of a kernel ---------===//

#include "Sandbox.h"

#include "launch/Geometry.h"
#include "launch/Variants.h"

namespace test {

using namespace offload::rt;

/// A kernel as version 1 describes it.
struct Tiles : testing::Test {
  Tiles() {
    Gpu.Target = "ptx";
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
    Function Entries[] = {{this, nullptr, 1024}, Entry};
    ChosenVariant Best =
        chooseVariant(Product, Entries, Gpu, {Sizes, Trips, 0, 0, UINT64_MAX});
    if (!Best.Group[0])
      return std::nullopt;
    return gridOfTiles(Gpu, tilesOf(Best.Of.Form, Sizes), Best.Group);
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
    EXPECT_FALSE(gridFor({4096, 4096, 1}, 1));
  });
}

TEST_F(Tiles, AreNotUsedIfTooFewToFillTheDevice) {
  checkApart({}, [this] { EXPECT_FALSE(gridFor({128, 128, 1}, 4096)); });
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

struct Listed : Tiles {
  Listed() {
    Product = {};
    Product.NumVariants = List.size();
    Product.Variants = List.data();
    List[0].Label = "plain";
    List[0].Form = {{0, 0}, {1, 1}, 1, 0, {20, 140}, {500, 130}};
    List[1].Label = "cooperative";
    List[1].Form = {{32, 1}, {1, 1}, 32, 5, {70, 25}, {700, 130}};
  }

  ChosenVariant choose(const LaunchSize &Launch) {
    Function Entries[] = {Entry, Entry};
    return chooseVariant(Product, Entries, Gpu, Launch);
  }

  std::array<offload::abi::Variant, 2> List{};
};

TEST_F(Listed, GroupsGrowAsPointsGetFewer) {
  checkApart({}, [this] {
    EXPECT_EQ(choose({{1000000, 1, 1}, 2, 0, 0, UINT64_MAX}).Group[0], 0U);
    EXPECT_EQ(choose({{1000000, 1, 1}, 200, 0, 0, UINT64_MAX}).Group[0], 32U);
    EXPECT_EQ(choose({{4, 1, 1}, 100000, 0, 0, UINT64_MAX}).Group[0], 1024U);
  });
}

TEST_F(Listed, LimitsComeBeforeARequest) {
  checkApart({{"OFFLOAD_VARIANT", "cooperative"}}, [this] {
    List[1].BinBytes = 1024;
    EXPECT_EQ(choose({{1000000, 1, 1}, 2, 1024, 0, 32}).Group[0], 32U);
    EXPECT_EQ(choose({{1000000, 1, 1}, 2, 1025, 0, 32}).Group[0], 0U);
    EXPECT_EQ(choose({{1000000, 1, 1}, 2, 1024, 0, 31}).Group[0], 0U);
  });
}

} // namespace test
