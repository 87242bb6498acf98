# make bench [ONLY=word]: times each job through Lua, beside its peer. Peers come from conda-forge
# if micromamba is on the PATH; or name installations that have them.
PEER_PYTHON ?= $(BUILD)/peers/python/bin/python
PEER_RSCRIPT ?= $(BUILD)/peers/r/bin/Rscript
export PEER_PYTHON PEER_RSCRIPT

.PHONY: bench

bench: all $(filter $(BUILD)/%,$(PEER_PYTHON) $(PEER_RSCRIPT))
	ONLY='$(ONLY)' $(PROGRAM) tests/bench/run.lua $(wildcard tests/bench/jobs/*.lua)

install_peers = micromamba create --yes --quiet --prefix $(abspath $(@D)/..) -c conda-forge $(1) \
	|| echo "The peers could not be installed, so their times will be missing." >&2

$(BUILD)/peers/python/bin/python:
	$(call install_peers,python numpy scipy pot scikit-learn celerite2)

$(BUILD)/peers/r/bin/Rscript:
	$(call install_peers,r-base r-bayesm r-coda)
