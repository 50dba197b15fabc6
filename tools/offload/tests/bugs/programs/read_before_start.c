//! error: a kernel reads before the start of `in[0:n]`
//! the access is at its byte -4
#include "bug.h"

int main(void) {
  int n = 5000, *in = calloc(n, sizeof *in), *out = calloc(n, sizeof *out);
#pragma omp target teams distribute parallel for map(to : in[0 : n]) map(tofrom : out[0 : n])
  for (int i = BUG(0, 1); i < n; i++)
    out[i] = in[i - 1] > 0; // reported here, only with keys
  return out[1];
}
