//===- Discovery.cpp - Listing OpenCL devices -----------------------------===//

#include "opencl/Discovery.h"

#include "opencl/ClDevice.h"
#include "support/Text.h"

#include <algorithm>

namespace offload::rt::cl {

/// \p Versions is such as "SPIR-V_1.0 SPIR-V_1.2".
static bool acceptsOurSpirv(const std::string &Versions) {
  constexpr std::string_view Prefix = "SPIR-V_1.";
  for (std::string_view Version : split(Versions, ' '))
    if (uint64_t Minor; Version.substr(0, Prefix.size()) == Prefix &&
                        parse(Version.substr(Prefix.size()), Minor) &&
                        Minor >= 2)
      return true;
  return false;
}

static std::string whyUnusable(const Driver &Cl, Handle Id) {
  if (!Cl.ask<Uint>(Id, DeviceAvailable))
    return "the driver marks it as unavailable";
  std::string Versions = Cl.askText(Id, DeviceIlVersion);
  if (Versions.empty())
    return "its driver accepts no SPIR-V";
  if (!acceptsOurSpirv(Versions))
    return "its driver accepts " + Versions + ", but kernels are SPIR-V 1.2";
  if (Cl.ask<Uint>(Id, DeviceAddressBits) != 64 ||
      !Cl.ask<Uint>(Id, DeviceLittleEndian))
    return "it is not a 64-bit little-endian device";
  return {};
}

static DeviceInfo describe(const Driver &Cl, Handle Id) {
  DeviceInfo Info;
  Info.Image = ImageKind::Spirv;
  Info.IsGpu = Cl.ask<Bits>(Id, DeviceType) & (TypeGpu | TypeAccelerator);
  Info.Memory = Cl.ask<uint64_t>(Id, DeviceMemory);
  Info.LargestBuffer = Cl.ask<uint64_t>(Id, DeviceMaxAllocation);
  Info.ComputeUnits = std::max(Cl.ask<Uint>(Id, DeviceComputeUnits), 1U);
  Info.Model = format("%s, %u compute units",
                      Cl.askText(Id, DeviceName).c_str(), Info.ComputeUnits);
  Info.Threads = std::min<uint64_t>(
      uint64_t(Info.ComputeUnits) * (Info.IsGpu ? 1024 : 64), MostFoldThreads);
  // Some drivers count the threads of a launch in 32 bits.
  Info.MaxGroups = {1 << 20, 65535, 65535};

  std::vector<size_t> Sides(
      std::max(Cl.ask<Uint>(Id, DeviceMaxDimensions), 3U));
  Cl.GetDeviceInfo(Id, DeviceMaxItemSizes, Sides.size() * sizeof(size_t),
                   Sides.data(), nullptr);
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Info.MaxGroupSide[Axis] = std::max<size_t>(Sides[Axis], 1);

  if (!Cl.ask<Bits>(Id, DeviceDoubleFp))
    Info.Lacks |= abi::UnitUsesDouble;
  if (Cl.askText(Id, DeviceExtensions).find("cl_khr_int64_base_atomics") ==
      std::string::npos)
    Info.Lacks |= abi::UnitUsesAtomics64;
  if (~Cl.ask<Bits>(Id, DeviceSingleFp) & (FpDenormals | FpRoundedDivideSqrt))
    Info.Lacks |= abi::UnitStrictFp;
  return Info;
}

Error discover(std::vector<Offer> &Offers) {
  static Driver Cl;
  OFFLOAD_TRY(Cl.load());
  Uint Count = 0;
  Int Code = Cl.GetPlatformIDs(0, nullptr, &Count);
  if (Code == PlatformNotFound || (Code == Success && !Count))
    return {Reason::NoDevice, "no OpenCL driver is installed"};
  std::vector<Handle> Platforms(Count);
  if (Code == Success)
    Code = Cl.GetPlatformIDs(Count, Platforms.data(), nullptr);
  OFFLOAD_TRY(check("clGetPlatformIDs", Code, Reason::NoDevice));

  for (Handle Platform : Platforms) {
    if (Cl.GetDeviceIDs(Platform, TypeAll, 0, nullptr, &Count))
      continue;
    std::vector<Handle> Ids(Count);
    if (Cl.GetDeviceIDs(Platform, TypeAll, Count, Ids.data(), nullptr))
      continue;
    for (Handle Id : Ids) {
      DeviceInfo Info = describe(Cl, Id);
      Info.Name = "opencl:" + std::to_string(Offers.size());
      Offers.push_back(
          {Info, whyUnusable(Cl, Id), [=](std::unique_ptr<Device> &Result) {
             return ClDevice::open(Cl, Platform, Id, Info, Result);
           }});
    }
  }
  return {};
}

} // namespace offload::rt::cl
