/* Rank 1 works three times as long as the others, which wait for it in MPI_Allreduce.
 * Usage: mpi_ranks SECONDS ROUNDS, where SECONDS is the others' CPU time in all. */
#include "truth.h"

#include <mpi.h>

KEEP static void work(double seconds)
{
	BURN(seconds);
}

KEEP static double exchange(double own)
{
	double sum;
	MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); // The call site.
	return sum;
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0); // The ranks share it.
	MPI_Init(&argc, &argv);
	int rank, rounds = atoi(argv[2]);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	printf("rank %d is %d\n", rank, getpid());
	MPI_Barrier(MPI_COMM_WORLD);
	for (int i = 0; i < rounds; i++) {
		SPAN("work", work(atof(argv[1]) / rounds * (rank == 1 ? 3 : 1)));
		SPAN("exchange", exchange(i));
	}
	return MPI_Finalize();
}
