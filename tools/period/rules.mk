# The teaching programs, built with each MPI that the collector's rules found.

PERIOD_PROGRAMS := $(basename $(notdir $(wildcard tools/period/*.c)))

.PHONY: period-programs
period-programs: $(foreach family,$(MPI_FAMILIES),$(PERIOD_PROGRAMS:%=$(BUILD)/mpi/$(family)/%))
test-programs: period-programs

# Records the examples in traces/ again.
.PHONY: recorded-traces
recorded-traces: programs period-programs
	@for name in $(PERIOD_PROGRAMS); do \
		rm -rf traces/recorded-$$name-4 && \
		$(BUILD)/seecube record -o traces/recorded-$$name-4 -- mpirun.openmpi --allow-run-as-root \
			--oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo \
			--mca mpi_yield_when_idle 1 -np 16 $(BUILD)/mpi/openmpi/$$name && \
		sed -i '/^# host/d' traces/recorded-$$name-4/*.csv && \
		gzip -9n traces/recorded-$$name-4/*.csv || exit; \
	done
