// A library with a declared variable. With LINK, it is one that the CPU device refuses.

int count = 10;
#ifdef LINK
#pragma omp declare target link(count)
#else
#pragma omp declare target(count)
#endif

int next_on_device(void) {
  int seen;
#pragma omp target map(from : seen) map(to : count)
  seen = ++count;
  return seen + 100 * count;
}
