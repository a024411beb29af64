!Open
    MPI's own mpif.h without mpif-sizeof.h, which has kinds that flang lacks. include 'mpif-config.h' include 'mpif-constants.h' include 'mpif-handles.h' include 'mpif-externals.h' include 'mpif-sentinels.h'
