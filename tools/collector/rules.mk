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
COLLECTOR_SOURCES := $(wildcard tools/collector/*.c tools/collector/wrappers/*.c)
COLLECTOR_HEADERS := $(wildcard tools/collector/*.h tools/collector/*/*.h)
CHOOSER_SOURCES := $(wildcard tools/collector/chooser/*.c)

PROGRAMS += $(BUILD)/libseecube-record.so $(MPI_FAMILIES:%=$(BUILD)/libseecube-%.so)
LINT_FLAGS += -Iinclude $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show 2>/dev/null)))
LINT_FLAGS += -Itools/collector -I$(BUILD)/mpi
lint: $(BUILD)/mpi/stand_ins.h

$(BUILD)/mpi/stand_ins.h: tools/collector/chooser/list-calls.sh $(MPI_FAMILIES:%=$(BUILD)/libseecube-%.so)
	@mkdir -p $(@D)
	@$< $(foreach family,$(MPI_FAMILIES),$(BUILD)/libseecube-$(family).so '$(MPICC_$(family))') >$@.new && mv $@.new $@

# The stand-ins are many and alike, and compile much sooner without -g.
$(BUILD)/libseecube-record.so: $(CHOOSER_SOURCES) $(COLLECTOR_HEADERS) src/base/hints.h $(BUILD)/mpi/stand_ins.h | libraries
	@echo "  LINK $@"
	@$(CC) $(MPI_FLAGS) -g0 -Itools/collector -I$(BUILD)/mpi -fPIC -shared -ftls-model=initial-exec \
		-Wl,-Bsymbolic-functions -Wl,--version-script=tools/collector/exports.map $(CHOOSER_SOURCES) -ldl -o $@

$(BUILD)/libseecube-%.so: $(COLLECTOR_SOURCES) $(COLLECTOR_HEADERS) include/seecube.h \
		src/base/hints.h src/base/map.h
	@mkdir -p $(@D)
	@echo "  LINK $@"
	@$(MPICC_$*) $(MPI_FLAGS) -Itools/collector -fPIC -shared -ftls-model=initial-exec -fno-plt -flto=auto -fno-tree-vectorize \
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

$(BUILD)/mpi/$(1)/bindings $(BUILD)/mpi/$(1)/bindings.so: tests/collector/programs/bindings.f90
	@mkdir -p $$(@D)
	@mpifort.$(1) -g -O0 $$(if $$(suffix $$(@F)),-fPIC -shared) $$< -o $$@

ifneq ($(and $(shell command -v gfortran),$(shell command -v mpifort.$(1))),)
test-programs: $(BUILD)/mpi/$(1)/bindings $(BUILD)/mpi/$(1)/bindings.so
endif
endef

$(foreach family,$(MPI_FAMILIES),$(eval $(call mpi_program_rules,$(family))))
