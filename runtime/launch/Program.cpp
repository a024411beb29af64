//===- Program.cpp - A unit's kernels on one device -----------------------===//

#include "launch/Program.h"

#include "launch/Variants.h"
#include "support/FloatMode.h"
#include "support/Settings.h"

namespace offload::rt {

using namespace abi;

/// A CPU's shared memory is only its cache, and its barriers are costly.
static bool wantsTiles(const DeviceInfo &Info) {
  return settings().Tiles.value_or(Info.IsGpu);
}

/// Null if the unit has none for the device's target.
static const Image *chooseImage(const Unit &U, const DeviceInfo &Info) {
  const Image *Best = nullptr;
  for (const Image *I = U.Images; I != U.Images + U.NumImages; ++I)
    if (I->Target == Info.Target &&
        (!Best || wantsTiles(Info) == !(I->Flags & ImageUntiled)))
      Best = I;
  return Best;
}

static Error missingTarget(const DeviceInfo &Info) {
  return {Reason::NoImage,
          "the loop was compiled without the " +
              std::string(Info.isHost() ? "cpu" : Info.Target) +
              " target, which " + Info.Name + " needs"};
}

static Error checkFeatures(const Unit &U, const DeviceInfo &Info) {
  auto Unsupported = [&](const char *Feature) {
    return Error(Reason::UnsupportedDevice, Info.Name + " has no " + Feature);
  };
  if (U.Flags & UnitUsesDouble && !Info.HasDoubles)
    return Unsupported("double precision");
  if (U.Flags & UnitUsesAtomics64 && !Info.HasAtomics64)
    return Unsupported("64-bit atomics");
  if (U.Flags & UnitStrictFp && U.Flags & UnitUsesFloat && !Info.HasIeeeFloats)
    return Unsupported("IEEE 754 single precision, which -offload-fp=strict "
                       "needs");
  return {};
}

static Error findDeviceEntries(Device &On, const Unit &U, uint64_t Identity,
                               Program &Result) {
  const Image *Code = chooseImage(U, On.info());
  if (!Code)
    return missingTarget(On.info());
  OFFLOAD_TRY(checkFeatures(U, On.info()));

  bool UsesTiles = wantsTiles(On.info()) && !(Code->Flags & ImageUntiled);
  std::vector<const char *> Names;
  for (Word K = 0; K < U.NumKernels; ++K) {
    size_t Before = Names.size();
    for (Word Which = 0; Which < NumEntries; ++Which)
      Names.push_back(Which == EntryMain || Which == EntryTiled
                          ? nullptr
                          : U.Kernels[K].Names[Which]);
    for (const Variant &V : Variants(U.Kernels[K]))
      Names.push_back(!V.Form.Group[0] || UsesTiles ? V.Name : nullptr);
    Result.Kernels.emplace_back(Names.size() - Before);
  }
  const LoadedImage &Loaded = On.load(
      Identity, {static_cast<const char *>(Code->Bytes), Code->Size}, Names);
  OFFLOAD_TRY(Loaded.Status);
  auto Next = Loaded.Functions.begin();
  for (std::vector<Function> &Entries : Result.Kernels)
    for (Function &Each : Entries)
      Each = *Next++;
  return {};
}

Program loadProgram(Device &On, const abi::Unit &Unit, uint64_t Identity) {
  Program Result;
  if (!On.info().isHost())
    Result.Status = findDeviceEntries(On, Unit, Identity, Result);
  else if (Unit.NumKernels && !Unit.Kernels[0].Host[EntryMain])
    Result.Status = missingTarget(On.info());
  return Result;
}

Error checkFloatMode(const abi::Unit &Unit, const DeviceInfo &Info) {
  FloatMode Mode = RuntimeFloatScope::programMode();
  if (Mode.isDefault() ||
      !(Unit.Flags & (abi::UnitUsesFloat | abi::UnitUsesDouble)))
    return {};
  if (Mode.traps())
    return {Reason::FloatingPointMode,
            "floating-point traps are on, and only the serial loop stops at "
            "the operation that causes one"};
  if (Info.InPlace)
    return {};
  if (!Mode.roundsToNearest())
    return {Reason::FloatingPointMode,
            "the program has changed the rounding direction, but " + Info.Name +
                " rounds to nearest"};
  if (Unit.Flags & abi::UnitIgnoresDenormals)
    return {};
  return {Reason::FloatingPointMode,
          "the program flushes denormals to zero, but " + Info.Name +
              " keeps them"};
}

} // namespace offload::rt
