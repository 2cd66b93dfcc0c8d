# The trace generator. GENERATOR_OBJECTS is all of it but main(), for other writers of its runs.
#
# make examples   remakes the generated traces in traces/

GENERATOR_OBJECTS := $(call objects,$(filter-out %/main.c,$(wildcard tools/generate/*.c)))
PROGRAMS += $(BUILD)/seecube-generate

$(BUILD)/seecube-generate: $(call objects,tools/generate/main.c) $(GENERATOR_OBJECTS) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) -o $@

.PHONY: examples
examples: $(BUILD)/seecube-generate
	@tools/generate/examples.sh $< traces
