// Each construct once it is warm, between the marks "NAME" and "NAME ends". Stderr has them too, for OFFLOAD_TRACE.

static void announce(const char *name) {
  fprintf(stderr, "mark %s\n", name);
  mark(name);
}

#define COUNTED(name, directive, ...)                                          \
  for (int round = 0; round < 3; round++) {                                    \
    if (round == 2)                                                            \
      announce(name);                                                          \
    _Pragma(directive) __VA_ARGS__;                                            \
    if (round == 2)                                                            \
      announce(name " ends");                                                  \
  }

typedef struct { int length, *values; } row_t;
#pragma omp declare mapper(row_t row) map(row, row.values[ : row.length])

CASE(costs) {
  static int a[64], b[64], c[64], grid[32][32];
  row_t rows[32];
  for (int index = 0; index < 32; index++)
    rows[index] = (row_t){16, grid[index]};

  COUNTED("empty", "omp target", {});
  COUNTED("three fresh maps", "omp target map(to : a, b) map(from : c)", c[0] = a[0] + b[0]);
  COUNTED("two private arrays", "omp target firstprivate(a, b)", state = a[state] + b[state]);
  COUNTED("data region", "omp target data map(a)", {});
  COUNTED("mapper over 32", "omp target data map(rows)", {});
  COUNTED("region with a mapper over 32", "omp target map(to : rows)", state = rows[0].length);
#pragma omp target data map(a, b, c, grid)
  {
    COUNTED("three present maps", "omp target", c[0] = a[0] + b[0]);
    COUNTED("present data region", "omp target data map(a)", {});
    COUNTED("update", "omp target update from(a)", );
    COUNTED("strided update", "omp target update to(grid[0 : 32][1 : 1])", );
  }
}
