void add(double ***arguments) {
  double *sums = *arguments[0], *input = *arguments[1];
  sums[0] += input[1];
}
