int main(void) {
  static double a[1000];
  for (int step = 0; step < 10; step++) {
    double sum = 0;
#pragma omp target map(to : a) map(tofrom : sum) // @region
    sum += a[step];
  }
}
