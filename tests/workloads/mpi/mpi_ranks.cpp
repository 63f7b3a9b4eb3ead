// Rank 0 waits in MPI's C++ binding while rank 1 sleeps.
#include <mpi.h>
#include <unistd.h>

int main()
{
	MPI::Init();
	if (MPI::COMM_WORLD.Get_rank() == 1)
		usleep(200000);
	MPI::COMM_WORLD.Barrier(); // The call site.
	MPI::Finalize();
}
