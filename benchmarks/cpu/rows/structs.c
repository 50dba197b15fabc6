// Struct members, firstprivate data and nested mappers.
#include "../rows.h"

enum { LENGTH = 64 };

typedef struct {
  int steps;
  double scale, unmapped[LENGTH], bounds[8], *in, *out;
} Model;

static Model new_model(void) {
  Model m = {.scale = 2, .bounds[7] = 1, .in = calloc(LENGTH, sizeof(double)), .out = calloc(LENGTH, sizeof(double))};
  m.in[0] = 3;
  return m;
}

ROW(struct_members_fresh) {
  Model m = new_model();
  while (again(timer)) {
#pragma omp target map(to: m.scale, m.bounds, m.in, m.out, m.in[0:LENGTH]) map(tofrom: m.steps, m.out[0:LENGTH])
    m.steps++, m.out[0] += m.scale * m.in[0] + m.bounds[7];
    floor_copy(&m.scale, sizeof m.scale), floor_copy(m.bounds, sizeof m.bounds), floor_copy(m.in, sizeof(double[LENGTH]));
    for (int way = 0; way < 2; way++) floor_copy(&m.steps, sizeof m.steps), floor_copy(m.out, sizeof(double[LENGTH]));
  }
  EXPECT(m.steps == timer->count && m.out[0] == 7 * timer->count);
}

ROW(struct_members_present) {
  Model m = new_model();
#pragma omp target data map(to: m.scale, m.bounds, m.in, m.out, m.in[0:LENGTH]) map(tofrom: m.steps, m.out[0:LENGTH])
  while (again(timer)) {
#pragma omp target map(to: m.scale, m.bounds, m.in, m.out, m.in[0:LENGTH]) map(tofrom: m.steps, m.out[0:LENGTH])
    m.steps++, m.out[0] += m.scale * m.in[0] + m.bounds[7];
  }
  EXPECT(m.steps == timer->count && m.out[0] == 7 * timer->count);
}

ROW(firstprivate_small) {
  struct { double step, weights[7]; } settings = {0, {1}};
  double table[32] = {[31] = 2}, offset = 3, sum[1] = {0};
#pragma omp target data map(tofrom: sum)
  while (again(timer)) {
    settings.step = timer->count % 2;
#pragma omp target firstprivate(settings, table, offset)
    sum[0] += settings.step + settings.weights[0] + table[31]++ + offset;
    floor_copy(&settings, sizeof settings), floor_copy(table, sizeof table);
  }
  EXPECT(sum[0] == 6 * timer->count + (timer->count + 1) / 2 && table[31] == 2);
}

ROW(firstprivate_16KiB) {
  double table[2048] = {[2047] = 2}, sum[1] = {0};
#pragma omp target data map(tofrom: sum)
  while (again(timer)) {
#pragma omp target firstprivate(table)
    sum[0] += table[2047]++;
    floor_copy(table, sizeof table);
  }
  EXPECT(sum[0] == 2 * timer->count && table[2047] == 2);
}

typedef struct { int length; double *values; } Cell;
typedef struct { int count; Cell *cells; } Block;
typedef struct { int count; Block *blocks; } Mesh;
#pragma omp declare mapper(Cell c) map(c, c.values[0:c.length])
#pragma omp declare mapper(Block b) map(b, b.cells[0:b.count])
#pragma omp declare mapper(Mesh m) map(m, m.blocks[0:m.count])

static Mesh new_mesh(int side) {
  Mesh mesh = {side, malloc(side * sizeof(Block))};
  for (Block *block = mesh.blocks; block < mesh.blocks + side; block++) {
    *block = (Block){side, malloc(side * sizeof(Cell))};
    for (int k = 0; k < side; k++) block->cells[k] = (Cell){4, calloc(4, sizeof(double))};
  }
  return mesh;
}

static void floor_copy_mesh(const Mesh *mesh) {
  floor_copy(mesh, sizeof *mesh), floor_copy(mesh->blocks, mesh->count * sizeof(Block));
  for (Block *block = mesh->blocks; block < mesh->blocks + mesh->count; block++) {
    floor_copy(block->cells, block->count * sizeof(Cell));
    for (int k = 0; k < block->count; k++) floor_copy(block->cells[k].values, block->cells[k].length * sizeof(double));
  }
}

static void time_mesh(Timer *timer, int side, int stays_present) {
  Mesh mesh = new_mesh(side);
#pragma omp target data map(tofrom: mesh) if(stays_present)
  while (again(timer)) {
#pragma omp target map(tofrom: mesh)
    for (int b = 0; b < mesh.count; b++)
      for (int c = 0; c < mesh.blocks[b].count; c++) mesh.blocks[b].cells[c].values[3]++;
    if (!stays_present) floor_copy_mesh(&mesh), floor_copy_mesh(&mesh);
  }
  for (int k = 0; k < side * side; k++) EXPECT(mesh.blocks[k / side].cells[k % side].values[3] == timer->count);
}

ROW(nested_mappers_4x4) { time_mesh(timer, 4, 0); }
ROW(nested_mappers_32x32) { time_mesh(timer, 32, 0); }
ROW(nested_mappers_32x32_present) { time_mesh(timer, 32, 1); }
