# make bench                    measures Seecube against its targets, beside other tools
# make bench ONLY="paje otf2"   runs some parts; tools/bench/bench.sh lists them

vpath %.c tools/bench

BENCH_PROGRAMS := $(BUILD)/seecube-workload $(if $(shell command -v mpicc.openmpi),$(BUILD)/mpi/openmpi/calls)
-include tools/bench/play.mk

$(BUILD)/seecube-workload: $(call objects,$(wildcard tools/bench/workload*.c)) \
		$(call objects,$(filter-out %/main.c,$(wildcard tools/generate/*.c))) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) -o $@

.PHONY: bench bench-programs
bench-programs: programs $(BENCH_PROGRAMS)

bench:
	@tools/setup/packages.sh install build window bench
	@$(MAKE) -j$(JOBS) bench-programs
	@tools/bench/bench.sh $(BUILD) $(ONLY)
