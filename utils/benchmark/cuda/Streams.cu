//===- Streams.cu - One pass over arrays and images -----------------------===//

#include "Device.cuh"

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

using namespace bench;

/// CUB is called twice: to size its scratch memory, then to work.
template <typename Function> static void callCub(Function Call) {
  size_t Bytes = 0;
  check(Call(nullptr, Bytes));
  check(Call(DeviceArray<char>(Bytes).get(), Bytes));
}

void bench::histogram(long N, const uint8_t *Values, unsigned *Bins) {
  DeviceArray<uint8_t> DValues(Values, N);
  DeviceArray<unsigned> DBins(NumBins);
  callCub([&](void *Scratch, size_t &Bytes) {
    return cub::DeviceHistogram::HistogramEven(Scratch, Bytes, DValues.get(),
                                               DBins.get(), NumBins + 1, 0,
                                               NumBins, int(N));
  });
  DBins.copyTo(Bins);
}

void bench::prefixSums(long N, const unsigned *In, unsigned *Out) {
  DeviceArray<unsigned> DIn(In, N), DOut(N);
  callCub([&](void *Scratch, size_t &Bytes) {
    return cub::DeviceScan::InclusiveSum(Scratch, Bytes, DIn.get(), DOut.get(),
                                         int(N));
  });
  DOut.copyTo(Out);
}

static __global__ void axpyKernel(long N, float A, const float *X, float *Y) {
  if (int I = threadX(); I < N)
    Y[I] += A * X[I];
}

void bench::axpy(long N, float A, const float *X, float *Y) {
  DeviceArray<float> DX(X, N), DY(Y, N);
  axpyKernel<<<lines(N), Line>>>(N, A, DX, DY);
  DY.copyTo(Y);
}

void bench::copyWords(long N, const uint64_t *In, uint64_t *Out) {
  DeviceArray<uint64_t>(In, N).copyTo(Out);
}

static __global__ void scaleKernel(long N, const uint64_t *In, uint64_t *Out) {
  if (int I = threadX(); I < N)
    Out[I] = 3 * In[I] + 1;
}

void bench::scaleWords(long N, const uint64_t *In, uint64_t *Out) {
  DeviceArray<uint64_t> DIn(In, N), DOut(N);
  scaleKernel<<<lines(N), Line>>>(N, DIn, DOut);
  DOut.copyTo(Out);
}

uint64_t bench::foldWords(long N, const uint64_t *In) {
  DeviceArray<uint64_t> DIn(In, N), DSum(1);
  callCub([&](void *Scratch, size_t &Bytes) {
    return cub::DeviceReduce::Sum(Scratch, Bytes, DIn.get(), DSum.get(),
                                  int(N));
  });
  uint64_t Sum;
  DSum.copyTo(&Sum);
  return Sum;
}

static __global__ void numberKernel(long N, uint64_t *Out) {
  if (int I = threadX(); I < N)
    Out[I] = I;
}

void bench::numberWords(long N, uint64_t *Out) {
  DeviceArray<uint64_t> DOut(N);
  numberKernel<<<lines(N), Line>>>(N, DOut);
  DOut.copyTo(Out);
}

static __global__ void greyKernel(int Pixels, const uint8_t *In, uint8_t *Out) {
  if (int I = threadX(); I < Pixels)
    Out[I] = luma(&In[4 * I]);
}

void bench::grey(int Pixels, const uint8_t *In, uint8_t *Out) {
  DeviceArray<uint8_t> DIn(In, 4 * Pixels), DOut(Pixels);
  greyKernel<<<lines(Pixels), Line>>>(Pixels, DIn, DOut);
  DOut.copyTo(Out);
}

static __global__ void levelsKernel(int Count, float Black, float Gain,
                                    const uint8_t *In, uint8_t *Out) {
  if (int I = threadX(); I < Count)
    Out[I] = toByte((In[I] - Black) * Gain);
}

void bench::levels(int Pixels, float Black, float Gain, const uint8_t *In,
                   uint8_t *Out) {
  DeviceArray<uint8_t> DIn(In, 4 * Pixels), DOut(4 * Pixels);
  levelsKernel<<<lines(4 * Pixels), Line>>>(4 * Pixels, Black, Gain, DIn, DOut);
  DOut.copyTo(Out);
}

template <int Radius>
static __global__ void convolveKernel(int Width, int Height, const float *Taps,
                                      const uint8_t *In, uint8_t *Out) {
  int X = threadX(), Y = threadY();
  if (X < Width && Y < Height)
    convolvePixel<Radius>(X, Y, Width, Height, Taps, In, Out);
}

template <int Radius>
static void convolve(int Width, int Height, const float *Taps,
                     const uint8_t *In, uint8_t *Out) {
  DeviceArray<float> DTaps(Taps, (2 * Radius + 1) * (2 * Radius + 1));
  DeviceArray<uint8_t> DIn(In, 4 * Width * Height), DOut(4 * Width * Height);
  convolveKernel<Radius>
      <<<tiles(Width, Height), Tile>>>(Width, Height, DTaps, DIn, DOut);
  DOut.copyTo(Out);
}

void bench::convolve3(int Width, int Height, const float *Taps,
                      const uint8_t *In, uint8_t *Out) {
  convolve<1>(Width, Height, Taps, In, Out);
}

void bench::convolve5(int Width, int Height, const float *Taps,
                      const uint8_t *In, uint8_t *Out) {
  convolve<2>(Width, Height, Taps, In, Out);
}
