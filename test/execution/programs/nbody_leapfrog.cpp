// Leapfrog n-body in a class that owns a vector of structs, with overloaded
// operators, range-for and std::accumulate.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=130000 \
// RUN:   --at-most bytes_from_device=130000

#include "check.h"
#include <cmath>
#include <numeric>
#include <offload.h>
#include <vector>

struct Vec3 {
  double x = 0, y = 0, z = 0;
  Vec3 operator-(const Vec3 &o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec3 operator*(double s) const { return {x * s, y * s, z * s}; }
  Vec3 &operator+=(const Vec3 &o) {
    return x += o.x, y += o.y, z += o.z, *this;
  }
  double norm2() const { return x * x + y * y + z * z; }
};
struct Body {
  Vec3 pos, vel, acc;
  double mass;
};

class Cluster {
  std::vector<Body> bodies_;
  double softening_ = 0.1, time_ = 0;

  void gravity() {
    for (Body &b : bodies_) {
      b.acc = {};
      for (const Body &other : bodies_) {
        if (&other == &b)
          continue;
        const Vec3 d = other.pos - b.pos;
        const double r2 = d.norm2() + softening_ * softening_;
        b.acc += d * (other.mass / (r2 * std::sqrt(r2)));
      }
    }
  }

public:
  explicit Cluster(int n) : bodies_(n) {
    for (auto &b : bodies_)
      b = {{random_unit(), random_unit(), random_unit()},
           {},
           {},
           (0.5 + random_unit()) / n};
  }
  void step(double dt) {
    for (auto &b : bodies_)
      b.pos += b.vel * (dt / 2);
    gravity();
    for (auto &b : bodies_) {
      b.vel += b.acc * dt;
      b.pos += b.vel * (dt / 2);
    }
    time_ += dt;
  }
  double kinetic() const {
    return std::accumulate(bodies_.begin(), bodies_.end(), 0.0,
                           [](double e, const Body &b) {
                             return e + 0.5 * b.mass * b.vel.norm2();
                           });
  }
  void record() const {
    check_f64("bodies", reinterpret_cast<const double *>(bodies_.data()),
              bodies_.size() * 10);
    check_f64("time", &time_, 1);
  }
};

int main() {
  Cluster cluster(opaque(400));
  std::vector<double> energy;
  enter_gpu();
  for (int step = 0, steps = opaque(12); step < steps; ++step) {
    cluster.step(0.01);
    if (step % 3 == 2)
      energy.push_back(cluster.kinetic());
  }
  exit_gpu();
  cluster.record();
  check_f64("energy", energy.data(), energy.size());
}
