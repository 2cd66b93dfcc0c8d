BENCH_PROGRAMS += $(BUILD)/seecube-bench-play

$(BUILD)/seecube-bench-play: $(call objects,tools/bench/play.c) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) -o $@

# Only this benchmark uses cairo.
BENCH_PROGRAMS += $(BUILD)/seecube-bench-draw
CAIRO_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags cairo 2>/dev/null))
LINT_FLAGS += $(CAIRO_FLAGS)

$(call objects,tools/bench/draw.c): SOURCE_FLAGS += $(CAIRO_FLAGS)

$(BUILD)/seecube-bench-draw: $(call objects,tools/bench/draw.c) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) $$(pkg-config --libs cairo) -o $@
