// Shared memory, a barrier, __constant__ data, pitched memory, a template and events.
// RUN: %nvcc -O2 %s -o %t
// RUN: %run-everywhere
#include <cmath>
#include <cstdio>
#include <vector>

__constant__ float taps[5];

template <int Width>
__global__ void blur(const float *in, float *out, size_t pitch, int w) {
  __shared__ float line[Width + 4];
  const float *row = (const float *)((const char *)in + blockIdx.y * pitch);
  for (int k = threadIdx.x; k < Width + 4; k += blockDim.x)
    line[k] = row[min(max(int(blockIdx.x * Width) + k - 2, 0), w - 1)];
  __syncthreads();
  int x = blockIdx.x * Width + threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 5; ++k)
    sum += taps[k] * line[threadIdx.x + k];
  if (x < w)
    out[blockIdx.y * w + x] = sqrtf(sum);
}

int main() {
  const int w = 300, h = 40;
  const float weights[5] = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
  std::vector<float> image(w * h), result(w * h);
  for (int i = 0; i < w * h; ++i)
    image[i] = i * 37 % 101;
  float *in, *out, ms = -1;
  size_t pitch;
  cudaEvent_t start, stop;
  cudaMallocPitch(&in, &pitch, w * sizeof(float), h);
  cudaMalloc(&out, w * h * sizeof(float));
  cudaMemcpy2D(in, pitch, image.data(), w * sizeof(float), w * sizeof(float), h,
               cudaMemcpyHostToDevice);
  cudaMemcpyToSymbol(taps, weights, sizeof weights);
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  blur<64><<<dim3((w + 63) / 64, h), 64>>>(in, out, pitch, w);
  cudaEventRecord(stop);
  cudaMemcpy(result.data(), out, w * h * sizeof(float), cudaMemcpyDeviceToHost);
  cudaEventElapsedTime(&ms, start, stop);
  if (cudaGetLastError() != cudaSuccess || ms < 0)
    return puts("a call failed"), 1;
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x) {
      float sum = 0;
      for (int k = 0; k < 5; ++k)
        sum +=
            weights[k] * image[y * w + std::min(std::max(x + k - 2, 0), w - 1)];
      if (!(std::fabs(result[y * w + x] - std::sqrt(sum)) < 1e-4f))
        return printf("wrong at %d, %d\n", x, y), 1;
    }
}
