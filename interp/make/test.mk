# make test [ONLY=word]: the Criterion suites, then the Lua tests. ONLY keeps paths with that word.
C_TESTS := $(call files_in,tests/core tests/cli tests/plugins,*_test.c)
LUA_TESTS := $(call files_in,tests,*_test.lua)
chosen = $(if $(ONLY),$(foreach path,$(1),$(if $(findstring $(ONLY),$(path)),$(path))),$(1))
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(call chosen,$(C_TESTS)))

# A leak must fail the test: under Criterion it otherwise exits with 0.
export ASAN_OPTIONS := abort_on_error=1:allocator_may_return_null=1
export POLYA_BUILD := $(abspath $(BUILD))

.PHONY: test test-mpi test-packages

test: all $(TEST_PROGRAMS)
	@set -e; for suite in $(TEST_PROGRAMS); do echo "$$suite"; $$suite --jobs 2; done
	$(if $(strip $(call chosen,$(LUA_TESTS))),$(PROGRAM) tests/run.lua $(call chosen,$(LUA_TESTS)))

test-mpi: all
	$(PROGRAM) tests/run.lua tests/plugins/mpi/ranks.lua

test-packages:
	$(call require_packages,test)

$(BUILD)/obj/tests/%.o: tests/%.c | build-packages test-packages
	@mkdir -p $(@D)
	$(COMPILE) $(HOST_FLAGS) -Iplugins -Itests -c $< -o $@

# A suite under tests/plugins/NAME links that plugin's objects, and so reaches its numerics.
plugin_of = $(if $(filter plugins/%,$(1)),$(word 2,$(subst /, ,$(1))),none)
$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o \
		$$(call objects_in,plugins/$$(call plugin_of,$$*)) | $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ -Wl,-rpath,$(abspath $(BUILD)/lib) -lpolya -Wl,--no-as-needed $(LUA_LIBS) \
		-Wl,--as-needed -lcriterion $($(call plugin_of,$*)_LIBS) $(NUMERIC_LIBS) $(UNRESOLVED) -o $@

.PRECIOUS: $(BUILD)/obj/tests/%.o
