# What `seecube merge` loads under mpirun: a library for each MPI that tools/collector has found.

PROGRAMS += $(MPI_FAMILIES:%=$(BUILD)/libseecube-merge-%.so)
LIBS += -ldl

$(BUILD)/libseecube-merge-%.so: tools/mpi_transport/transport.c src/base/group/transport.h
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(MPICC_$*) $(MPI_FLAGS) -fPIC -shared $< -o $@
