//===- Inspect.cpp - Whether a kernel may be tuned ------------------------===//

#include "layer/Inspect.h"
#include "layer/SourceScan.h"
#include "layer/SpirvScan.h"

using namespace offload::layer;

KernelFacts offload::layer::inspect(cl_kernel Kernel, cl_device_id Device) {
  using Extents = std::array<size_t, 3>;
  auto GroupInfo = Next.clGetKernelWorkGroupInfo;
  KernelFacts Facts;
  Facts.Name = queryText(Next.clGetKernelInfo, Kernel, CL_KERNEL_FUNCTION_NAME);
  Facts.Device = queryText(Next.clGetDeviceInfo, Device, CL_DEVICE_NAME);
  Facts.MaxGroup =
      query<size_t>(GroupInfo, Kernel, Device, CL_KERNEL_WORK_GROUP_SIZE);
  Facts.MaxExtents = query<Extents>(Next.clGetDeviceInfo, Device,
                                    CL_DEVICE_MAX_WORK_ITEM_SIZES);

  auto Program =
      query<cl_program>(Next.clGetKernelInfo, Kernel, CL_KERNEL_PROGRAM);
  std::string Source =
      queryBytes(Next.clGetProgramInfo, Program, CL_PROGRAM_SOURCE)
          .value_or("");
  if (!Source.empty())
    Source.pop_back();
  std::string Il =
      queryBytes(Next.clGetProgramInfo, Program, CL_PROGRAM_IL).value_or("");
  std::string Options = queryText(Next.clGetProgramBuildInfo, Program, Device,
                                  CL_PROGRAM_BUILD_OPTIONS);
  Facts.Hash = std::hash<std::string>()(Facts.Name + '\n' + Options + '\n' +
                                        Source + Il);

  if (query<Extents>(GroupInfo, Kernel, Device,
                     CL_KERNEL_COMPILE_WORK_GROUP_SIZE)[0])
    Facts.Obstacle = "it requires a size";
  else if (!Il.empty())
    Facts.Obstacle = scanSpirv(Il);
  else if (!Source.empty())
    Facts.Obstacle = scanSource(Source, Options, Facts.Name);
  else
    Facts.Obstacle = "it has neither source nor SPIR-V to inspect";
  return Facts;
}
