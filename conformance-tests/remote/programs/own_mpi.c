// A program that uses MPI itself, by the recipe in docs/mpi.md. An argument names a way to depart from that.
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static _Atomic long bytes_sent;

// MPI's profiling interface shows what the runtime sends from this rank.
int MPI_Isend(const void *bytes, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm, MPI_Request *request) {
  bytes_sent += count;
  return PMPI_Isend(bytes, count, type, to, tag, comm, request);
}

static void copy_between(int first, int second) {
  enum { SIZE = 3 << 20 | 5 };
  int host = omp_get_initial_device();
  char *source = malloc(SIZE), *copy = calloc(SIZE, 1);
  char *on_first = omp_target_alloc(SIZE, first), *on_second = omp_target_alloc(SIZE, second);
  for (int i = 0; i < SIZE; i++)
    source[i] = i % 251;
  bytes_sent = 0;
  omp_target_memcpy(on_first, source, SIZE, 0, 0, first, host);
  printf("MiB sent to a rank: %ld\n", bytes_sent >> 20);
  bytes_sent = 0;
  omp_target_memcpy(on_second, on_first, SIZE, 0, 0, second, first);
  printf("KiB sent between ranks: %ld\n", bytes_sent >> 10);
  omp_target_memcpy(copy, on_second, SIZE, 0, 0, host, second);
  printf("copy: %s\n", memcmp(source, copy, SIZE) ? "wrong" : "right");
}

int main(int count, char **arguments) {
  const char *mistake = count > 1 ? arguments[1] : "";
  int provided, rank, size, sum;
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Init_thread(NULL, NULL, strcmp(mistake, "one thread") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
  if (strcmp(mistake, "no split"))
    MPI_Comm_split(MPI_COMM_WORLD, 0, 0, &world);
  int devices = strcmp(mistake, "no question") ? omp_get_num_devices() : 0;

  int elsewhere = 0;
  for (int device = 0; device < devices; device++) {
    pid_t process = 0;
#pragma omp target device(device) map(from : process)
    process = getpid();
    elsewhere += process != getpid();
  }
  MPI_Comm_rank(world, &rank);
  MPI_Comm_size(world, &size);
  MPI_Allreduce(&elsewhere, &sum, 1, MPI_INT, MPI_SUM, world);
  printf("rank: %d of %d has %d of %d servers\n", rank, size, elsewhere, sum);
  if (elsewhere > 1)
    copy_between(0, 1);
  MPI_Finalize();
}
