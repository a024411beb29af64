//===- DriverConstants.cpp - Our declarations against the vendors' --------===//

#include "backends/opencl/Driver.h"
#include "cudart/NativeDriver.h"

#define SAME(Ours, Theirs) static_assert(int64_t(Ours) == int64_t(Theirs))

/// Whether two functions take and return values of the same sizes.
template <typename R1, typename... P1, typename R2, typename... P2>
constexpr bool isAlike(R1 (*)(P1...), R2 (*)(P2...)) {
  return sizeof(R1) == sizeof(R2) && ((sizeof(P1) == sizeof(P2)) && ...);
}
#define ALIKE(Ours, Theirs)                                                    \
  static_assert(isAlike(decltype(Ours)(), decltype (&Theirs)()));

#if __has_include(<CL/cl.h>)
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
namespace offload::rt::cl {
#define CHECK_CL(Result, Name, ...) ALIKE(Driver::Name, cl##Name)
OFFLOAD_CL_FUNCTIONS(CHECK_CL)
SAME(AllocationFailure, CL_MEM_OBJECT_ALLOCATION_FAILURE);
SAME(PlatformNotFound, CL_PLATFORM_NOT_FOUND_KHR);
SAME(TypeGpu, CL_DEVICE_TYPE_GPU);
SAME(TypeAccelerator, CL_DEVICE_TYPE_ACCELERATOR);
SAME(TypeAll, CL_DEVICE_TYPE_ALL);
SAME(FpDenormals, CL_FP_DENORM);
SAME(FpRoundedDivideSqrt, CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
SAME(MemReadWrite, CL_MEM_READ_WRITE);
SAME(QueueOutOfOrder, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
SAME(DeviceLocalMemory, CL_DEVICE_LOCAL_MEM_SIZE);
SAME(PlatformName, CL_PLATFORM_NAME);
SAME(DeviceVendorId, CL_DEVICE_VENDOR_ID);
SAME(DeviceType, CL_DEVICE_TYPE);
SAME(DeviceComputeUnits, CL_DEVICE_MAX_COMPUTE_UNITS);
SAME(DeviceMaxDimensions, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
SAME(DeviceMaxItemSizes, CL_DEVICE_MAX_WORK_ITEM_SIZES);
SAME(DeviceAddressBits, CL_DEVICE_ADDRESS_BITS);
SAME(DeviceMaxAllocation, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
SAME(DeviceMaxParameterBytes, CL_DEVICE_MAX_PARAMETER_SIZE);
SAME(DeviceSingleFp, CL_DEVICE_SINGLE_FP_CONFIG);
SAME(DeviceMemory, CL_DEVICE_GLOBAL_MEM_SIZE);
SAME(DeviceLittleEndian, CL_DEVICE_ENDIAN_LITTLE);
SAME(DeviceAvailable, CL_DEVICE_AVAILABLE);
SAME(DeviceName, CL_DEVICE_NAME);
SAME(DriverVersion, CL_DRIVER_VERSION);
SAME(DeviceVersion, CL_DEVICE_VERSION);
SAME(DeviceExtensions, CL_DEVICE_EXTENSIONS);
SAME(DeviceDoubleFp, CL_DEVICE_DOUBLE_FP_CONFIG);
SAME(DeviceIlVersion, CL_DEVICE_IL_VERSION);
SAME(ProgramBinarySizes, CL_PROGRAM_BINARY_SIZES);
SAME(ProgramBinaries, CL_PROGRAM_BINARIES);
SAME(ProgramBuildLog, CL_PROGRAM_BUILD_LOG);
SAME(KernelArguments, CL_KERNEL_NUM_ARGS);
SAME(KernelGroupSize, CL_KERNEL_WORK_GROUP_SIZE);
} // namespace offload::rt::cl
#endif

#if __has_include(<cuda.h>)
#include <cuda.h>
namespace offload::rt::cu {
#define SPELLING(Symbol) #Symbol
#define EXPANSION(Macro) SPELLING(Macro)
#define CHECK_CU(Name, Version, ...)                                           \
  ALIKE(NativeDriver::Name, cu##Name)                                          \
  static_assert(std::string_view(EXPANSION(cu##Name)) == "cu" #Name Version);
OFFLOAD_CU_FUNCTIONS(CHECK_CU)
OFFLOAD_CU_SOURCE_FUNCTIONS(CHECK_CU)
SAME(FunctionSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
SAME(FunctionConstantBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
SAME(FunctionLocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
SAME(FunctionRegisters, CU_FUNC_ATTRIBUTE_NUM_REGS);
SAME(FunctionMaxDynamicBytes, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(OnHost, CU_MEMORYTYPE_HOST);
SAME(OnDevice, CU_MEMORYTYPE_DEVICE);
SAME(PortableAndMapped, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
SAME(PortableAndMapped,
     CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP);
SAME(AttachGlobal, CU_MEM_ATTACH_GLOBAL);
SAME(sizeof(Copy2D), sizeof(CUDA_MEMCPY2D));
SAME(offsetof(Copy2D, To.Device), offsetof(CUDA_MEMCPY2D, dstDevice));
SAME(OutOfMemory, CUDA_ERROR_OUT_OF_MEMORY);
ALIKE(Driver::EventElapsedTime, cuEventElapsedTime)
SAME(NoDevice, CUDA_ERROR_NO_DEVICE);
SAME(HasWatchdog, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT);
SAME(MaxBlockX, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X);
SAME(MaxBlockX + 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z);
SAME(MaxGridX, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X);
SAME(MaxGridX + 2, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z);
SAME(Multiprocessors, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(ComputeMode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
SAME(ThreadsPerMultiprocessor,
     CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
SAME(CapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(CapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(ComputeModeProhibited, CU_COMPUTEMODE_PROHIBITED);
SAME(FunctionMaxThreads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
SAME(JitErrorLog, CU_JIT_ERROR_LOG_BUFFER);
SAME(JitErrorLogBytes, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(CaptureRelaxed, CU_STREAM_CAPTURE_MODE_RELAXED);
SAME(LaunchEnd, CU_LAUNCH_PARAM_END_AS_INT);
SAME(LaunchBuffer, CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT);
SAME(LaunchBufferBytes, CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT);
SAME(StreamNonBlocking, CU_STREAM_NON_BLOCKING);
SAME(EventWithoutTiming, CU_EVENT_DISABLE_TIMING);
} // namespace offload::rt::cu
#endif
