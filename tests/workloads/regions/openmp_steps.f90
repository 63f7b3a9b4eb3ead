! Four instances of one parallel loop.
subroutine relax(field)
  real :: field(200000)
  !$omp parallel do num_threads(2)
  do i = 1, 200000
     field(i) = sqrt(field(i) + real(i))
  end do
end subroutine

program steps
  integer :: step
  real, save :: field(200000) = 1
  do step = 1, 4
     call relax(field)
  end do
  print *, field(200000)
end program
