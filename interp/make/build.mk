# The library, the program, the plugins and the Lua files.
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla \
	-Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wno-missing-field-initializers \
	-Wno-overlength-strings -Werror
LANGUAGE := -std=c23 -D_GNU_SOURCE -fopenmp-simd -fno-math-errno -fno-trapping-math
INCLUDES := -Iinterp/include $(shell pkg-config --cflags lua5.4 openblas 2>/dev/null \
	| sed 's/-I/-isystem /g')
HOST_FLAGS := -Iinterp -DPOLYA_VERSION='"$(VERSION)"'
SANITIZER := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(INCLUDES) -fPIC -fno-semantic-interposition -MMD -MP \
	$(SANITIZER) $(CPPFLAGS) $(CFLAGS)
LINK = $(CC) $(SANITIZER) $(LDFLAGS) -Wl,--as-needed -L$(BUILD)/lib
SHARED := -shared -Wl,-Bsymbolic-functions -Wl,--version-script=interp/make/exports.map

# GSL must meet OpenBLAS before its own slow gslcblas, so the order matters. The shared LAPACKE
# would add a fifth to the time to start.
OPENBLAS := -Wl,--push-state,--no-as-needed -lopenblas -Wl,--pop-state
NUMERIC_LIBS := -l:liblapacke.a -lgsl $(OPENBLAS) -lRmath -lm -pthread
LUA_LIBS := $(shell pkg-config --libs lua5.4 2>/dev/null)

files_in = $(sort $(shell find $(wildcard $(1)) /dev/null -type f -name '$(2)'))
objects_in = $(patsubst %.c,$(BUILD)/obj/%.o,$(call files_in,$(1),*.c))

PROGRAM := $(BUILD)/bin/polya
LIBRARY := $(BUILD)/lib/libpolya.so
PLUGIN_DIR := $(BUILD)/lib/polya/plugins
ON_DEMAND_DIR := $(BUILD)/lib/polya/on-demand
SHARE := $(BUILD)/share/polya

# A plugin's own plugin.mk may set NAME_CFLAGS and NAME_LIBS, or add its name to SKIPPED_PLUGINS
# or to ON_DEMAND_PLUGINS, which are not loaded at start-up.
-include $(wildcard plugins/*/plugin.mk)
PLUGINS := $(filter-out $(SKIPPED_PLUGINS),$(patsubst plugins/%/plugin.c,%,\
	$(wildcard plugins/*/plugin.c)))

PRODUCT := $(PROGRAM) $(LIBRARY) $(BUILD)/lib/lua/5.4/polya.so \
	$(patsubst %,$(PLUGIN_DIR)/%.so,$(filter-out $(ON_DEMAND_PLUGINS),$(PLUGINS))) \
	$(ON_DEMAND_PLUGINS:%=$(ON_DEMAND_DIR)/%.so) \
	$(patsubst plugins/%/init.lua,$(PLUGIN_DIR)/%.lua,$(wildcard $(PLUGINS:%=plugins/%/init.lua))) \
	$(patsubst stdlib/%,$(SHARE)/lua/%,$(call files_in,stdlib,*)) \
	$(addprefix $(SHARE)/,$(call files_in,scripts,*)) \
	$(patsubst interp/%,$(BUILD)/%,$(wildcard interp/include/polya/*.h))

.PHONY: all clean demo build-packages
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(PRODUCT)

demo: all
	$(PROGRAM) --run compare-priors scripts/data/naegleria-aerobic.csv --spectrum

clean:
	rm -rf $(BUILD)

require_packages = @missing=$$(sh interp/make/packages.sh missing $(1) | xargs); \
	[ -z "$$missing" ] || { echo "Missing packages: $$missing. Run 'make setup'." >&2; exit 1; }

build-packages:
	@CC='$(CC)' sh interp/make/packages.sh compiler
	$(call require_packages,build)

$(BUILD)/obj/interp/%.o: interp/%.c | build-packages
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) -c $< -o $@

# Plugins see the public headers and their own folder, nothing else.
$(BUILD)/obj/plugins/%.o: plugins/%.c | build-packages
	@mkdir -p $(@D)
	$(COMPILE) $($(firstword $(subst /, ,$*))_CFLAGS) -c $< -o $@

# Lua's symbols come from the program that loads the library. It owns threads, so it stays loaded.
$(LIBRARY): $(call objects_in,interp/core interp/lua)
	@mkdir -p $(@D)
	$(LINK) $(SHARED) -Wl,-soname,libpolya.so -Wl,-z,nodelete $^ $(NUMERIC_LIBS) -lnlopt -lcsv \
		-ljansson -lunistring -o $@

# OpenBLAS looks up thousands of its own symbols as it loads, which is quickest if it comes first.
$(PROGRAM): $(call objects_in,interp/cli) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) -Wl,-rpath,'$$ORIGIN/../lib' $(OPENBLAS) -lpolya $(LUA_LIBS) \
		-lreadline -lm $(UNRESOLVED) -o $@

define link_plugin
@mkdir -p $(@D)
$(LINK) $(SHARED) $^ -Wl,-rpath,'$$ORIGIN/../..' -lpolya $($*_LIBS) $(NUMERIC_LIBS) -o $@
endef

$(PLUGIN_DIR)/%.so: $$(call objects_in,plugins/$$*) | $(LIBRARY)
	$(link_plugin)
$(ON_DEMAND_DIR)/%.so: $$(call objects_in,plugins/$$*) | $(LIBRARY)
	$(link_plugin)

# What stock Lua finds for require "polya".
$(BUILD)/lib/lua/5.4/polya.so: | $(LIBRARY)
	@mkdir -p $(@D)
	ln -sf ../../libpolya.so $@

define copy
@mkdir -p $(@D)
cp $< $@
endef

$(PLUGIN_DIR)/%.lua: plugins/%/init.lua
	$(copy)
$(SHARE)/lua/%: stdlib/%
	$(copy)
$(SHARE)/scripts/%: scripts/%
	$(copy)
$(BUILD)/include/%: interp/include/%
	$(copy)

UNRESOLVED := -Wl,--allow-shlib-undefined

.PRECIOUS: $(BUILD)/obj/plugins/%.o
-include $(call files_in,$(BUILD)/obj,*.d)
$(V).SILENT:
