//===- Upgrade.cpp - Units that an older compiler laid out ----------------===//

#include "api/Upgrade.h"

#include "report/Records.h"

#include <cassert>
#include <cstddef>
#include <cstring>
#include <list>
#include <vector>

namespace offload::rt {

using namespace abi;

/// Version 1 does not state its sizes.
constexpr RecordSizes SizesOfVersion1 = {
    /*Unit=*/144, /*Array=*/48, /*SpanInfo=*/24, /*Kernel=*/232,
    /*Field=*/0,  /*Image=*/0,  /*Call=*/56,     /*Variant=*/0};

namespace {
struct UpgradedUnit {
  Unit Record = {};
  std::vector<Array> Arrays;
  std::vector<SpanInfo> Spans;
  std::vector<Kernel> Kernels;
  std::vector<Field> Fields;
  std::vector<Image> Images;
  std::list<std::vector<Variant>> Variants;
};
} // namespace

/// Copies \p Count records of \p Size bytes each into \p Padded.
template <typename Record>
static const Record *pad(const Record *Records, Word Count, Word Size,
                         std::vector<Record> &Padded) {
  assert(Size <= sizeof(Record) && "newer units are not upgraded");
  Padded.resize(Count);
  for (Word I = 0; I < Count; ++I)
    std::memcpy(&Padded[I], reinterpret_cast<const char *>(Records) + I * Size,
                Size);
  return Padded.data();
}

static std::vector<Image> imagesOfVersion1(const Unit &U) {
  std::vector<Image> Images;
  if (U.Ptx)
    Images.push_back({"ptx", 0, U.Ptx, std::strlen(U.Ptx)});
  if (U.Spirv)
    Images.push_back({"spirv", ImageUntiled, U.Spirv, U.SpirvBytes});
  if (U.TiledSpirv)
    Images.push_back({"spirv", 0, U.TiledSpirv, U.TiledSpirvBytes});
  return Images;
}

static void upgrade(const Unit &Old, UpgradedUnit &New) {
  RecordSizes Sizes = Old.Version == 1 ? SizesOfVersion1 : Old.Sizes;
  Unit &U = New.Record;
  // Other threads may be reading State, so it is left out of the copy.
  constexpr size_t StateAt = offsetof(Unit, State);
  constexpr size_t RestAt = offsetof(Unit, Sizes);
  std::memcpy(&U, &Old, StateAt);
  std::memcpy(reinterpret_cast<char *>(&U) + RestAt,
              reinterpret_cast<const char *>(&Old) + RestAt,
              Sizes.Unit - RestAt);
  U.Arrays = pad(U.Arrays, U.NumArrays, Sizes.Array, New.Arrays);
  U.Spans = pad(U.Spans, U.NumSpans, Sizes.SpanInfo, New.Spans);
  U.Kernels = pad(U.Kernels, U.NumKernels, Sizes.Kernel, New.Kernels);
  for (Kernel &K : New.Kernels)
    K.Variants = pad(K.Variants, K.NumVariants, Sizes.Variant,
                     New.Variants.emplace_back());
  U.Fields = pad(U.Fields, U.NumFields, Sizes.Field, New.Fields);
  U.Images = pad(U.Images, U.NumImages, Sizes.Image, New.Images);
  if (Old.Version == 1) {
    New.Images = imagesOfVersion1(U);
    U.NumImages = New.Images.size();
    U.Images = New.Images.data();
  }
  U.Sizes = CurrentSizes;
  U.Sizes.Call = Sizes.Call; // Calls still come from the old code.
}

Unit &inCurrentLayout(abi::Unit &Unit) {
  if ((Unit.Version == AbiVersion &&
       !std::memcmp(&Unit.Sizes, &CurrentSizes, sizeof CurrentSizes)) ||
      isFromNewerCompiler(Unit))
    return Unit;
  void *Known = __atomic_load_n(&Unit.State, __ATOMIC_ACQUIRE);
  if (Known)
    return *static_cast<abi::Unit *>(Known);

  std::scoped_lock Lock(Records::get().Mutex);
  static auto &Copies = *new std::list<UpgradedUnit>;
  if (!Unit.State) {
    upgrade(Unit, Copies.emplace_back());
    __atomic_store_n(&Unit.State, &Copies.back().Record, __ATOMIC_RELEASE);
  }
  return *static_cast<abi::Unit *>(Unit.State);
}

Call inCurrentLayout(const abi::Call &Call, const abi::Unit &Unit) {
  abi::Call Padded = {};
  std::memcpy(&Padded, &Call,
              isFromNewerCompiler(Unit) ? sizeof Padded : Unit.Sizes.Call);
  return Padded;
}

} // namespace offload::rt
