// Two target regions and three variables, for `offload inspect` to find.

#pragma omp declare target
namespace model {
int steps = 7;
}
double field[100];
char greeting[] = "hello\n";
#pragma omp end declare target

double total(int count) {
  double sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(4) thread_limit(64)
  for (int index = 0; index < count; index++)
    sum += field[index];
  return sum;
}

int main() {
#pragma omp target
  field[0] = model::steps + greeting[0];
  return total(100) == 0;
}
