// Heat spreads through a plate whose left edge is held at 100 degrees.
// The plate goes to the device once, takes every step there, and comes back once.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 18, COLUMNS = 48, STEPS = 2000, HOT = 100 };

typedef double plate[ROWS][COLUMNS];

// Each inner point becomes the mean of its neighbours. The same loop serves device and host.
static void step(plate from, plate to, int on_device) {
#pragma omp target teams distribute parallel for collapse(2) if (target : on_device) \
    map(to : from[0 : ROWS]) map(tofrom : to[0 : ROWS])
  for (int r = 1; r < ROWS - 1; r++)
    for (int c = 1; c < COLUMNS - 1; c++)
      to[r][c] = (from[r - 1][c] + from[r + 1][c] + from[r][c - 1] + from[r][c + 1]) / 4;
}

static void simulate(plate heat, int on_device) {
  plate scratch = {0};
  for (int r = 0; r < ROWS; r++)
    heat[r][0] = scratch[r][0] = HOT;

  // While this region holds the arrays, the maps in `step` copy nothing.
#pragma omp target data if (on_device) map(tofrom : heat[0 : ROWS]) map(to : scratch)
  for (int i = 0; i < STEPS; i += 2) {
    step(heat, scratch, on_device);
    step(scratch, heat, on_device);
  }
}

static void draw(plate heat) {
  static const char shades[] = " .:-=+*#%@";
  for (int r = 1; r < ROWS - 1; r++) {
    printf("  |");
    for (int c = 0; c < COLUMNS; c++)
      putchar(shades[(int)(sqrt(heat[r][c] / HOT) * (sizeof shades - 2))]);
    printf("|\n");
  }
}

static int agree(plate a, plate b) {
  for (int r = 0; r < ROWS; r++)
    for (int c = 0; c < COLUMNS; c++)
      if (!(fabs(a[r][c] - b[r][c]) < 1e-9))
        return 0;
  return 1;
}

static void require(int holds, const char *otherwise) {
  if (!holds) {
    fprintf(stderr, "heat: %s\n", otherwise);
    exit(EXIT_FAILURE);
  }
}

int main(void) {
  int offloaded = 0;
#pragma omp target map(from : offloaded)
  offloaded = !omp_is_initial_device();
  require(offloaded, "target regions run on the host, not on a device");

  plate on_device = {0}, on_host = {0};
  simulate(on_device, 1);
  simulate(on_host, 0);

  printf("A plate with a hot left edge, after %d kernel launches on device %d of %d:\n\n", STEPS,
         omp_get_default_device(), omp_get_num_devices());
  draw(on_device);
  require(agree(on_device, on_host), "the device's result differs from the host's");
  printf("\nThe device's result matches the host's.\n");
}
