# make fuzz [FUZZ_SECONDS=60]: libFuzzer on the CSV reader and on restore, in a build of its own.
# Copy what it finds from build/fuzz/found to tests/fuzz/found, which the tests replay.
FUZZ_SECONDS ?= 60

.PHONY: fuzz fuzz-csv fuzz-restore

fuzz: all
	$(PROGRAM) tests/fuzz/seeds.lua $(BUILD)/fuzz/inputs
	$(MAKE) --no-print-directory fuzz-csv fuzz-restore BUILD=$(BUILD)/fuzz CC=clang-22 WARNINGS= \
		SANITIZE=fuzzer-no-link,address,undefined CFLAGS="-O1 -g -w"

fuzz-csv fuzz-restore: fuzz-%: $(BUILD)/tests/fuzz-% $(filter-out $(PROGRAM),$(PRODUCT))
	mkdir -p $(BUILD)/found
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=20000 -timeout=60 -verbosity=0 -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/found/$*- $(BUILD)/inputs/$*

$(BUILD)/tests/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -rdynamic $< -Wl,-rpath,$(abspath $(BUILD)/lib) -lpolya \
		-Wl,--no-as-needed $(LUA_LIBS) $(UNRESOLVED) -o $@
