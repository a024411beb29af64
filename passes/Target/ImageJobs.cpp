//===- ImageJobs.cpp - Compile kernels for every device target ------------===//

#include "Target/ImageJobs.h"
#include "CodeGen/Kernel/Kernels.h"
#include "llvm/Bitcode/BitcodeWriter.h"

using namespace llvm;
using namespace offload;

ImageJobs::ImageJobs(const Module &Kernels, const Options &Opts) {
  bool HasTiles = any_of(Kernels, [](const Function &F) {
    return F.hasFnAttribute(neutral::Tiled);
  });
  for (const DeviceTarget &Target : deviceTargets()) {
    if (!Opts.wants(Target.Name))
      continue;
    if (Target.SeparatesTiles)
      Jobs.push_back({{&Target, /*IsUntiled=*/true, ""}, Worker::acquire()});
    if (!Target.SeparatesTiles || HasTiles)
      Jobs.push_back({{&Target, /*IsUntiled=*/false, ""}, Worker::acquire()});
  }
  if (Jobs.empty())
    return;
  std::string Bitcode;
  raw_string_ostream Stream(Bitcode);
  WriteBitcodeToFile(Kernels, Stream);
  for (Job &Each : Jobs)
    if (Each.Runner)
      (*Each.Runner)->start(Each.Image, Bitcode, Opts);
}

SmallVector<DeviceImage, 0>
ImageJobs::finish(function_ref<void(const DeviceImage &, Error)> OnFailure) {
  SmallVector<DeviceImage, 0> Built;
  for (Job &Each : Jobs) {
    Error E = Each.Runner ? (*Each.Runner)->finish().moveInto(Each.Image.Bytes)
                          : Each.Runner.takeError();
    if (E)
      OnFailure(Each.Image, std::move(E));
    else
      Built.push_back(std::move(Each.Image));
  }
  // In reverse, so that each target meets the worker that it has warmed up.
  for (Job &Each : reverse(Jobs))
    if (Each.Runner)
      Worker::release(std::move(*Each.Runner));
  return Built;
}
