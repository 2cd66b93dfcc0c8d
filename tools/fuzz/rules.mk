# make fuzz [ONLY=name] [SECONDS=n]   see doc/development.md

FUZZ_SOURCES := $(wildcard tools/fuzz/*.c) $(filter tests/fuzz/%,$(SUPPORT_SOURCES))

# Watching comparisons helps to guess a parser's words. In the loops behind it, it only costs time.
ifeq ($(VARIANT),fuzz)
$(call objects,$(call sources,src/state src/index src/query src/draw views) \
	src/color/palette.c src/color/rgb.c): \
	INSTRUMENT += -fno-sanitize-coverage=trace-cmp
endif

$(BUILD)/seecube-fuzz: $(call objects,$(FUZZ_SOURCES)) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) -fsanitize=fuzzer $^ $(LIBS) -o $@

.PHONY: fuzz
fuzz:
	@tools/setup/packages.sh install build fuzz
	@$(MAKE) -j$(JOBS) VARIANT=plain build/seecube
	@$(MAKE) -j$(JOBS) VARIANT=fuzz build/fuzz/seecube-fuzz
	@tools/fuzz/run.sh build/fuzz $(or $(SECONDS),120) $(ONLY)
