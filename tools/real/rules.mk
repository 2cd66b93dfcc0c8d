# make check-real   runs each tools/real/check-*.sh, or those whose name holds ONLY=text. Each takes
#                   the path of seecube, records real programs and compares with another witness.

REAL_CHECKS = $(foreach script,$(wildcard tools/real/check-*.sh),$(if $(call selected,$(script)),$(script)))

.PHONY: check-real
check-real:
	@tools/setup/packages.sh install build real
	@$(MAKE) -j$(JOBS) programs
	@export HWLOC_COMPONENTS=-gl; failed=; for script in $(sort $(REAL_CHECKS)); do \
		echo "== $$script"; $$script $(BUILD)/seecube || failed="$$failed $$script"; \
	done; test -z "$$failed" || { echo "Failed:$$failed"; exit 1; }
