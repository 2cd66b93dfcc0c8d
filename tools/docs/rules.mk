# make pictures   remakes the manual's pictures

.PHONY: pictures
pictures:
	@tools/setup/packages.sh install build window pictures
	@$(MAKE) -j$(JOBS) programs
	@tools/docs/pictures.sh $(BUILD)/seecube doc/pictures
