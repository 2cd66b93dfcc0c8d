# The MPI collector: one library for each MPI found, and the chooser that picks among them.
# For an MPI that is not on the PATH, give its compiler: make MPICC=/opt/mpi/bin/mpicc

MPICC ?= mpicc

# Prints openmpi or mpich for a compiler wrapper, and nothing if there is none.
mpi_family = $(shell printf '\043include <mpi.h>\n' | $(1) -dM -E -x c - 2>/dev/null | \
	sed -n 's/^.define OPEN_MPI .*/openmpi/p; s/^.define MPICH_VERSION .*/mpich/p')

MPICC_openmpi := $(shell command -v mpicc.openmpi)
MPICC_mpich := $(shell command -v mpicc.mpich)
# Debian's two are enough, unless the user named a compiler.
ifeq ($(and $(MPICC_openmpi)$(MPICC_mpich),$(filter file,$(origin MPICC))),)
MPICC_$(call mpi_family,$(MPICC)) := $(MPICC)
endif
MPI_FAMILIES := $(foreach family,openmpi mpich,$(if $(MPICC_$(family)),$(family)))

# These run inside other people's programs, so they are never instrumented.
MPI_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -Isrc -Iinclude $(WARNINGS) -O2 -g -pthread
COLLECTOR_SOURCES := $(filter-out %/chooser.c,$(wildcard tools/collector/*.c))

PROGRAMS += $(BUILD)/libseecube-record.so $(MPI_FAMILIES:%=$(BUILD)/libseecube-%.so)
LINT_FLAGS += -Iinclude $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show 2>/dev/null)))

$(BUILD)/libseecube-record.so: tools/collector/chooser.c tools/collector/wrapped.h | libraries
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(CC) $(MPI_FLAGS) -fPIC -shared $< -ldl -o $@

$(BUILD)/libseecube-%.so: $(COLLECTOR_SOURCES) $(wildcard tools/collector/*.h) include/seecube.h \
		src/base/hints.h src/base/map.h
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(MPICC_$*) $(MPI_FLAGS) -fPIC -shared -ftls-model=initial-exec -fno-plt -flto \
		-Wl,--version-script=tools/collector/exports.map $(COLLECTOR_SOURCES) -o $@

# MPI programs, the tests' and the teaching ones, are built with each MPI.
vpath %.c tests/collector/programs tools/period

$(BUILD)/mpi/%/late_loader: late_loader.c
	@mkdir -p $(@D)
	@$(CC) $(MPI_FLAGS) $< -ldl -o $@

define mpi_program_rules
$(BUILD)/mpi/$(1)/%.so: %.c $(wildcard include/*.h)
	@mkdir -p $$(@D)
	@$(MPICC_$(1)) $$(MPI_FLAGS) -Wno-stringop-overflow -fPIC -shared $$< -o $$@

$(BUILD)/mpi/$(1)/%: %.c $(wildcard include/*.h)
	@mkdir -p $$(@D)
	@$(MPICC_$(1)) $$(MPI_FLAGS) -Wno-stringop-overflow $$< -lm -o $$@

test-programs: $(patsubst tests/collector/programs/%.c,$(BUILD)/mpi/$(1)/%,$(wildcard tests/collector/programs/*.c))
test-programs: $(BUILD)/mpi/$(1)/trouble.so
endef

$(foreach family,$(MPI_FAMILIES),$(eval $(call mpi_program_rules,$(family))))
