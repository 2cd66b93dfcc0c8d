BENCH_PROGRAMS += $(BUILD)/seecube-bench-play

$(BUILD)/seecube-bench-play: $(call objects,tools/bench/play.c) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) -o $@
