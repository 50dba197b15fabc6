// Open MPI, with a destructor that must not run while MPI is in use, like UCX's.
#include <mpi.h>
#include <stdio.h>

__attribute__((constructor)) static void start(void) { fputs("library: loaded\n", stdout); }

__attribute__((destructor)) static void end(void) {
  int is_finalised;
  MPI_Finalized(&is_finalised);
  if (!is_finalised)
    puts("library: destroyed too early");
}
