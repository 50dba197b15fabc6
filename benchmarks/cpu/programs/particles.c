// Particles in a row of cells, each with a list of its own. The device moves them, and the host then sorts them into
// their new cells, so each step copies the whole structure there and back.
#include "../check.h"

enum { CELLS = 256, PARTICLES = 8192, STEPS = 256, SUBSTEPS = 8 };

typedef struct { double position[3], velocity[3]; int id; } Particle;
typedef struct { int count, capacity; Particle *particles; } Cell;

// Powers of two keep the arithmetic exact.
static const double TICK = 1.0 / 64, GRAVITY = -8;

static Particle launched(int id) {
  return (Particle){{(double)id * CELLS / PARTICLES}, {(id % 9 - 4) / 2.0, 1}, id};
}

static int cell_of(const Particle *particle) { return (int)(particle->position[0] + CELLS) % CELLS; }

static void add(Cell *cells, Particle particle) {
  Cell *cell = &cells[cell_of(&particle)];
  if (cell->count == cell->capacity)
    cell->particles = realloc(cell->particles, (cell->capacity = 2 * cell->capacity + 4) * sizeof(Particle));
  cell->particles[cell->count++] = particle;
}

// By hand, since LLVM 22 never unmaps an array whose elements have a mapper, and the next step would find it stale.
static void copy_in(Cell *cells) {
#pragma omp target enter data map(to: cells[0:CELLS])
  for (int c = 0; c < CELLS; c++) {
#pragma omp target enter data map(to: cells[c].particles[0:cells[c].count])
  }
}

static void copy_out(Cell *cells) {
  for (int c = 0; c < CELLS; c++) {
#pragma omp target exit data map(from: cells[c].particles[0:cells[c].count])
  }
#pragma omp target exit data map(release: cells[0:CELLS])
}

static void move(Cell *cells) {
#pragma omp target teams distribute parallel for
  for (int c = 0; c < CELLS; c++)
    for (Particle *p = cells[c].particles; p < cells[c].particles + cells[c].count; p++)
      for (int substep = 0; substep < SUBSTEPS; substep++) {
        p->velocity[2] += GRAVITY * TICK;
        for (int axis = 0; axis < 3; axis++) p->position[axis] += p->velocity[axis] * TICK;
      }
}

static void sort(Cell *cells) {
  for (int c = 0; c < CELLS; c++)
    for (int k = cells[c].count - 1; k >= 0; k--) {
      Particle particle = cells[c].particles[k];
      if (cell_of(&particle) == c) continue;
      cells[c].particles[k] = cells[c].particles[--cells[c].count];
      add(cells, particle);
    }
}

int main(void) {
  Cell *cells = calloc(CELLS, sizeof *cells);
  expect_a_device();
  for (int id = 0; id < PARTICLES; id++) add(cells, launched(id));
  for (int step = 0; step < STEPS; step++) copy_in(cells), move(cells), copy_out(cells), sort(cells);

  int found = 0;
  double time = STEPS * SUBSTEPS * TICK;
  for (int c = 0; c < CELLS; c++)
    for (Particle *p = cells[c].particles; p < cells[c].particles + cells[c].count; p++, found++) {
      Particle start = launched(p->id);
      EXPECT(cell_of(p) == c && p->position[0] == start.position[0] + start.velocity[0] * time);
      EXPECT(p->velocity[2] == GRAVITY * time);
    }
  EXPECT(found == PARTICLES);
}
