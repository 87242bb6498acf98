# Built only where an MPI library is installed, and loaded only under its launcher.
MPI_MODULE ?= $(firstword $(foreach module,mpich ompi-c,\
	$(shell pkg-config --exists $(module) 2>/dev/null && echo $(module))))
ifeq ($(MPI_MODULE),)
SKIPPED_PLUGINS += mpi
else
ON_DEMAND_PLUGINS += mpi
mpi_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(MPI_MODULE)))
mpi_LIBS := $(shell pkg-config --libs $(MPI_MODULE))
endif
