// An OpenCL program that knows nothing of the layer.
//
//   client FILE OPTIONS source|binary|linked|spirv LOCAL_SIZE
//
// Launches each kernel of FILE 40 times, and prints a digest of its buffer. Every
// kernel takes one `global uint *`. A LOCAL_SIZE of 0 leaves the size open.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { Width = 256, Height = 16, Launches = 40 };

static cl_int status;
static cl_device_id device;
static cl_context context;

static void check(const char *what) {
  if (status != CL_SUCCESS) {
    fprintf(stderr, "%s: error %d\n", what, status);
    exit(1);
  }
}

static cl_program build(const char *path, const char *options,
                        const char *how) {
  static char text[1 << 20];
  static unsigned char binary[1 << 24];
  size_t size = fread(text, 1, sizeof text, fopen(path, "rb"));
  cl_program program =
      !strcmp(how, "spirv")
          ? clCreateProgramWithIL(context, text, size, &status)
          : clCreateProgramWithSource(context, 1, &(const char *){text}, &size,
                                      &status);
  check("create");
  if (!strcmp(how, "linked")) {
    clCompileProgram(program, 1, &device, options, 0, NULL, NULL, NULL, NULL);
    return clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL,
                         &status);
  }
  status = clBuildProgram(program, 1, &device, options, NULL, NULL);
  if (!strcmp(how, "binary")) {
    const unsigned char *start = binary;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size,
                     NULL);
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof start, &start, NULL);
    program = clCreateProgramWithBinary(context, 1, &device, &size, &start,
                                        NULL, &status);
    status = clBuildProgram(program, 1, &device, "", NULL, NULL);
  }
  return program;
}

int main(int argc, char **argv) {
  cl_platform_id platform;
  if (argc != 5)
    return 2;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
  cl_command_queue queue =
      clCreateCommandQueueWithProperties(context, device, NULL, &status);
  check("queue");
  cl_program program = build(argv[1], argv[2], argv[3]);
  check("build");
  cl_kernel kernels[64];
  cl_uint count;
  status = clCreateKernelsInProgram(program, 64, kernels, &count);
  check("kernels");

  size_t global[] = {Width, Height}, local[] = {atoi(argv[4]), 1};
  for (cl_uint k = 0; k < count; ++k) {
    cl_uint data[Width * Height] = {0}, digest = 0;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data,
                                   data, &status);
    clSetKernelArg(kernels[k], 0, sizeof(cl_mem), &buffer);
    for (int i = 0; i < Launches; ++i) {
      cl_event event;
      status = clEnqueueNDRangeKernel(queue, kernels[k], 2, NULL, global,
                                      local[0] ? local : NULL, 0, NULL,
                                      i % 2 ? &event : NULL);
      check("launch");
      status = i % 2 ? clWaitForEvents(1, &event) | clReleaseEvent(event)
                     : clFinish(queue);
      check("wait");
    }
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof data, data, 0, NULL,
                        NULL);
    for (int i = 0; i < Width * Height; ++i)
      digest = digest * 31 + data[i];
    printf("kernel %u: %08x\n", k, digest);
  }
}
