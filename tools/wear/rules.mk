# make wear [SECONDS=n] [SEED=n]   see doc/development.md

# It lies where the tests do, since that is how their helpers find the programs.
$(BUILD)/tests/wear/wear: $(call objects,$(wildcard tools/wear/*.c)) $(BUILD)/libsupport.a $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -lcmocka -lX11 -o $@

.PHONY: wear
wear:
	@tools/setup/packages.sh install build window test
	@$(MAKE) -j$(JOBS) VARIANT=sanitize build/sanitize/seecube build/sanitize/tests/wear/wear
	@build/sanitize/tests/wear/wear $(or $(SECONDS),120) $(or $(SEED),1)
