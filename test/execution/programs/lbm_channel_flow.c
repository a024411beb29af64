// D2Q9 lattice Boltzmann with an array of cell structs, constant tables,
// periodic wrap by % and bounce-back walls.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=1065000 \
// RUN:   --at-most bytes_from_device=1935000

#include "check.h"
#include <offload.h>

#define Q 9
typedef struct {
  double f[Q];
} cell;
typedef struct {
  int nx, ny, steps;
  double omega, force;
} params;

static const int cx[Q] = {0, 1, 0, -1, 0, 1, -1, -1, 1},
                 cy[Q] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
static const int opposite[Q] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
static const double weight[Q] = {4. / 9,  1. / 9,  1. / 9,  1. / 9, 1. / 9,
                                 1. / 36, 1. / 36, 1. / 36, 1. / 36};

static double equilibrium(int q, double rho, double ux, double uy) {
  double cu = 3.0 * (cx[q] * ux + cy[q] * uy);
  return weight[q] * rho *
         (1.0 + cu + 0.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
}

static void stream_and_collide(const params *p, const cell *src, cell *dst,
                               const char *solid) {
  for (int y = 0; y < p->ny; y++)
    for (int x = 0; x < p->nx; x++) {
      double f[Q], rho = 0, ux = 0, uy = 0;
      for (int q = 0; q < Q; q++)
        f[q] = src[(y - cy[q] + p->ny) % p->ny * p->nx +
                   (x - cx[q] + p->nx) % p->nx]
                   .f[q];
      cell *out = &dst[y * p->nx + x];
      if (solid[y * p->nx + x]) {
        for (int q = 0; q < Q; q++)
          out->f[q] = f[opposite[q]];
        continue;
      }
      for (int q = 0; q < Q; q++) {
        rho += f[q];
        ux += cx[q] * f[q];
        uy += cy[q] * f[q];
      }
      ux = ux / rho + p->force / p->omega;
      uy /= rho;
      for (int q = 0; q < Q; q++)
        out->f[q] = f[q] + p->omega * (equilibrium(q, rho, ux, uy) - f[q]);
    }
}

int main(void) {
  params p = {opaque(96), opaque(64), opaque(31), 1.4, 2e-4};
  int n = p.nx * p.ny;
  cell *now = malloc(n * sizeof *now), *later = malloc(n * sizeof *later);
  char *solid = malloc(n);
  double *density = calloc(n, sizeof *density);
  for (int i = 0; i < n; i++) {
    int x = i % p.nx, y = i / p.nx;
    solid[i] = y == 0 || y == p.ny - 1 ||
               (x - 24) * (x - 24) + (y - 30) * (y - 30) < 50;
    for (int q = 0; q < Q; q++)
      now[i].f[q] = equilibrium(q, 1.0, 0.05, 0.0);
  }

  enter_gpu();
  for (int step = 0; step < p.steps; step++) {
    stream_and_collide(&p, now, later, solid);
    cell *t = now;
    now = later;
    later = t;
    if (step % 10 == 0)
      printf("step %d of %d\n", step, p.steps);
  }
  for (int i = 0; i < n; i++)
    for (int q = 0; q < Q; q++)
      density[i] += now[i].f[q];
  exit_gpu();

  check_f64("f", (const double *)now, (size_t)n * Q);
  check_f64("density", density, n);
  return 0;
}
