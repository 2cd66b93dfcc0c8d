# make        builds build/seecube; it never installs anything
# make run    installs what is missing, builds, and opens an example (or TRACE=...)
# make test   installs what is missing, and runs the tests, plain and under ASan and UBSan
# make check-threads   runs the tests of the threaded parts under ThreadSanitizer
# make lint   clang-format and clang-tidy, on everything or on FILES=...
# make check-corpus CORPUS=DIR   compares results on real traces with DIR/expected.tsv
# make check-wires WIRES=DIR     scores flights against simulated runs whose wires are known
# make check-predictions TRUTH=DIR   compares predictions with simulated and real runs
# make check-routes ROUTES=DIR FABRICS=DIR   compares routes with SimGrid's and InfiniBand's
# make fuzz   runs libFuzzer on each parser, or on ONLY=name, for SECONDS=n each
#
# MOTIF=no and OTF2=no leave out the window and the OTF2 reader, as does a machine that lacks them.
# A folder with rules of its own has a rules.mk.

VERSION := 0.1.0
PREFIX ?= /usr/local
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
MAKEFLAGS += --no-print-directory --no-builtin-rules

# Each variant has a build folder of its own.
VARIANT ?= plain
ifeq ($(VARIANT),plain)
BUILD ?= build
CFLAGS ?= -O2 -g
else ifeq ($(VARIANT),sanitize)
BUILD ?= build/sanitize
CFLAGS ?= -O1 -g1
INSTRUMENT := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
else ifeq ($(VARIANT),thread)
BUILD ?= build/thread
CFLAGS ?= -O1 -g1
INSTRUMENT := -fsanitize=thread
else ifeq ($(VARIANT),fuzz)
BUILD ?= build/fuzz
CC := clang
CFLAGS ?= -O1 -gline-tables-only
INSTRUMENT := -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
else
$(error VARIANT is plain, sanitize, thread or fuzz)
endif

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wformat=2 -Wundef -Wvla -Wwrite-strings \
	-Wno-missing-field-initializers $(if $(STRICT),-Werror)

# Of pangocairo only the headers are used here: --as-needed drops it, and it is loaded for a PDF.
LIBRARIES := libpng freetype2 fontconfig pangocairo zlib libarchive libxxhash libdw
OTF2 ?= $(shell pkg-config --exists otf2 2>/dev/null && echo yes)
ifeq ($(OTF2),yes)
LIBRARIES += otf2
FEATURES += -DSEECUBE_WITH_OTF2
endif
LIBRARY_FLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
LIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -liberty -lscotch -ldl -lm -pthread

# The C files in some folders, at any depth.
sources = $(sort $(shell find $(1) -name '*.c'))

MOTIF ?= $(shell printf '\043include <Xm/Xm.h>\n' | $(CC) $(CPPFLAGS) -M -x c - >/dev/null 2>&1 && echo yes)
ifeq ($(MOTIF),yes)
WINDOW_SOURCES := $(call sources,src/ui)
X_LIBS := -lXm -lXt -lXext -lX11
else
WINDOW_SOURCES := src/cli/no_window.c
EDITION := (no window)
endif

SOURCE_FLAGS = -std=c11 -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -Isrc -I. -Itests \
	$(FEATURES) $(LIBRARY_FLAGS) -DSEECUBE_VERSION='"$(strip $(VERSION) $(EDITION))"' $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -pthread $(CFLAGS) $(INSTRUMENT) -MMD -MP
LINK = $(CC) $(CFLAGS) $(INSTRUMENT) $(LDFLAGS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

PROGRAM_SOURCES := $(filter-out %/no_window.c,$(call sources,src/cli)) $(WINDOW_SOURCES)
LIBRARY_SOURCES := $(filter-out src/cli/% src/ui/%,$(call sources,src views))
TEST_SOURCES := $(wildcard tests/*/test_*.c)
SUPPORT_SOURCES := $(filter-out $(TEST_SOURCES),$(wildcard tests/*/*.c))

LIBRARY := $(BUILD)/libseecube.a
LIBRARY_OBJECTS := $(call objects,$(LIBRARY_SOURCES))
PROGRAMS := $(BUILD)/seecube

.PHONY: all programs run test check check-threads check-corpus check-wires check-predictions test-programs lint format clean libraries
.SECONDARY:
.DELETE_ON_ERROR:

