# Builds every file of colormaps/ into the library. The first is the default.

LEADING_SCHEMES := colormaps/dark.colors colormaps/light.colors
SCHEMES := $(LEADING_SCHEMES) $(filter-out $(LEADING_SCHEMES),$(sort $(wildcard colormaps/*.colors)))
LIBRARY_OBJECTS += $(BUILD)/obj/colormaps.o

$(BUILD)/obj/colormaps.c: src/color/embed.sh colormaps $(SCHEMES)
	@mkdir -p $(@D)
	@bash src/color/embed.sh $(SCHEMES) >$@

$(BUILD)/obj/colormaps.o: $(BUILD)/obj/colormaps.c
	@$(COMPILE) -c $< -o $@
