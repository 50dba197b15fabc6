namespace grid {
double cells[100];

template <class T> void add(T amount) {
#pragma omp target map(cells) // @region
  cells[0] += amount;
}
} // namespace grid

int main() { grid::add(1); }
