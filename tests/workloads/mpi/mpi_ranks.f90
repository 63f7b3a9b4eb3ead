! Rank 0 waits in MPI_Barrier while rank 1 sleeps.
program ranks
  use mpi_f08
  integer :: rank
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  if (rank == 1) call execute_command_line("sleep 0.2")
  call MPI_Barrier(MPI_COMM_WORLD) ! The call site.
  call MPI_Finalize()
end program
