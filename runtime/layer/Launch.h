//===- Launch.h - Launching with a tuned work-group size ------------------===//
//
// Where the layer replaces a launch's work-group size by the tuner's.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAYER_LAUNCH_H
#define OFFLOAD_RUNTIME_LAYER_LAUNCH_H

#include "layer/Driver.h"

namespace offload::layer {

/// Stands in for clEnqueueNDRangeKernel.
cl_int launchTuned(cl_command_queue Queue, cl_kernel Kernel, cl_uint Rank,
                   const size_t *Offset, const size_t *Global,
                   const size_t *Local, cl_uint NumWaits, const cl_event *Waits,
                   cl_event *Event);

void forgetKernel(cl_kernel Kernel);

/// Saves the history and, under OFFLOAD_REPORT=1, says what was done.
void finishTuning();

} // namespace offload::layer

#endif // OFFLOAD_RUNTIME_LAYER_LAUNCH_H
