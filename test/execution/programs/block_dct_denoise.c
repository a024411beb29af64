// Denoises a byte image in 8x8 DCT blocks, with VLA parameters, strided loops
// and local 2-D arrays passed to helpers.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <math.h>
#include <offload.h>

static float basis[8][8], inverse[8][8];

/* out = m * in * transpose(m) */
static void transform(float m[8][8], float in[8][8], float out[8][8]) {
  float half[8][8] = {{0}};
  for (int u = 0; u < 8; u++)
    for (int x = 0; x < 8; x++)
      for (int k = 0; k < 8; k++)
        half[u][x] += m[u][k] * in[k][x];
  for (int u = 0; u < 8; u++)
    for (int v = 0; v < 8; v++) {
      float s = 0;
      for (int k = 0; k < 8; k++)
        s += half[u][k] * m[v][k];
      out[u][v] = s;
    }
}

static void denoise(int h, int w, unsigned char image[h][w], float clean[h][w],
                    float sigma) {
  for (int top = 0; top < h; top += 8)
    for (int left = 0; left < w; left += 8) {
      float block[8][8], coef[8][8];
      for (int y = 0; y < 8; y++)
        for (int x = 0; x < 8; x++) {
          int row = top + y < h ? top + y : h - 1,
              col = left + x < w ? left + x : w - 1;
          block[y][x] = image[row][col] - 128.0f;
        }
      transform(basis, block, coef);
      for (int u = 0; u < 8; u++)
        for (int v = 0; v < 8; v++) {
          float energy = coef[u][v] * coef[u][v];
          if (u || v)
            coef[u][v] *= energy / (energy + sigma * sigma);
        }
      transform(inverse, coef, block);
      for (int y = 0; y < 8 && top + y < h; y++)
        for (int x = 0; x < 8 && left + x < w; x++)
          clean[top + y][left + x] = block[y][x] + 128.0f;
    }
}

int main(void) {
  int h = opaque(270), w = opaque(363);
  unsigned char (*image)[w] = malloc(h * sizeof *image);
  float (*clean)[w] = malloc(h * sizeof *clean);
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      image[y][x] = 40 + (x / 3 + y / 2) % 160 + random_u32() % 32;
  for (int u = 0; u < 8; u++)
    for (int x = 0; x < 8; x++)
      basis[u][x] = inverse[x][u] =
          (u ? 0.5 : sqrt(0.125)) * cos((2 * x + 1) * u * M_PI / 16);

  enter_gpu();
  denoise(h, w, image, clean, 12.0f);
  exit_gpu();

  check_f32("clean", (const float *)clean, (size_t)h * w);
  return 0;
}
