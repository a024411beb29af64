//===- TargetInfo.cpp - What the mapping knows of the hardware ------------===//

#include "Mapping/TargetInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;
using namespace offload;

TargetInfo TargetInfo::device() {
  TargetInfo Info;
  Info.SubgroupSize = 32;
  Info.SharedBytes = 32 * 1024 - 256; // OpenCL promises 32 KB.
  Info.RegisterBytes = 256;
  Info.VectorBytes = 16;
  Info.Typical = {/*Units=*/132, /*ResidentThreads=*/1536};
  return Info;
}

/// TargetTransformInfo gives the width that suits ordinary loops. A product is
/// worth the widest vectors that the processor has.
TargetInfo TargetInfo::host(const Function &F) {
  SmallVector<StringRef> Features;
  F.getFnAttribute("target-features").getValueAsString().split(Features, ',');
  bool HasAvx512 = is_contained(Features, "+avx512f");
  TargetInfo Info;
  Info.Kind = Flavor::Host;
  Info.VectorBytes = HasAvx512 ? 64 : is_contained(Features, "+avx") ? 32 : 16;
  bool HasMany =
      HasAvx512 || Triple(F.getParent()->getTargetTriple()).isAArch64();
  // Of 32 or 16, the rest are for operands.
  Info.RegisterBytes = (HasMany ? 24 : 12) * Info.VectorBytes;
  Info.Typical = {/*Units=*/4, /*ResidentThreads=*/1};
  return Info;
}
