// A star cluster under gravity. Only the two markers in main know of Offload.
//
//   offload-c++ -O3 nbody.cpp -o nbody && ./nbody [BODIES [STEPS]]

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <offload.h>
#include <random>
#include <vector>

struct Cluster {
  std::vector<float> x, y, z, vx, vy, vz;

  explicit Cluster(int n) : x(n), y(n), z(n), vx(n), vy(n), vz(n) {
    std::mt19937 engine;
    std::normal_distribution<float> normal;
    for (int i = 0; i < n; ++i)
      x[i] = normal(engine), y[i] = normal(engine), z[i] = normal(engine);
  }

  void kick(float dt) {
    float mass = 1.0f / x.size();
    for (size_t i = 0; i < x.size(); ++i) {
      float ax = 0, ay = 0, az = 0;
      for (size_t j = 0; j < x.size(); ++j) {
        float dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        float r2 = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = mass / (r2 * std::sqrt(r2));
        ax += pull * dx, ay += pull * dy, az += pull * dz;
      }
      vx[i] += ax * dt, vy[i] += ay * dt, vz[i] += az * dt;
    }
  }

  void drift(float dt) {
    for (size_t i = 0; i < x.size(); ++i)
      x[i] += vx[i] * dt, y[i] += vy[i] * dt, z[i] += vz[i] * dt;
  }

  double kinetic_energy() const {
    double sum = 0;
    for (size_t i = 0; i < x.size(); ++i)
      sum += vx[i] * vx[i] + vy[i] * vy[i] + vz[i] * vz[i];
    return sum / (2 * x.size());
  }
};

int main(int argc, char **argv) {
  int bodies = argc > 1 ? std::atoi(argv[1]) : 8192;
  int steps = argc > 2 ? std::atoi(argv[2]) : 20;
  if (bodies < 1 || steps < 1) {
    std::fprintf(stderr, "usage: %s [BODIES [STEPS]]\n", argv[0]);
    return 2;
  }
  Cluster cluster(bodies);
  auto start = std::chrono::steady_clock::now();

  enter_gpu();
  for (int step = 0; step < steps; ++step) {
    cluster.kick(0.01f);
    cluster.drift(0.01f);
  }
  double energy = cluster.kinetic_energy();
  exit_gpu();

  std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  std::printf("kinetic energy %.4g\n%.3f seconds\n", energy, time.count());
}
