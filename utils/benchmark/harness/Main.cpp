//===- Main.cpp - Times one workload and checks its results ---------------===//

#include "Workload.h"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <err.h>
#include <sys/resource.h>

using namespace bench;

static double now() {
  auto Time = std::chrono::steady_clock::now().time_since_epoch();
  return std::chrono::duration<double>(Time).count();
}

void Trial::time(const std::function<void()> &Measured) {
  double Start = now();
  for (long I = 0; I < Batch; ++I)
    Measured();
  Seconds.push_back((now() - Start) / double(Batch));
}

void Trial::check(const std::function<double(size_t)> &Element, size_t Count,
                  double Relative, double Absolute) const {
  if (Saved) {
    for (size_t I = 0; I < Count; ++I)
      if (double Value = Element(I);
          fwrite_unlocked(&Value, sizeof(Value), 1, Saved) != 1)
        err(1, "cannot save the results");
  }
  if (!Expected)
    return;
  double Mean = 0;
  for (size_t I = 0; I < Count; ++I)
    Mean += std::abs(Element(I)) / double(Count);
  for (size_t I = 0; I < Count; ++I) {
    double Wanted;
    if (fread_unlocked(&Wanted, sizeof(Wanted), 1, Expected) != 1)
      errx(1, "the expected results are too short");
    double Allowed = Relative * (std::abs(Wanted) + Mean) + Absolute;
    if (!std::isfinite(Element(I)) || std::abs(Element(I) - Wanted) > Allowed)
      errx(1, "wrong result: element %zu is %.17g, should be %.17g", I,
           Element(I), Wanted);
  }
}

int main(int Count, char **Words) {
  if (Count != 10 || !workloads().count(Words[1]))
    errx(2,
         "usage: %s WORKLOAD N M BATCH LEAST_TRIALS MOST_TRIALS SECONDS "
         "save|expect|ignore FILE",
         Words[0]);
  Workload Run = workloads().at(Words[1]);
  long N = std::atol(Words[2]), M = std::atol(Words[3]);
  size_t Least = std::atol(Words[5]), Most = std::atol(Words[6]);
  double Deadline = now() + std::atof(Words[7]);
  bool Save = std::strcmp(Words[8], "save") == 0;
  FILE *Results = std::fopen(Words[9], Save ? "wb" : "rb");
  if (!Results)
    err(1, "%s", Words[9]);

  // One trial saves its results; every trial of the other builds is checked.
  Trial T;
  T.Batch = std::atol(Words[4]);
  if (std::strcmp(Words[8], "ignore") != 0)
    (Save ? T.Saved : T.Expected) = Results;
  do {
    std::rewind(Results);
    Run(T, N, M);
    T.Saved = nullptr;
  } while (T.Seconds.size() < Least ||
           (T.Seconds.size() < Most && now() < Deadline));
  if (std::fclose(Results))
    err(1, "%s", Words[9]);

  rusage Usage;
  getrusage(RUSAGE_SELF, &Usage);
  std::printf("{\"peak_bytes\": %ld, \"seconds\": [", Usage.ru_maxrss * 1024);
  for (size_t I = 0; I < T.Seconds.size(); ++I)
    std::printf("%s%g", I ? ", " : "", T.Seconds[I]);
  std::puts("]}");
}
