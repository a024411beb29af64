// Read-only containers made of nodes, and objects behind smart pointers.
//
// RUN: %differential %s --parallel --at-most launches=60

#include "check.h"
#include <list>
#include <map>
#include <memory>
#include <offload.h>
#include <unordered_map>
#include <variant>
#include <vector>

struct Shape {
  virtual ~Shape() = default;
  virtual double at(double x) const = 0;
};
struct Line : Shape {
  double slope = random_unit();
  double at(double x) const override { return slope * x; }
};
struct Shifted : Shape {
  std::shared_ptr<Shape> inner = std::make_shared<Line>();
  double at(double x) const override { return inner->at(x + 1); }
};

struct Scale {
  double by;
  double operator()(double x) const { return by * x; }
};
struct Square {
  double operator()(double x) const { return x * x; }
};

static double twice(double x) { return 2 * x; }
static double negated(double x) { return -x; }

int main() {
  int n = opaque(2000), *key = random_ints(n, 300);
  double *x = random_f64(n);
  std::map<int, double> ordered;
  std::unordered_map<int, double> hashed;
  std::list<double> terms;
  std::vector<std::unique_ptr<Shape>> shapes;
  std::vector<std::shared_ptr<Shape>> shared;
  std::vector<std::variant<Scale, Square>> steps;
  for (int k = 0; k < 40; ++k) {
    ordered[7 * k] = hashed[5 * k] = random_unit();
    terms.push_back(random_unit());
    shapes.emplace_back(k % 3 ? (Shape *)new Line : new Shifted);
    shared.push_back(std::make_shared<Shifted>());
    steps.push_back(Square());
    steps.push_back(Scale{random_unit()});
  }
  std::vector<double (*)(double)> table{twice, negated};

  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (auto found = ordered.find(key[i]); found != ordered.end())
      x[i] += found->second + ordered.lower_bound(key[i] / 2)->second;
  for (int i = 0; i < n; ++i)
    if (hashed.count(key[i]))
      x[i] += hashed.at(key[i]);
  for (int i = 0; i < n; ++i)
    for (double term : terms)
      x[i] = x[i] / 2 + term;
  for (int i = 0; i < n; ++i)
    for (const auto &[k, weight] : ordered)
      x[i] += k < key[i] ? weight : 0;
  for (int i = 0; i < n; ++i)
    for (const auto &shape : shapes)
      x[i] = shape->at(x[i]);
  for (int i = 0; i < n; ++i) {
    std::shared_ptr<Shape> own = shared[key[i] % 40];
    x[i] += own->at(i);
  }
  for (int i = 0; i < n; ++i)
    x[i] =
        std::visit([&](auto &step) { return step(x[i]); }, steps[key[i] % 80]);
  for (int i = 0; i < n; ++i)
    x[i] = table[key[i] & 1](x[i]);
  exit_gpu();
  check_f64("x", x, n);
  printf("%ld\n", shared[0].use_count());
}
