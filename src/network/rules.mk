# Slurm's topology.yaml needs libyaml. YAML=no leaves it out, as does a machine that lacks it.
YAML ?= $(shell pkg-config --exists yaml-0.1 2>/dev/null && echo yes)
ifeq ($(YAML),yes)
YAML_FLAGS := -DSEECUBE_WITH_YAML $(shell pkg-config --cflags yaml-0.1)
LIBS += $(shell pkg-config --libs yaml-0.1)
LINT_FLAGS += $(YAML_FLAGS)
$(call objects,src/network/files/slurm_yaml.c tests/network/test_files.c): FEATURES += $(YAML_FLAGS)
endif

.PHONY: check-routes
check-routes: $(BUILD)/seecube
	@CC="$(CC)" tools/setup/check-routes.sh $(BUILD)/seecube "$(ROUTES)" "$(FABRICS)"
