// Two MPI ranks, with one thread each and MPI's own blocking calls.
#include "link.h"
#include <mpi.h>

static int rank;

int link_open(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank == 0;
}

void link_send(const void *bytes, size_t length) {
  MPI_Send(bytes, length, MPI_BYTE, !rank, 0, MPI_COMM_WORLD);
}

void link_receive(void *into, size_t length) {
  MPI_Recv(into, length, MPI_BYTE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

void link_close(void) { MPI_Finalize(); }
