# Everything is written under $(BUILD), which is laid out like an installation.
VERSION := 0.1.0
BUILD ?= build
.DEFAULT_GOAL := all

ifneq ($(filter setup,$(MAKECMDGOALS)),)
# The other goals read pkg-config, so they get a fresh make once the packages are there.
LATER := $(filter-out setup,$(MAKECMDGOALS))
.PHONY: setup $(LATER)
setup:
	@sh interp/make/packages.sh install
	@$(if $(LATER),$(MAKE) --no-print-directory $(LATER))
$(LATER): setup
	@:
else
ifeq ($(MAKELEVEL)$(filter -j%,$(MAKEFLAGS)),0)
MAKEFLAGS += -j$(shell nproc)
endif
include interp/make/build.mk
include $(filter-out interp/make/build.mk,$(wildcard interp/make/*.mk))
endif
