//===- Discovery.cpp - Listing OpenCL devices -----------------------------===//

#include "backends/opencl/Discovery.h"

#include "backends/opencl/RemoteClient.h"
#include "backends/opencl/RemoteDevice.h"
#include "support/Text.h"

#include <algorithm>
#include <cstdlib>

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
  Info.Target = "spirv";
  Info.IsGpu = Cl.ask<Bits>(Id, DeviceType) & (TypeGpu | TypeAccelerator);
  constexpr Uint Nvidia = 0x10de;
  Info.IsPoclCuda = Cl.ask<Uint>(Id, DeviceVendorId) == Nvidia;
  Info.Memory = Cl.ask<uint64_t>(Id, DeviceMemory);
  Info.LargestBuffer = Cl.ask<uint64_t>(Id, DeviceMaxAllocation);
  Info.MaxSharedBytes = Cl.ask<uint64_t>(Id, DeviceLocalMemory);
  Info.ComputeUnits = std::max(Cl.ask<Uint>(Id, DeviceComputeUnits), 1U);
  Info.Model = format("%s, %u compute units",
                      Cl.askText(Id, DeviceName).c_str(), Info.ComputeUnits);
  Info.Threads = std::min<uint64_t>(
      uint64_t(Info.ComputeUnits) * (Info.IsGpu ? 1024 : 64), MostBusyThreads);
  // Some drivers count the threads of a launch in 32 bits.
  Info.MaxGroups = {1 << 20, 65535, 65535};

  std::vector<size_t> Sides(
      std::max(Cl.ask<Uint>(Id, DeviceMaxDimensions), 3U));
  Cl.GetDeviceInfo(Id, DeviceMaxItemSizes, Sides.size() * sizeof(size_t),
                   Sides.data(), nullptr);
  for (size_t Axis = 0; Axis < 3; ++Axis)
    Info.MaxGroupSide[Axis] = std::max<size_t>(Sides[Axis], 1);

  if (!Cl.ask<Bits>(Id, DeviceDoubleFp))
    Info.HasDoubles = false;
  if (Cl.askText(Id, DeviceExtensions).find("cl_khr_int64_base_atomics") ==
      std::string::npos)
    Info.HasAtomics64 = false;
  if (~Cl.ask<Bits>(Id, DeviceSingleFp) & (FpDenormals | FpRoundedDivideSqrt))
    Info.HasIeeeFloats = false;
  return Info;
}

void announceServers() {
  std::string Kinds;
  size_t Index = 0;
  for (const std::string &Server : settings().Servers) {
    Kinds += Kinds.empty() ? "remote" : " remote";
    // After the # comes the address at which other servers reach this one. They
    // have no need to, and a refused connection would end their session, while
    // a name that no host can have is passed over.
    setenv(format("POCL_REMOTE%zu_PARAMETERS", Index++).c_str(),
           (Server + "#-").c_str(), 1);
  }
  if (Kinds.empty())
    return;
  setenv("POCL_DEVICES", Kinds.c_str(), 1);
  // To sort its platforms, the loader would connect before mendRemoteClient.
  setenv("OCL_ICD_PLATFORM_SORT", "none", 1);
}

static std::string addressOfServer(const std::string &Server) {
  return Server.substr(0, Server.find('/'));
}

static std::string allServers() {
  std::string List;
  for (const std::string &Server : settings().Servers)
    List += (List.empty() ? "" : " or ") + addressOfServer(Server);
  return List;
}

static std::vector<Handle> devicesOf(const Driver &Cl, Handle Platform) {
  Uint Count = 0;
  if (Cl.GetDeviceIDs(Platform, TypeAll, 0, nullptr, &Count))
    return {};
  std::vector<Handle> Ids(Count);
  if (Cl.GetDeviceIDs(Platform, TypeAll, Count, Ids.data(), nullptr))
    return {};
  return Ids;
}

static bool isPocl(const Driver &Cl, Handle Platform) {
  return readText([&](size_t Size, void *Value, size_t *Needed) {
           return Cl.GetPlatformInfo(Platform, PlatformName, Size, Value,
                                     Needed);
         }) == "Portable Computing Language";
}

/// \p Server is null for a device of this machine.
static void addDevice(const Driver &Cl, Handle Platform, Handle Id,
                      const std::string *Server,
                      std::vector<ListedDevice> &Listed) {
  DeviceInfo Info = describe(Cl, Id);
  Info.Name = "opencl:" + std::to_string(Listed.size());
  if (Server) {
    Info.IsRemote = true;
    Info.Server = addressOfServer(*Server);
    Info.Model += ", remote";
  }
  auto Open = [=, &Cl](std::unique_ptr<Device> &Result) {
    if (Info.IsRemote)
      return openRemote(Cl, Platform, Id, Info, Result);
    std::unique_ptr<ClDevice> Opened;
    Error Failed = ClDevice::open(Cl, Platform, Id, Info, Opened);
    Result = std::move(Opened);
    return Failed;
  };
  Listed.push_back({Info, whyUnusable(Cl, Id), Open});
}

static Error listAll(const Driver &Cl, std::vector<ListedDevice> &Listed) {
  Uint Count = 0;
  Int Code = Cl.GetPlatformIDs(0, nullptr, &Count);
  if (Code == PlatformNotFound || (Code == Success && !Count))
    return {Reason::NoDevice, "no OpenCL driver is installed"};
  std::vector<Handle> Platforms(Count);
  if (Code == Success)
    Code = Cl.GetPlatformIDs(Count, Platforms.data(), nullptr);
  OFFLOAD_TRY(check("clGetPlatformIDs", Code, Reason::NoDevice));

  if (const auto &Servers = settings().Servers; !Servers.empty()) {
    auto Pocl = std::find_if(Platforms.begin(), Platforms.end(),
                             [&](Handle P) { return isPocl(Cl, P); });
    if (Pocl == Platforms.end())
      return {Reason::NoDevice, "OFFLOAD_REMOTE needs PoCL's remote driver"};
    mendRemoteClient(*Pocl);
    // PoCL lists no device at all if it cannot reach one of them.
    std::vector<Handle> Ids = devicesOf(Cl, *Pocl);
    if (Ids.size() != Servers.size())
      return {Reason::NoDevice,
              "cannot reach the device at " + allServers() +
                  "; is pocld running there, and is PoCL's remote driver "
                  "installed here?"};
    for (size_t I = 0; I < Ids.size(); ++I)
      addDevice(Cl, *Pocl, Ids[I], &Servers[I], Listed);
    Platforms.erase(Pocl);
  }
  for (Handle Platform : Platforms)
    for (Handle Id : devicesOf(Cl, Platform))
      addDevice(Cl, Platform, Id, nullptr, Listed);
  return {};
}

Error discover(std::vector<ListedDevice> &Listed) {
  static Driver Cl;
  OFFLOAD_TRY(Cl.load());
  if (settings().Servers.empty())
    return listAll(Cl, Listed);
  auto Found = std::make_shared<std::vector<ListedDevice>>();
  OFFLOAD_TRY(withDeadline(allServers(), [=] { return listAll(Cl, *Found); }));
  Listed = *Found;
  return {};
}

} // namespace offload::rt::cl
