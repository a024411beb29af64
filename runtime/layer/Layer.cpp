//===- Layer.cpp - Tunes the work-group sizes of an unmodified program ----===//
//
// An OpenCL layer: the ICD loader calls it in place of the driver. It changes
// only the local size of kernels that cannot tell, and turns on profiling so
// that it can time them.
//
//===----------------------------------------------------------------------===//

#include "layer/Launch.h"

#include <CL/cl_layer.h>
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <vector>

using namespace offload::layer;

cl_icd_dispatch offload::layer::Next;

static cl_command_queue createQueue(cl_context Context, cl_device_id Device,
                                    cl_command_queue_properties Flags,
                                    cl_int *Status) {
  return Next.clCreateCommandQueue(Context, Device,
                                   Flags | CL_QUEUE_PROFILING_ENABLE, Status);
}

static cl_command_queue createQueueWith(cl_context Context, cl_device_id Device,
                                        const cl_queue_properties *Given,
                                        cl_int *Status) {
  std::vector<cl_queue_properties> Properties = {CL_QUEUE_PROPERTIES,
                                                 CL_QUEUE_PROFILING_ENABLE};
  for (const cl_queue_properties *Pair = Given; Pair && *Pair; Pair += 2) {
    if (Pair[0] == CL_QUEUE_PROPERTIES)
      Properties[1] |= Pair[1];
    else
      Properties.insert(Properties.end(), Pair, Pair + 2);
  }
  Properties.push_back(0);
  return Next.clCreateCommandQueueWithProperties(Context, Device,
                                                 Properties.data(), Status);
}

// A new kernel may have the address of one that was released.

static cl_kernel createKernel(cl_program Program, const char *Name,
                              cl_int *Status) {
  cl_kernel Kernel = Next.clCreateKernel(Program, Name, Status);
  forgetKernel(Kernel);
  return Kernel;
}

static cl_kernel cloneKernel(cl_kernel Original, cl_int *Status) {
  cl_kernel Kernel = Next.clCloneKernel(Original, Status);
  forgetKernel(Kernel);
  return Kernel;
}

static cl_int createKernels(cl_program Program, cl_uint Room,
                            cl_kernel *Kernels, cl_uint *Count) {
  cl_uint Made = 0;
  cl_int Status = Next.clCreateKernelsInProgram(Program, Room, Kernels, &Made);
  if (Status != CL_SUCCESS)
    return Status;
  if (Kernels)
    std::for_each(Kernels, Kernels + Made, forgetKernel);
  if (Count)
    *Count = Made;
  return Status;
}

#pragma GCC visibility push(default)

cl_int clGetLayerInfo(cl_layer_info Name, size_t Room, void *Value,
                      size_t *Size) {
  cl_layer_api_version Version = CL_LAYER_API_VERSION_100;
  if (Name != CL_LAYER_API_VERSION || (Value && Room < sizeof(Version)))
    return CL_INVALID_VALUE;
  if (Value)
    std::memcpy(Value, &Version, sizeof(Version));
  if (Size)
    *Size = sizeof(Version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint Entries, const cl_icd_dispatch *Target,
                   cl_uint *OwnEntries, const cl_icd_dispatch **Own) {
  // The loader fills the null entries from the next layer's.
  static cl_icd_dispatch Overrides;
  constexpr size_t Known = sizeof(cl_icd_dispatch) / sizeof(void *);
  constexpr size_t Needed =
      offsetof(cl_icd_dispatch, clCloneKernel) / sizeof(void *) + 1;
  // A layer that is listed twice would call itself.
  if (!Target || !OwnEntries || !Own || Entries < Needed || Next.clCreateKernel)
    return CL_INVALID_VALUE;
  std::memcpy(&Next, Target, std::min<size_t>(Entries, Known) * sizeof(void *));

  Overrides.clCreateCommandQueue = createQueue;
  Overrides.clCreateCommandQueueWithProperties = createQueueWith;
  Overrides.clCreateKernel = createKernel;
  Overrides.clCloneKernel = cloneKernel;
  Overrides.clCreateKernelsInProgram = createKernels;
  Overrides.clEnqueueNDRangeKernel = launchTuned;
  *Own = &Overrides;
  *OwnEntries = Known;
  std::atexit(finishTuning);
  return CL_SUCCESS;
}

#pragma GCC visibility pop
