//===- UpgradeTest.cpp - Records of other sizes ---------------------------===//

#include "api/Upgrade.h"
#include "report/Records.h"

#include <cstddef>
#include <gtest/gtest.h>

namespace offload::rt {

static abi::Unit emptyUnit() {
  abi::Unit Result = {};
  Result.Version = abi::AbiVersion;
  Result.Sizes = abi::CurrentSizes;
  return Result;
}

TEST(Upgrade, LeavesACurrentUnitAlone) {
  abi::Unit Current = emptyUnit();
  EXPECT_EQ(&inCurrentLayout(Current), &Current);
}

TEST(Upgrade, PadsShorterRecordsWithZeros) {
  const std::array<abi::Word, 4> TwoShortSpans = {1, 2, 3, 4};
  abi::Unit Old = emptyUnit();
  Old.NumSpans = 2;
  Old.Spans = reinterpret_cast<const abi::SpanInfo *>(TwoShortSpans.data());
  Old.Sizes.SpanInfo = offsetof(abi::SpanInfo, Table);
  Old.Sizes.Call = offsetof(abi::Call, Launches);

  abi::Unit &New = inCurrentLayout(Old);
  EXPECT_EQ(&New, &inCurrentLayout(Old));
  EXPECT_EQ(New.Spans[1].Array, 3U);
  EXPECT_EQ(New.Spans[1].Flags, 4U);
  EXPECT_EQ(New.Spans[0].Table, 0U);

  abi::Call Given = {};
  Given.Items = Given.Launches = 7;
  EXPECT_EQ(inCurrentLayout(Given, New).Items, 7U);
  EXPECT_EQ(inCurrentLayout(Given, New).Launches, 0U);
}

TEST(Upgrade, TakesLongerRecordsForANewerCompiler) {
  abi::Unit Newer = emptyUnit();
  EXPECT_FALSE(isFromNewerCompiler(Newer));
  Newer.Sizes.Kernel += sizeof(abi::Word);
  EXPECT_TRUE(isFromNewerCompiler(Newer));
  EXPECT_EQ(&inCurrentLayout(Newer), &Newer);
}

} // namespace offload::rt