all: programs

include $(sort $(wildcard src/*/rules.mk tools/*/rules.mk))

programs: $(PROGRAMS)

libraries:
	@tools/setup/packages.sh check build

# Objects are made again when the compiler or the optional parts change.
$(BUILD)/configuration: libraries
	@mkdir -p $(@D)
	@echo "$(CC) $(VERSION) motif=$(MOTIF) otf2=$(OTF2)" >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; $(TELL_WHAT_IS_LEFT_OUT) fi

TELL_WHAT_IS_LEFT_OUT = $(if $(filter yes,$(MOTIF)),,echo "Building without the window: no Motif.";) \
	$(if $(filter yes,$(OTF2)),,echo "Building without the OTF2 reader: no libotf2.";) \
	$(if $(strip $(MPI_FAMILIES)),,echo "Building without the MPI collector, which \`seecube record\` needs: no mpicc.";)

$(BUILD)/obj/%.o: %.c $(BUILD)/configuration
	@mkdir -p $(@D)
	@echo "  CC   $<"
	@$(COMPILE) -c $< -o $@

$(LIBRARY): $(LIBRARY_OBJECTS)
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/seecube: $(call objects,$(PROGRAM_SOURCES)) $(LIBRARY)
	@echo "  LINK $@"
	@$(LINK) $^ $(LIBS) $(X_LIBS) -o $@

run:
	@tools/setup/packages.sh install build window
	@$(MAKE) -j$(JOBS) all
	@tools/setup/run.sh $(BUILD) $(if $(TRACE),"$(TRACE)")

# Tests. `make check ONLY="state/ index/"` runs those whose path holds such a text, in one variant.

selected = $(strip $(foreach text,$(or $(ONLY),/),$(findstring $(text),$(1))))
TESTS := $(patsubst %.c,$(BUILD)/%,$(foreach t,$(TEST_SOURCES),$(if $(call selected,$(t)),$(t))))

$(BUILD)/libsupport.a: $(call objects,$(SUPPORT_SOURCES))
	@rm -f $@
	@$(AR) rcs $@ $^

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libsupport.a $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $^ $(LIBS) -lcmocka -lcjson -lX11 -o $@

test-programs: programs $(TESTS)

check: test-programs
	@tools/setup/run-tests.sh $(TESTS)

# The tests of the installation and of the source's layout have nothing to gain from the sanitizers,
# and other tests run the manual's commands under them.
SANITIZED_TESTS := $(filter-out %/test_install %/test_layers %/test_manual,$(TESTS:$(BUILD)/%=build/sanitize/%))

test:
	@tools/setup/packages.sh install build window test
	@$(MAKE) -j$(JOBS) test-programs
	@$(MAKE) -j$(JOBS) test-programs VARIANT=sanitize
	@tools/setup/run-tests.sh $(SANITIZED_TESTS) $(TESTS)

# One test program or two for each part that starts threads.
THREADED := base/ text/ formats/test_table formats/test_otf2 formats/test_paje.c merge/test_grouping \
	merge/test_matching merge/test_sct index/test_segments analysis/test_parts place/test_command \
	replay/test_live replay/test_start cli/test_render ui/test_live
check-threads:
	@$(MAKE) -j$(JOBS) check VARIANT=thread ONLY="$(THREADED)"

check-corpus: programs
	@tools/setup/check-corpus.sh $(BUILD)/seecube "$(CORPUS)" .ci/corpus-corrections.tsv

check-wires: programs
	@tools/setup/check-wires.sh $(BUILD)/seecube "$(WIRES)"

check-predictions: programs
	@tools/setup/check-predictions.sh $(BUILD)/seecube "$(TRUTH)"

FILES ?= $(shell find src views include tools tests -name '*.[ch]' | sort)

# The analyser's budget for a function is a tenth of its default, to keep the whole run short.
lint:
	@clang-format --dry-run --Werror $(filter %.c %.h,$(FILES))
	@printf '%s\n' $(filter %.c,$(FILES)) | xargs -r -P $(JOBS) -I {} \
		clang-tidy --quiet {} -- $(SOURCE_FLAGS) $(LINT_FLAGS) $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=20000

format:
	@clang-format -i $(filter %.c %.h,$(FILES))

clean:
	rm -rf build

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
