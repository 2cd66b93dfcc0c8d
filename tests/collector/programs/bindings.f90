! Rank 0 sends to rank 1 through each of Fortran's three bindings, with sizes that tell them apart.
! The program stops with an error if a value arrives changed.

subroutine by_header(me)
    implicit none
    include 'mpif.h'
    integer :: me, error, values(10), status(MPI_STATUS_SIZE)
    values = 1 - me
    if (me == 0) call MPI_Send(values, 10, MPI_INTEGER, 1, 1, MPI_COMM_WORLD, error)
    if (me == 1) call MPI_Recv(values, 10, MPI_INTEGER, 0, MPI_ANY_TAG, MPI_COMM_WORLD, status, error)
    if (me == 1 .and. (values(10) /= 1 .or. status(MPI_TAG) /= 1)) error stop
end subroutine

subroutine by_module(me)
    use mpi
    implicit none
    integer :: me, error, values(20), requests(1), reversed, total
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -me, reversed, error)
    values = 1 - me
    if (me == 0) call MPI_Isend(values, 20, MPI_INTEGER, 0, 2, reversed, requests(1), error)
    if (me == 1) call MPI_Irecv(values, 20, MPI_INTEGER, 1, 2, reversed, requests(1), error)
    call MPI_Waitall(1, requests, MPI_STATUSES_IGNORE, error)
    total = values(20)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, reversed, error)
    if (total /= 2) error stop
end subroutine

subroutine by_f08(me)
    use mpi_f08
    implicit none
    integer :: me, values(30)
    type(MPI_Request) :: request
    values = 1 - me
    if (me == 0) call MPI_Isend(values, 30, MPI_INTEGER, 1, 3, MPI_COMM_WORLD, request)
    if (me == 1) call MPI_Irecv(values, 30, MPI_INTEGER, 0, 3, MPI_COMM_WORLD, request)
    call MPI_Wait(request, MPI_STATUS_IGNORE)
    call MPI_Barrier(MPI_COMM_WORLD)
    if (values(30) /= 1) error stop
end subroutine

subroutine by_each_binding(me) bind(C)
    use iso_c_binding
    implicit none
    integer(c_int) :: me
    call by_header(me)
    call by_module(me)
    call by_f08(me)
end subroutine

program bindings
    use mpi_f08
    implicit none
    interface
        subroutine by_each_binding(me) bind(C)
            use iso_c_binding
            integer(c_int) :: me
        end subroutine
    end interface
    integer :: me
    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, me)
    call by_each_binding(me)
    call MPI_Finalize()
end program
