//===- Targets.cpp - The registry of targets ------------------------------===//

#include "Target/Targets.h"
#include "Target/Backend.h"

using namespace llvm;
using namespace offload;

ArrayRef<DeviceTarget> offload::deviceTargets() {
  static constexpr DeviceTarget All[] = {
      {"ptx", "PTX", ".ptx", /*SeparatesTiles=*/false, /*KeepsState=*/false,
       emitPtx},
      {"spirv", "SPIR-V", ".spv", /*SeparatesTiles=*/true, /*KeepsState=*/true,
       emitSpirv},
  };
  return All;
}

const DeviceTarget *offload::findDeviceTarget(StringRef Name) {
  for (const DeviceTarget &Target : deviceTargets())
    if (Target.Name == Name)
      return &Target;
  return nullptr;
}

Error offload::checkTargets(const Options &Opts) {
  for (const std::string &Name : Opts.Targets) {
    if (Name == HostTarget || findDeviceTarget(Name))
      continue;
    std::string Known;
    for (const DeviceTarget &Target : deviceTargets())
      Known += (Target.Name + ", ").str();
    return createStringError("-offload-targets: there is no target '" + Name +
                             "'; use any of " + Known + HostTarget);
  }
  return Error::success();
}

static bool isSecondImage(const DeviceImage &Image) {
  return Image.Target->SeparatesTiles && !Image.IsUntiled;
}

std::string DeviceImage::title() const {
  return ((isSecondImage(*this) ? "tiled " : "") + Target->Title).str();
}

std::string DeviceImage::extension() const {
  return ((isSecondImage(*this) ? ".tiled" : "") + Target->Extension).str();
}
